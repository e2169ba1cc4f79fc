/* Chooses the files to link. As from an archive, a file in a folder is taken if it defines something that the
 * program needs. Outlines tell which are worth compiling, so that other programs in the folder cost nothing.
 */
#pragma once

#include "lang/luna/build/workshop.h"

/* Each also compiles what those before it do. */
enum effort {
    EFFORT_LIBRARIES, /* files without main() that mention a missing symbol */
    EFFORT_PROGRAMS,  /* files with main() that mention a missing import */
    EFFORT_ALL        /* any file without main(), and any that mentions a missing symbol */
};

struct need {
    const char *symbol;
    const struct luna_sub *import; /* NULL if only user code needs it */
};

/* What no chosen unit defines, as a vector. Most of it comes from the system's libraries. */
struct need *unmet_needs(const struct workshop *workshop);

/* Compiles and chooses units until that brings nothing new. Returns 0, or an exit status once it has said
 * what is wrong. */
int select_units(struct workshop *workshop, enum effort effort);

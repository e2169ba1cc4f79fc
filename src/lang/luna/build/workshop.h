/* The state of one build, which its steps share. */
#pragma once

#include "lang/luna/build/build.h"
#include "lang/luna/build/cache.h"
#include "lang/luna/build/object_file.h"
#include "lang/luna/build/outline.h"
#include "lang/luna/build/toolchain.h"

enum unit_kind {
    UNIT_GLUE,
    UNIT_FOREIGN,  /* the C++ blocks of the .fa files */
    UNIT_NAMED,    /* by --cpp-source */
    UNIT_CANDIDATE /* it lies in one of the folders, and is linked only if the program needs it */
};

enum unit_state {
    UNIT_UNTRIED,
    UNIT_ORDERED, /* the next compile_ordered_units() takes it */
    UNIT_FAILED,
    UNIT_COMPILED,
    UNIT_CHOSEN /* for the link */
};

/* A file to compile. */
struct unit {
    enum unit_kind kind;
    enum unit_state state;
    enum language language;
    char *path; /* absolute; a generated file has none until it is written */
    char *text; /* of a generated file */
    struct outline outline;

    bool uses_mpi;
    char *object;
    char **inputs;  /* the files that the compiler read */
    char *messages; /* what it said, if it ran */
    struct object_symbols symbols;
};

struct workshop {
    const struct luna_build_request *request;
    const struct luna_sub **called; /* the imports and C++ subs that main can reach */
    const struct luna_sub **spares; /* others, which a debugger may call in their place */
    char *glue_recipe;              /* the glue's first text, which finds the executable in the cache */
    char *stem;                     /* the program's file name without its ending */
    char **folders;                 /* absolute; the program's own is first */
    char **headers;                 /* in those; a new one may hide one that was included before */
    struct unit *units;
    struct toolchain toolchain;
    struct cache cache;
    struct error err;
};

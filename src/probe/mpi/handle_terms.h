/* How each kind of handle is spoken of. */
#pragma once

#include "probe/mpi/handles.h"

struct handle_terms {
    const char *article;
    const char *noun; /* its plural adds an s */
    const char *null_name;
    const char *freeing_function;
    const char *freed;
};

extern const struct handle_terms HANDLE_TERMS[HANDLE_KINDS];

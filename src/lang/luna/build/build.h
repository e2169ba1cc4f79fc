/* Makes an executable of a LuNA program and its user code, or finds it in the cache. */
#pragma once

#include "base/mpi_family.h"
#include "lang/luna/syntax/ast.h"

struct luna_build_request {
    const struct luna_program *program; /* without errors, and loaded by its absolute path */
    /* These three are vectors. */
    const char *const *definitions;
    char *const *folders; /* with more user code, besides the program's own */
    char *const *sources; /* files that are linked whether or not the program needs them */
    /* These choose the MPI for user code that includes mpi.h. Either may be NULL. */
    const struct mpi_family *family;
    const char *launcher;
    bool uses_color;
};

/* Returns 0 and a path that the caller frees. Otherwise it has said what is wrong, and returns
 * EXIT_NOT_EXECUTABLE for a fault in the program, EXIT_USAGE, or EXIT_PARLENS_FAILED. */
int luna_build(const struct luna_build_request *request, char **executable);

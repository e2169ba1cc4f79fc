/* What an MPI's compiler wrapper would run. A probe must not link the MPI, so the wrapper itself cannot build
 * it.
 */
#pragma once

#include "base/error.h"

struct mpi_wrapper {
    char *path;     /* absolute */
    char *compiler; /* as the wrapper names it; it may not exist */
    /* Vectors of the options that any C compiler understands. */
    char **header_options;
    char **library_options;
};

/* `name` is a path, or a command on PATH. Free the wrapper even after a failure. */
int mpi_wrapper_read(struct mpi_wrapper *wrapper, const char *name, struct error *err);
void mpi_wrapper_free(struct mpi_wrapper *wrapper);

/* The path of the wrapper's compiler, or NULL if it is missing. The caller frees it. */
char *mpi_wrapper_find_compiler(const struct mpi_wrapper *wrapper);

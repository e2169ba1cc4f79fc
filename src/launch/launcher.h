/* Finds the MPI that a program uses, and that MPI's own mpiexec. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/mpi_family.h"

/* Returns a vector of words that ends with NULL: the command under its launcher. `family` may be NULL. */
char **launcher_command(char *const *command, int ranks, const struct mpi_family *family, struct error *err);

/* The mpiexec on PATH that belongs to a family, or NULL. The caller frees it. */
char *launcher_find(const struct mpi_family *family);

/* The mpiexec that was installed with a library, or NULL. `library` may be NULL. The caller frees it. */
char *launcher_beside(const char *library);

/* NULL for a launcher of any other MPI. */
const struct mpi_family *launcher_family(const char *path);

/* Whether the command's name is that of a launcher. */
bool is_launcher(const char *name);

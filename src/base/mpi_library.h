/* An MPI installation, as its library file shows it. Nothing here allocates, so the loader may use it too. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Tells one build of a library from any other, and is the same for a copy on another node. Returns false if
 * the file cannot be read. */
bool mpi_library_fingerprint(const char *library, uint64_t *fingerprint);

/* Finds a program of the library's own installation, such as "mpiexec". */
bool mpi_library_find_tool(const char *library, const char *name, char path[PATH_MAX]);

#pragma once

#include <stdbool.h>

/* The path of the MPI library that a command will load, or NULL if that cannot be told without running it. It
 * looks at the program, at programs among its arguments or named in its script, and at Python's mpi4py. The
 * caller frees it. */
char *detect_mpi_library(char *const *command);

/* Whether a command is a binary that links an MPI library itself. */
bool program_links_mpi(const char *name);

#pragma once

/* The path of the MPI library that a command will load, or NULL if that cannot be told without running it. It
 * looks at the program, at programs among its arguments or named in its script, and at Python's mpi4py. The
 * caller frees it. */
char *detect_mpi_library(char *const *command);

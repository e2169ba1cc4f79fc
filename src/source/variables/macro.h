/* Sees through a macro that wraps an MPI call, as it may or may not cast its arguments. */
#pragma once

#include "source/source_text.h"

/* Replaces the statement at a line by the body of a macro that it uses, with the arguments put in, if the
 * file defines that macro once, above the line, and the body names an MPI function. */
void expand_mpi_macro(char **statement, const struct source_text *text, int line);

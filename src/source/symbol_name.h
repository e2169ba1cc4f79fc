/* Turns the names that a linker sees back into those of the source. */
#pragma once

#include <stdbool.h>

/* Demangles C++ and gfortran names and drops what the compiler appended. `may_be_fortran` allows a final
 * underscore to be taken for Fortran's. The caller frees the result. */
char *symbol_name_readable(const char *symbol, bool may_be_fortran);

bool symbol_name_is_cxx(const char *symbol);

/* Whether `symbol` is the C function `c_name`, or, for an MPI function, its profiling or Fortran form. */
bool symbol_name_stands_for(const char *symbol, const char *c_name);

/* Tells the libraries that a program runs on from the program itself, by file name. Safe in a probe. */
#pragma once

#include <stdbool.h>

enum library_kind {
    LIBRARY_PROGRAM,     /* the executable, and any library not listed below */
    LIBRARY_MPI,         /* an MPI library, its plug-ins and its transports */
    LIBRARY_MPI_BINDING, /* an MPI library's Fortran or C++ layer */
    LIBRARY_MPI4PY,
    LIBRARY_RUNTIME, /* libc and the compilers' run-time libraries */
    LIBRARY_PARLENS,
};

enum library_kind library_kind_of(const char *path);

/* Whether it is an MPI's main library. */
bool library_defines_mpi(const char *path);

/* Whether it is one of the well-known parallel libraries, such as HDF5 or PETSc, on which programs are built.
 */
bool library_is_toolkit(const char *path);

/* The MPI libraries that have a built-in probe. Libraries of one family share a binary interface. */
#pragma once

#include <stddef.h>

struct mpi_family {
    const char *name; /* as in libparlens-NAME.so and --mpi NAME */
    const char *title;
    const char *sonames[2];
    const char *marker_symbol;        /* what every library of the family defines */
    const char *oversubscribe_option; /* what its mpiexec needs to start more ranks than cores, or NULL */
};

enum {
    MPI_FAMILY_COUNT = 2
};
extern const struct mpi_family MPI_FAMILIES[MPI_FAMILY_COUNT];

/* These return NULL if there is none. */
const struct mpi_family *mpi_family_named(const char *name);
const struct mpi_family *mpi_family_of_library(const char *path);

#include "base/mpi_family.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

const struct mpi_family MPI_FAMILIES[MPI_FAMILY_COUNT] = {
    {"openmpi", "Open MPI", {"libmpi.so.40"}, "ompi_mpi_comm_world", "--oversubscribe"},
    {"mpich", "MPICH", {"libmpich.so.12", "libmpi.so.12"}, "MPIR_Dup_fn", NULL},
};

const struct mpi_family *mpi_family_named(const char *name)
{
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++) {
        if (strcmp(MPI_FAMILIES[i].name, name) == 0)
            return &MPI_FAMILIES[i];
    }
    return NULL;
}

const struct mpi_family *mpi_family_of_library(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++) {
        for (size_t k = 0; k < COUNT_OF(MPI_FAMILIES[i].sonames); k++) {
            const char *soname = MPI_FAMILIES[i].sonames[k];
            if (soname && strncmp(name, soname, strlen(soname)) == 0 && !isdigit(name[strlen(soname)]))
                return &MPI_FAMILIES[i];
        }
    }
    return NULL;
}

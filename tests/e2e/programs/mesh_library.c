/* A library that makes MPI calls for its user, mesh_user.c. */
#include <mpi.h>

static __attribute__((noinline)) int agree(int step)
{
    MPI_Allreduce(MPI_IN_PLACE, &step, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD); /* HERE: library */
    return step;
}

int mesh_refine(int step)
{
    return agree(step) + 1;
}

/* Only rank 0 calls a collective function of mesh_library.c. */
#include "scenario.h"

int mesh_refine(int step);

__attribute__((noinline)) void adapt(void)
{
    mesh_refine(rank); /* HERE: user */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        adapt();
    return MPI_Finalize();
}

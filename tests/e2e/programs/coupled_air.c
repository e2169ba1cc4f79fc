/* The ranks from 1 on of a job whose rank 0 runs coupled_ocean.c. */
#include "scenario.h"

static void take_heat(void)
{
    int heat = 0;
    MPI_Recv(&heat, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: tag */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 1)
        take_heat();
    if (rank == 2 && chosen("abort"))
        abort();                 /* HERE: abort */
    MPI_Barrier(MPI_COMM_WORLD); /* VICTIM: tag */
    return MPI_Finalize();
}

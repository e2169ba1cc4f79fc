/* Rank 0 of a job whose other ranks run coupled_air.c. */
#include "scenario.h"

int main(int argc, char **argv)
{
    start(argc, argv);
    int heat = 0;
    MPI_Ssend(&heat, 1, MPI_INT, 1, tag_unless("tag"), MPI_COMM_WORLD); /* NEAR: tag */
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

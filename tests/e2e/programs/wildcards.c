/* Rank 0 collects from ranks 1 and 2 with wildcards. */
#include "scenario.h"

static int value;

static void collect(void)
{
    MPI_Status status;
    for (int i = chosen("any-source") ? 0 : 1; i < ranks; i++)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &status); /* HERE: any-source */
    MPI_Barrier(MPI_COMM_WORLD);

    for (int i = 0; i < (chosen("any-tag") ? 3 : 2); i++)
        MPI_Recv(&value, 1, MPI_INT, 1, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: any-tag */
    MPI_Barrier(MPI_COMM_WORLD);

    /* Only rank 1 has sent so far, so the wildcard takes its message. */
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(value == 1);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_INT, chosen("taken") ? 1 : 2, TAG, MPI_COMM_WORLD, &status); /* HERE: taken */
}

static void contribute(void)
{
    MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 1) {
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
        MPI_Send(&rank, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD);
    }
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 1)
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2)
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        collect();
    else
        contribute();
    return MPI_Finalize();
}

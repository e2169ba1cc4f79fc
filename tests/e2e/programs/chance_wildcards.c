/* A shift along an open chain, whose first rank has no neighbour below. */
#include "scenario.h"

static int below_or_nobody(int below)
{
    return below < 0 ? MPI_PROC_NULL : below;
}

int main(int argc, char **argv)
{
    int out = 0;
    int in = 0;
    MPI_Status status;
    MPI_Request request;
    start(argc, argv);
    MPI_Comm world = MPI_COMM_WORLD;
    int above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Isend(&out, 1, MPI_INT, above, TAG, world, &request);
    if (chosen("rank"))
        MPI_Recv(&in, 1, MPI_INT, (rank - 1) % ranks, TAG, world, &status); /* HERE: rank */
    else if (chosen("tag"))
        MPI_Recv(&in, 1, MPI_INT, below_or_nobody(rank - 1), -1, world, &status); /* HERE: tag */
    else
        MPI_Recv(&in, 1, MPI_INT, below_or_nobody(rank - 1), MPI_ANY_TAG, world, &status);
    MPI_Wait(&request, &status);
    MPI_Sendrecv(&out, 1, MPI_INT, above, 0, &in, 1, MPI_INT, rank ? rank - 1 : MPI_PROC_NULL, 0, world,
                 &status);
    return MPI_Finalize();
}

/* Rank 0 sends small messages. The job finishes even if rank 1 leaves some of them unreceived. */
#include "scenario.h"

enum {
    ROUNDS = 10
};

static int value;

static void sender(void)
{
    MPI_Request request;
    for (int i = 0; i < ROUNDS; i++)
        MPI_Send(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);              /* HERE: last every */
    MPI_Isend(&value, 1, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD, &request); /* HERE: only-probed */
    MPI_Request_free(&request);
}

static void receiver(void)
{
    int wanted = chosen("last") ? ROUNDS - 1 : ROUNDS;
    for (int i = 0; i < wanted && !chosen("every"); i++)
        MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Probe(0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!chosen("only-probed"))
        MPI_Recv(&value, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        sender();
    else
        receiver();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

/*
 * A correct job that a test can hold still before a message crosses to the last of three ranks. That rank has
 * a wildcard pending, which for all the log shows could take the message.
 */
#include "scenario.h"

enum {
    RECEIVER = 2
};

static int value;

static void send_late(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
    MPI_Send(&rank, 1, MPI_INT, RECEIVER, TAG, MPI_COMM_WORLD);
}

/* The receiver's wildcard has its message by the time that this returns. */
static void send_early(void)
{
    MPI_Ssend(&rank, 1, MPI_INT, RECEIVER, TAG, MPI_COMM_WORLD);
    MPI_Send(&rank, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD);
}

static void receive_both(void)
{
    MPI_Request request;
    int early;
    MPI_Irecv(&early, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0) {
        for (int other = 1; other < ranks; other++)
            MPI_Recv(&value, 1, MPI_INT, other, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        send_late();
    } else if (rank == RECEIVER) {
        receive_both();
    } else {
        send_early();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

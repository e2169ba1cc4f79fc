/* Rank 1 cancels one receive in time and another too late. */
#include "scenario.h"

static int value;

static bool cancel(MPI_Request *request)
{
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

static void receiver(void)
{
    MPI_Request early;
    MPI_Request late;
    MPI_Irecv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &early);
    REQUIRE(cancel(&early));
    MPI_Barrier(MPI_COMM_WORLD);
    if (!chosen("in-time"))
        MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    MPI_Irecv(&value, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, &late);
    MPI_Barrier(MPI_COMM_WORLD);
    if (cancel(&late) || chosen("too-late"))
        MPI_Recv(&value, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: too-late */
}

static void sender(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Ssend(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* HERE: in-time */
    MPI_Ssend(&value, 1, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        sender();
    else
        receiver();
    return MPI_Finalize();
}

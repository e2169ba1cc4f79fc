/* Rank 1 may never reach the barrier, but nothing proves that it will not. */
#include "scenario.h"

static volatile bool converged;

static void iterate(void)
{
    converged = !chosen("spins");
    while (!converged) { /* HERE: spins */
    }
}

static void await_signal(void)
{
    if (chosen("sleeps"))
        pause(); /* HERE: sleeps */
}

static void poll_for_message(void)
{
    int value;
    for (int found = 0; !found;)
        MPI_Iprobe(0, tag_unless("polls"), MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); /* HERE: polls */
    MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0) {
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);
    } else {
        poll_for_message();
        iterate(); /* CALLER: spins */
        await_signal();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

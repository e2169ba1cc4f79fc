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
    if (!chosen("sleeps"))
        return;
    fputs("asleep\n", stderr);
    pause(); /* HERE: sleeps */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 1) {
        iterate(); /* CALLER: spins */
        await_signal();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

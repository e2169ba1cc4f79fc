/* Rank 0 waits for a line of input, while a test ends rank 1. Then it goes on sending to it. */
#include "scenario.h"

enum {
    ROUNDS = 1000,
    PAUSE_MICROSECONDS = 1000
};

static int value;

static void send_on(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
    int *volatile address = chosen("segv") ? NULL : &value;
    *address = 1; // NOLINT(clang-analyzer-core.NullDereference)
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Send(&value, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);
        usleep(PAUSE_MICROSECONDS);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        send_on();
    for (int round = 0; rank == 1 && round < ROUNDS; round++)
        MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}

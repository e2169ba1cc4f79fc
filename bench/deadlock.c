/* Two ranks exchange messages as fast as they can, then both receive. Each prints the time at which it
 * blocks. usage: deadlock SECONDS-OF-EXCHANGE */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    EXCHANGES_PER_ROUND = 1000
};

/* Rank 0 alone watches the clock, so that both ranks stop after the same round. */
static void exchange_for(double seconds, int peer)
{
    double end = MPI_Wtime() + seconds;
    int go_on = seconds > 0;
    while (go_on) {
        for (int sent = 0; sent < EXCHANGES_PER_ROUND; sent++) {
            int received = 0;
            MPI_Sendrecv(&sent, 1, MPI_INT, peer, 0, &received, 1, MPI_INT, peer, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
        }
        go_on = MPI_Wtime() < end;
        MPI_Bcast(&go_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s SECONDS-OF-EXCHANGE\n", argv[0]);
        return 2;
    }
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int peer = 1 - rank;
    exchange_for(strtod(argv[1], NULL), peer);

    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("blocked at %ld.%09ld\n", (long)now.tv_sec, now.tv_nsec);
    fflush(stdout);

    int never_sent = 0;
    MPI_Recv(&never_sent, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}

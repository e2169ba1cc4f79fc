/* In each round rank 0 takes a pair of numbers from every other rank, in the order of their ranks, and
 * broadcasts the total so far. */
#include "scenario.h"

enum {
    ROUNDS = 3,
    PER_RANK = 10
};

static int collect(void)
{
    int sum = 0;
    for (int source = 1; source < ranks; source++) {
        int pair[2];
        MPI_Recv(pair, 2, MPI_INT, source, tag_unless("hang"), MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sum += pair[1];
    }
    return sum;
}

int main(int argc, char **argv)
{
    start(argc, argv);
    int total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int pair[2] = {round, PER_RANK * rank + round};
        if (rank == 0)
            total += collect();
        else
            MPI_Send(pair, 2, MPI_INT, 0, TAG, MPI_COMM_WORLD);
        if (chosen("crash") && rank == 1)
            abort();
        MPI_Bcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("total %d\n", total);
    return MPI_Finalize();
}

/* A ring exchange and a reduction in each step, until one rank goes astray.
 * usage: stray RANK none|tag|skip|swap */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 2,
    RING_TAG = 500,
    WRONG_TAG = 600,
    DECIMAL = 10
};

static void step(int rank, int size, const char *fault)
{
    double own = rank;
    double other = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&own, 1, MPI_DOUBLE, (rank + 1) % size, RING_TAG, MPI_COMM_WORLD, &request);
    int tag = strcmp(fault, "tag") == 0 ? WRONG_TAG : RING_TAG;
    MPI_Recv(&other, 1, MPI_DOUBLE, (rank + size - 1) % size, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (strcmp(fault, "swap") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(fault, "skip") != 0)
        MPI_Allreduce(&own, &other, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s RANK none|tag|skip|swap\n", argv[0]);
        return 2;
    }
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int left = STEPS; left > 0; left--)
        step(rank, size, left == 1 && rank == strtol(argv[1], NULL, DECIMAL) ? argv[2] : "none");
    MPI_Finalize();
    return 0;
}

/* Each rank sends an array to the next, twice. */
#include <mpi.h>

enum {
    COUNT = 300,
    TAG = 7,
    RANK_WEIGHT = 1000
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double out[COUNT];
    double in[COUNT];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT; i++)
            out[i] = RANK_WEIGHT * rank + i + round;
        MPI_Sendrecv(out, COUNT, MPI_DOUBLE, (rank + 1) % size, TAG, in, COUNT, MPI_DOUBLE,
                     (rank + size - 1) % size, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}

/* Passes a row round a ring. With an argument it then waits for that file, and goes on passing meanwhile. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LENGTH = 3,
    TAG = 7,
    NAP_MICROSECONDS = 10000
};

static void pass_on(int rank, int ranks)
{
    int row[LENGTH] = {rank, 2 * rank, 3 * rank};
    int next = (rank + 1) % ranks;
    int previous = (rank + ranks - 1) % ranks;
    MPI_Request request;
    MPI_Isend(row, LENGTH, MPI_INT, next, TAG, MPI_COMM_WORLD, &request); /* sends */
    int received[LENGTH];
    MPI_Recv(received, LENGTH, MPI_INT, previous, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* receives */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) {
        puts("begun");
        fflush(stdout);
    }
    for (int goes_on = 1; goes_on;) {
        pass_on(rank, ranks); /* passes */
        usleep(NAP_MICROSECONDS);
        goes_on = argc > 1 && access(argv[1], F_OK) != 0;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        puts("done");
    MPI_Finalize();
    return 0;
}

/* Rank 0 takes two messages from each other rank, and prints the order in which they came. */
#include <mpi.h>
#include <stdio.h>

enum {
    TAG = 7,
    ROUNDS = 2
};

static void collect(int senders)
{
    printf("order:");
    for (int i = 0; i < ROUNDS * senders; i++) {
        int sender = 0;
        MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf(" %d", sender);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        collect(size - 1);
    for (int i = 0; rank > 0 && i < ROUNDS; i++)
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}

/* Under MPI_THREAD_FUNNELED a second thread cannot release the main one, however long it runs. */
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_bool finished;

static void *tick(void *unused)
{
    while (!finished)
        usleep(1);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t ticker;
    int provided;
    int value;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    find_rank();
    pthread_create(&ticker, NULL, tick, NULL);
    if (rank == 0 && !chosen("cycle"))
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: cycle */
    if (rank == 1)
        MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
    finished = true;
    pthread_join(ticker, NULL);
    return MPI_Finalize();
}

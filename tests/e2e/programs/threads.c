/* Two ranks whose threads communicate under MPI_THREAD_MULTIPLE. */
#include "scenario.h"

#include <pthread.h>

enum {
    THREADS = 2,
    ROUNDS = 20
};

static MPI_Comm own[THREADS];

static void send_to_peer(void)
{
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD);
}

static void *receive(void *unused)
{
    int value;
    MPI_Status status;
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, &status); /* HERE: joined sender-gone */
    REQUIRE(value == 1 - rank);
    return unused;
}

/* Until this thread wakes, nothing tells Parlens that it will ever call MPI. */
static void *send_late(void *unused)
{
    if (chosen("late-sender"))
        sleep(LONG_SECONDS);
    if (!chosen("sender-gone"))
        send_to_peer();
    return unused;
}

/* The threads race for the messages of one channel, and interleave collectives on their own communicators. */
static void *race(void *communicator)
{
    for (int i = 0, value; i < ROUNDS; i++) {
        if (rank == 0)
            MPI_Send(&i, 1, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD);
        else
            MPI_Recv(&value, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(*(MPI_Comm *)communicator);
    return NULL;
}

static void spawn(pthread_t *threads, void *(*work)(void *))
{
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &own[i]);
}

static void join(const pthread_t *threads)
{
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    int provided;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    find_rank();
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &own[i]);

    spawn(threads, send_late);
    for (int i = 0; i < THREADS; i++)
        receive(NULL);
    join(threads);
    MPI_Barrier(MPI_COMM_WORLD);

    spawn(threads, receive);
    if (chosen("late-main"))
        sleep(LONG_SECONDS);
    for (int i = 0; i < THREADS && !chosen("joined"); i++)
        send_to_peer();
    join(threads);

    spawn(threads, race);
    join(threads);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&own[i]);
    return MPI_Finalize();
}

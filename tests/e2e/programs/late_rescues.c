/* Both ranks seem to wait for ever, until something that is easy to overlook releases them. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "scenario.h"

static sem_t alarm_rang;

static void send_to_peer(void)
{
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD);
}

static void receive_from_peer(void)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: no-alarm */
}

static void ring(int number)
{
    (void)number;
    sem_post(&alarm_rang); // NOLINT(bugprone-signal-handler,cert-sig30-c): POSIX allows it
}

static void *send_when_rung(void *unused)
{
    while (sem_wait(&alarm_rang) != 0)
        continue;
    send_to_peer();
    return unused;
}

static void wait_for_timer_thread(void)
{
    pthread_t sender;
    sem_init(&alarm_rang, 0, 0);
    if (chosen("alarm")) {
        signal(SIGALRM, ring);
        alarm(LONG_SECONDS);
    }
    pthread_create(&sender, NULL, send_when_rung, NULL);
    receive_from_peer();
    pthread_join(sender, NULL);
}

static int exchange_late(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    if (rank == 0) {
        sleep(LONG_SECONDS);
        send_to_peer();
    } else {
        receive_from_peer();
    }
    return MPI_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void combine_slowly(void *in, void *in_out, int *count, MPI_Datatype *datatype)
{
    (void)in, (void)in_out, (void)count, (void)datatype;
    sleep(LONG_SECONDS);
}

/* The small send is buffered at once. It is the reduction that takes the time. */
static void wait_for_slow_reduction(void)
{
    MPI_Op slow;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int result;
    MPI_Op_create(combine_slowly, true, &slow);
    MPI_Isend(&rank, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Iallreduce(&rank, &result, 1, MPI_INT, slow, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    receive_from_peer();
    MPI_Op_free(&slow);
}

int main(int argc, char **argv)
{
    int provided;
    int key;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    find_rank();
    if (chosen("alarm") || chosen("no-alarm"))
        wait_for_timer_thread();
    if (chosen("slow-reduction"))
        wait_for_slow_reduction();
    if (chosen("world-callback")) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, exchange_late, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    }
    MPI_Finalize();
    return 0;
}

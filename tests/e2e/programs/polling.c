/* Rank 1 polls for a message from rank 0. Every choice withholds it, but only some of them can never end. */
#include <pthread.h>
#include <sched.h>

#include "scenario.h"

enum {
    NAP_MICROSECONDS = 2000,
    WORK_STEPS = 100000,
    PATIENCE_SECONDS = 3600
};

static volatile int result;
static int value;

static void compute(void)
{
    for (int step = 0; step < WORK_STEPS; step++)
        result += step % 2;
}

static void *compute_for_ever(void *unused)
{
    for (;;) {
        compute();
        result = 0;
    }
    return unused;
}

static void pass_time(void)
{
    if (chosen("sleeps"))
        usleep(NAP_MICROSECONDS);
    if (chosen("yields"))
        sched_yield();
    if (chosen("works")) {
        compute();
        result = 0;
    }
}

static void probe_until_found(int source)
{
    double deadline = MPI_Wtime() + PATIENCE_SECONDS;
    MPI_Status status;
    int found = 0;
    while (!found && !(chosen("has-deadline") && MPI_Wtime() > deadline)) {
        MPI_Iprobe(source, TAG, MPI_COMM_WORLD, &found, &status); /* HERE: tag sleeps yields mutual */
        pass_time();
    }
    MPI_Recv(&value, 1, MPI_INT, source, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void poll_several_things(void)
{
    MPI_Request barrier;
    MPI_Request receive;
    MPI_Message message;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    MPI_Irecv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &receive); /* NEAR: several */
    for (int done[3] = {0}; !done[0] && !done[1] && !done[2];) {
        MPI_Test(&barrier, &done[0], MPI_STATUS_IGNORE);                                /* HERE: several */
        MPI_Request_get_status(receive, &done[1], MPI_STATUS_IGNORE);                   /* HERE: several */
        MPI_Improbe(0, TAG + 1, MPI_COMM_WORLD, &done[2], &message, MPI_STATUS_IGNORE); /* HERE: several */
    }
}

static int fill_status(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int free_state(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int ignore_cancel(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void poll_generalised_request(void)
{
    MPI_Request request;
    MPI_Grequest_start(fill_status, free_state, ignore_cancel, NULL, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void play_poller(void)
{
    pthread_t worker;
    if (chosen("own-thread"))
        pthread_create(&worker, NULL, compute_for_ever, NULL);
    if (chosen("several"))
        poll_several_things();
    else if (chosen("unknown-request"))
        poll_generalised_request();
    else
        probe_until_found(0);
}

static void play_sender(void)
{
    pthread_t worker;
    if (chosen("") || chosen("tag"))
        MPI_Send(&value, 1, MPI_INT, 1, tag_unless("tag"), MPI_COMM_WORLD); /* NEAR: tag */
    if (chosen("mutual"))
        probe_until_found(1);
    if (chosen("busy-peer"))
        compute_for_ever(NULL);
    if (chosen("peer-thread"))
        pthread_create(&worker, NULL, compute_for_ever, NULL);
}

int main(int argc, char **argv)
{
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, chosen("peer-thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &value);
    find_rank();
    if (rank == 0)
        play_sender();
    if (rank == 1)
        play_poller();
    if (!chosen("several") && !chosen("yields"))
        MPI_Barrier(MPI_COMM_WORLD); /* VICTIM: tag */
    return MPI_Finalize();           /* HERE: yields */
}

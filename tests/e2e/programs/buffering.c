/* Exchanges on 3 ranks that finish whether or not MPI buffers, unless a fault makes them rely on it. */
#include "scenario.h"

enum {
    COUNT = 10,
    ROOM = 1024
};

static int out[COUNT];
static int in[COUNT];
static int next, previous;

static void send_to(int peer, int tag)
{
    MPI_Send(out, COUNT, MPI_INT, peer, tag, MPI_COMM_WORLD); /* HERE: ring tags barrier */
}

static void receive_from(int peer, int tag)
{
    MPI_Recv(in, COUNT, MPI_INT, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: tags early-bcast */
}

static void shift_round_the_ring(void)
{
    bool receives_first = rank == 0 && !chosen("ring");
    if (receives_first)
        receive_from(previous, TAG);
    send_to(next, TAG);
    if (!receives_first)
        receive_from(previous, TAG);

    MPI_Request request;
    MPI_Isend(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD, &request); /* HERE: wait */
    if (chosen("wait"))
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* HERE: wait */
    receive_from(previous, TAG);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void cross_tags_and_collectives(void)
{
    if (rank == 0) {
        send_to(1, TAG);
        send_to(1, OTHER_TAG);
        send_to(1, TAG);
    } else if (rank == 1) {
        receive_from(0, chosen("tags") ? OTHER_TAG : TAG);
        receive_from(0, chosen("tags") ? TAG : OTHER_TAG);
        if (!chosen("barrier"))
            receive_from(0, TAG);
    }
    MPI_Barrier(MPI_COMM_WORLD); /* HERE: barrier */
    if (rank == 1 && chosen("barrier"))
        receive_from(0, TAG);

    if (rank == 1 && chosen("early-bcast"))
        receive_from(0, TAG);
    MPI_Bcast(in, 1, MPI_INT, 0, MPI_COMM_WORLD); /* HERE: early-bcast */
    if (rank == 0)
        send_to(1, TAG);
    if (rank == 1 && !chosen("early-bcast"))
        receive_from(0, TAG);
}

static void send_first_safely(void)
{
    static char room[ROOM];
    void *detached;
    int size;
    MPI_Buffer_attach(room, ROOM);
    MPI_Bsend(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD);
    receive_from(previous, TAG);
    MPI_Buffer_detach(&detached, &size);

    /* No library blocks in a broadcast of nothing. */
    if (rank == 0)
        send_to(1, TAG);
    MPI_Bcast(in, chosen("full-bcast"), MPI_INT, 0, MPI_COMM_WORLD); /* HERE: full-bcast */
    if (rank == 1)
        receive_from(0, TAG);

    /* Had the test failed, the rank would have gone on to receive. */
    MPI_Request request;
    int is_done = 0;
    MPI_Isend(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD, &request);
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    receive_from(previous, TAG);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A rank waits for its first send only once the second is seen to be through, and receives meanwhile. */
static void wait_after_a_test(void)
{
    MPI_Request requests[2];
    int received = 0;
    MPI_Isend(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD, &requests[1]);
    for (int is_through = 0, has_arrived = 0; !is_through;) {
        MPI_Test(&requests[1], &is_through, MPI_STATUS_IGNORE);
        MPI_Iprobe(previous, TAG, MPI_COMM_WORLD, &has_arrived, MPI_STATUS_IGNORE);
        if (!is_through && has_arrived && received < 2) {
            receive_from(previous, TAG);
            received++;
        }
    }
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (; received < 2; received++)
        receive_from(previous, TAG);
}

/* The wait is local whether or not the library can cancel the send. */
static void wait_after_a_cancel(void)
{
    MPI_Request request;
    MPI_Status status;
    int is_cancelled = 0;
    if (rank == 0) {
        MPI_Isend(out, COUNT, MPI_INT, 1, UNUSED_TAG, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &is_cancelled);
    }
    MPI_Bcast(&is_cancelled, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1 && !is_cancelled)
        receive_from(0, UNUSED_TAG);
}

static void send_both_ways_first(void)
{
    MPI_Send(out, COUNT, MPI_INT, next, TAG, MPI_COMM_WORLD);           /* HERE: both-ways */
    MPI_Send(out, COUNT, MPI_INT, previous, OTHER_TAG, MPI_COMM_WORLD); /* HERE: both-ways */
    receive_from(previous, TAG);
    receive_from(next, OTHER_TAG);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    shift_round_the_ring();
    cross_tags_and_collectives();
    send_first_safely();
    MPI_Barrier(MPI_COMM_WORLD);
    wait_after_a_test();
    wait_after_a_cancel();
    if (chosen("both-ways"))
        send_both_ways_first();
    if (chosen("bcast-to-receive") && rank == 0)
        MPI_Bcast(out, 1, MPI_INT, 0, MPI_COMM_WORLD); /* HERE: bcast-to-receive */
    else if (chosen("bcast-to-receive"))
        receive_from(0, TAG);
    return MPI_Finalize();
}

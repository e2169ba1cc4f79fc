/* Rank 2 computes for a long time while ranks 0 and 1 wait, in ways that look like a deadlock. */
#include "scenario.h"

static int out, in[2];
static char buffer[LARGE * sizeof(int) + MPI_BSEND_OVERHEAD];
static int large[LARGE];

static void compute_if(const char *scenario)
{
    if (rank == 2 && chosen(scenario))
        sleep(LONG_SECONDS);
}

static void send_to(int destination, int tag)
{
    MPI_Send(&out, 1, MPI_INT, destination, tag, MPI_COMM_WORLD);
}

static void receive_from(int source, int tag)
{
    MPI_Recv(in, 1, MPI_INT, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Ranks 0 and 1 would wait for each other, were it not for the wildcard. */
static void wildcard(void)
{
    compute_if("wildcard");
    if (rank == 0) {
        int source = chosen("no-wildcard") ? 1 : MPI_ANY_SOURCE;
        MPI_Recv(in, 1, MPI_INT, source, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: no-wildcard */
        send_to(1, TAG);
    } else if (rank == 1) {
        receive_from(0, TAG);
    } else {
        send_to(0, TAG);
    }
}

/* The same, with either of two requests in place of the wildcard. */
static void either_request(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int which;
    compute_if("waitany");
    if (rank == 0) {
        MPI_Irecv(&in[0], 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, 2, TAG, MPI_COMM_WORLD, &requests[1]);
        if (!chosen("no-waitany")) {
            MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
            send_to(1, TAG);
        }
        MPI_Waitall(2, requests, statuses); /* HERE: no-waitany */
        return;
    }
    if (rank == 1)
        receive_from(0, TAG);
    send_to(0, TAG);
}

/* Rank 1 takes the large message only after the Waitall, which is right because the message is buffered. */
static void buffered_send(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    void *detached;
    int size;
    compute_if("buffered");
    if (rank == 0) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        if (chosen("not-buffered"))
            MPI_Issend(large, LARGE, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD, &requests[0]);
        else
            MPI_Ibsend(large, LARGE, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(in, 1, MPI_INT, 2, TAG, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses); /* WAITS: not-buffered */
        send_to(1, TAG);
        MPI_Buffer_detach(&detached, &size);
    } else if (rank == 1) {
        receive_from(0, TAG);
        MPI_Recv(large, LARGE, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        send_to(0, TAG);
    }
}

/* This runs inside MPI_Reduce, so that for a while every rank is in an MPI call. */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the type
static void combine(void *from, void *into, int *count, MPI_Datatype *type)
{
    static bool has_computed;
    (void)from, (void)into, (void)count, (void)type;
    if (chosen("reduction") && !has_computed)
        sleep(LONG_SECONDS);
    has_computed = true;
}

static void user_reduction(void)
{
    MPI_Op operation;
    MPI_Op_create(combine, 1, &operation);
    MPI_Reduce(&out, in, 1, MPI_INT, operation, 2, MPI_COMM_WORLD);
    MPI_Op_free(&operation);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    compute_if("barrier");
    MPI_Barrier(MPI_COMM_WORLD);
    wildcard();
    either_request();
    MPI_Barrier(MPI_COMM_WORLD);
    buffered_send();
    user_reduction();
    compute_if("finalize");
    return MPI_Finalize();
}

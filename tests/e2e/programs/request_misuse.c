/* Requests that are lost, restarted, used after their end or given wrongly, beside legal look-alikes. */
#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the faults are deliberate

enum {
    ROUNDS = 5,
    PARTITIONS = 4
};

static int other;
static int values[ROUNDS];

static void receive_values(int count, int tag)
{
    for (int i = 0; i < count; i++)
        MPI_Recv(&values[i], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void reuse_one_variable(void)
{
    MPI_Request request;
    MPI_Request copies[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Isend(&values[i], 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &request); /* HERE: overwritten */
        copies[i] = request;
    }
    if (chosen("overwritten"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else
        MPI_Waitall(ROUNDS, copies, MPI_STATUSES_IGNORE);
}

static void wait_for_a_list(void)
{
    static int incoming[2];
    MPI_Request requests[4];
    MPI_Irecv(&incoming[0], 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]); /* HERE: twice */
    MPI_Irecv(&incoming[1], 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[2]); /* HERE: short-count */
    MPI_Isend(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[3]);
    if (chosen("twice")) {
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        requests[1] = requests[0];
    }
    int count = chosen("negative") ? -1 : 2;
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE); /* HERE: short-count twice negative */
    if (!chosen("short-count"))
        MPI_Waitall(2, &requests[2], MPI_STATUSES_IGNORE);
}

static void wait_through_a_copy(void)
{
    MPI_Request request;
    MPI_Irecv(values, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &request); /* HERE: stale */
    MPI_Send(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD);
    MPI_Request copy = request;
    MPI_Wait(&copy, MPI_STATUS_IGNORE); /* HERE: stale */
    MPI_Request zero = 0;
    int flag = 0;
    MPI_Wait(chosen("stale") ? &request : &copy, MPI_STATUS_IGNORE);        /* HERE: stale */
    MPI_Waitall(1, chosen("zero") ? &zero : &copy, MPI_STATUSES_IGNORE);    /* HERE: zero */
    MPI_Test(&copy, chosen("null-flag") ? NULL : &flag, MPI_STATUS_IGNORE); /* HERE: null-flag */
    if (chosen("free-null"))
        MPI_Request_free(&copy); /* HERE: free-null */
}

static void restart(void)
{
    MPI_Request request;
    MPI_Send_init(values, 1, MPI_INT, 1, OTHER_TAG, MPI_COMM_WORLD, &request); /* HERE: restart leak */
    MPI_Start(&request);                                                       /* HERE: restart */
    if (!chosen("restart"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Start(&request); /* HERE: restart */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!chosen("leak"))
        MPI_Request_free(&request);

    MPI_Issend(values, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, &request); /* HERE: not-persistent */
    if (chosen("not-persistent"))
        MPI_Start(&request); /* HERE: not-persistent */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void end_in_other_ways(void)
{
    static int unused;
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request); /* HERE: free-collective */
    if (chosen("free-collective"))
        MPI_Request_free(&request); /* HERE: free-collective */
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Request freed;
    MPI_Isend(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &freed);
    MPI_Request_free(&freed);
    MPI_Request last;
    MPI_Irecv(values, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &last); /* HERE: never */
    MPI_Barrier(MPI_COMM_WORLD);
    if (!chosen("never"))
        MPI_Wait(&last, MPI_STATUS_IGNORE);

    MPI_Request cancelled;
    MPI_Irecv(&unused, 1, MPI_INT, other, UNUSED_TAG, MPI_COMM_WORLD, &cancelled); /* HERE: only-cancelled */
    MPI_Cancel(&cancelled);
    if (!chosen("only-cancelled"))
        MPI_Wait(&cancelled, MPI_STATUS_IGNORE);

    MPI_Request idle;
    MPI_Isend(&rank, 1, MPI_INT, MPI_PROC_NULL, TAG, MPI_COMM_WORLD, &idle);
}

#if MPI_VERSION >= 4
static void send_in_partitions(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(values, PARTITIONS, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(values, PARTITIONS, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        if (rank == 0 && chosen("ready-early"))
            MPI_Pready(0, request); /* HERE: ready-early */
        MPI_Start(&request);
        if (rank == 0) {
            values[0] = round;
            MPI_Pready_range(0, PARTITIONS - 2, request);
            int last = PARTITIONS - 1 + chosen("ready-outside") - chosen("ready-twice");
            if (!chosen("unready"))
                MPI_Pready(last, request); /* HERE: ready-outside ready-twice */
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* HERE: unready */
    }
    MPI_Request_free(&request);
}
#endif

static void send_buffered(void)
{
    static char space[2][sizeof values + MPI_BSEND_OVERHEAD];
    static int big[sizeof space];
    if (!chosen("unattached"))
        MPI_Buffer_attach(space[0], sizeof space[0]); /* HERE: no-room attach-twice */
    if (chosen("attach-twice"))
        MPI_Buffer_attach(space[1], sizeof space[1]); /* HERE: attach-twice */
    int count = chosen("no-room") ? (int)sizeof space : ROUNDS;
    if (rank == 0)
        MPI_Bsend(big, count, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* HERE: unattached no-room */
    else
        MPI_Recv(big, count, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    void *detached = NULL;
    if (!chosen("unattached"))
        MPI_Buffer_detach(&detached, &count);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    other = 1 - rank;
    wait_through_a_copy();
    wait_for_a_list();
    if (rank == 0) {
        restart();
        reuse_one_variable();
    } else {
        receive_values(2, OTHER_TAG);
        receive_values(1, TAG);
        receive_values(ROUNDS, TAG);
    }
#if MPI_VERSION >= 4
    send_in_partitions();
#endif
    send_buffered();
    end_in_other_ways();
    MPI_Finalize();
    return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

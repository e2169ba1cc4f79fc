/* Buffers that are shared or changed while MPI owns them, beside legal look-alikes. */
#include <sys/mman.h>

#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not follow arrays, copies or persistent requests

enum {
    SIDE = 16,
    SLOW_ROUNDS = 400,
    PAUSE_MICROSECONDS = 1000,
    MANY = 20000
};

static int other;
static int outgoing[SIDE][SIDE];
static int incoming[SIDE][SIDE];

static void send_from(const void *data, int count)
{
    MPI_Send(data, count, MPI_INT, other, TAG, MPI_COMM_WORLD);
}

static void receive_into(void *data, int count)
{
    MPI_Recv(data, count, MPI_INT, other, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: blocking */
}

static void receive_rows(void)
{
    MPI_Request requests[2];
    int *second = incoming[1] - chosen("rows");
    MPI_Irecv(incoming[0], SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]); /* HERE: rows */
    MPI_Irecv(second, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]);      /* HERE: rows */
    send_from(outgoing, SIDE);
    send_from(outgoing, SIDE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

    MPI_Isend(outgoing, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]);
    receive_into(incoming, SIDE);
    receive_into(outgoing[!chosen("blocking")], SIDE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void exchange_columns(void)
{
    MPI_Datatype column;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Request requests[2];
    int *target = &outgoing[0][chosen("columns") ? 1 : 0];
    MPI_Irecv(target, 1, column, other, TAG, MPI_COMM_WORLD, &requests[0]);          /* HERE: columns */
    MPI_Isend(&outgoing[0][1], 1, column, other, TAG, MPI_COMM_WORLD, &requests[1]); /* HERE: columns cell */
    MPI_Type_free(&column);
    outgoing[SIDE / 2][chosen("cell") ? 1 : 2]++;
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* HERE: cell */
}

static void start_persistent(void)
{
    MPI_Request requests[2];
    int *target = chosen("started") ? outgoing[0] : incoming[0];
    MPI_Recv_init(target, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(outgoing, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        outgoing[0][0]++;
        MPI_Startall(2, requests); /* HERE: started persistent */
        if (chosen("persistent"))
            outgoing[0][0]++;
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void reduce_twice(void)
{
    MPI_Request request;
    int *sum = incoming[0];
    MPI_Iallreduce(outgoing, sum, SIDE, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request); /* HERE: collective */
    MPI_Bcast(incoming[!chosen("collective")], SIDE, MPI_INT, 0, MPI_COMM_WORLD);    /* HERE: collective */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void fetch_twice(void)
{
    MPI_Win window;
    MPI_Win_create(outgoing, sizeof outgoing, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Get(incoming[0], 1, MPI_INT, other, 0, 1, MPI_INT, window);              /* HERE: gets */
    MPI_Get(incoming[0], 1, MPI_INT, other, chosen("gets"), 1, MPI_INT, window); /* HERE: gets */
    MPI_Put(incoming[1], 1, MPI_INT, other, SIDE, 1, MPI_INT, window);           /* HERE: put */
    if (chosen("put"))
        incoming[1][0]++;
    MPI_Win_fence(0, window); /* HERE: put */
    incoming[1][0]++;
    MPI_Win_free(&window);
}

/* Small sends get one handle, so the two variables can be swapped unseen. */
static void reuse_once_complete(void)
{
    MPI_Request requests[2];
    MPI_Isend(outgoing[0], 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing[1], 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]);
    receive_into(incoming, 1);
    receive_into(incoming, 1);
    MPI_Request first = requests[0];
    requests[0] = requests[1];
    requests[1] = first;
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    outgoing[1][0]++;
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);

    MPI_Issend(outgoing, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]);
    receive_into(incoming, 1);
    for (int is_complete = 0; !is_complete;)
        MPI_Request_get_status(requests[0], &is_complete, MPI_STATUS_IGNORE);
    outgoing[0][0]++;
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) void send_local(MPI_Request *request)
{
    int local[SIDE * SIDE] = {0};
    MPI_Isend(local, SIDE * SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, request); /* HERE: returned */
    receive_into(incoming, SIDE * SIDE);
    if (!chosen("returned"))
        MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void send_short_lived(void)
{
    MPI_Request request;
    send_local(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    size_t size = LARGE * sizeof(int);
    int *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *copy = malloc(size);
    MPI_Isend(pages, LARGE, MPI_INT, other, TAG, MPI_COMM_WORLD, &request); /* HERE: unmapped middle */
    receive_into(copy, LARGE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (chosen("middle"))
        pages[LARGE / 2]++;
    if (chosen("unmapped"))
        munmap(pages, size);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(copy);
}

static void fail_late_in_a_slow_loop(void)
{
    for (int round = 0; round < SLOW_ROUNDS; round++) {
        MPI_Request request;
        MPI_Isend(outgoing, SIDE, MPI_INT, other, TAG, MPI_COMM_WORLD, &request); /* HERE: late */
        outgoing[0][1] += round == SLOW_ROUNDS - 1;
        receive_into(incoming, SIDE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        usleep(PAUSE_MICROSECONDS);
    }
}

static void receive_many(void)
{
    static int cells[MANY];
    static MPI_Request requests[MANY];
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&cells[i], 1, MPI_INT, 0, TAG, MPI_COMM_SELF, &requests[i]); /* HERE: many */
    int *last = chosen("many") ? cells : incoming[0];
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, last, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i++)
        MPI_Send(&i, 1, MPI_INT, 0, TAG, MPI_COMM_SELF);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    other = 1 - rank;
    receive_rows();
    exchange_columns();
    start_persistent();
    reduce_twice();
    fetch_twice();
    reuse_once_complete();
    send_short_lived();
    if (chosen("late"))
        fail_late_in_a_slow_loop();
    if (chosen("many") || chosen("many-apart"))
        receive_many();
    MPI_Finalize();
    return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

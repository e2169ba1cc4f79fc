/* Three ranks send one message in each way that there is. A message's tag names the way. */
#include "scenario.h"

#include <stddef.h>

enum {
    BLOCKING = 1,
    NONBLOCKING,
    PERSISTENT,
    SWAPPED,
    MATCHED,
    STRIDED,
    REVERSED,
    MIXED,
    POLLED,
    ROOM = 8,
    STALE = -1
};

static void blocking(void)
{
    int numbers[ROOM] = {rank + 1, rank + 2, rank + 3};
    if (rank == 0)
        MPI_Send(numbers, 3, MPI_INT, 1, BLOCKING, MPI_COMM_WORLD); /* first send */
    if (rank == 1)
        MPI_Recv(numbers, ROOM, MPI_INT, 0, BLOCKING, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* first receive */
    MPI_Send(numbers, 1, MPI_INT, MPI_PROC_NULL, BLOCKING, MPI_COMM_WORLD);
}

static void nonblocking(void)
{
    const double half = 0.5;
    double reals[ROOM] = {half * (rank + 1)};
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (rank == 0)
        MPI_Isend(reals, 1, MPI_DOUBLE, 1, NONBLOCKING, MPI_COMM_WORLD, &requests[1]);
    if (rank == 1)
        MPI_Irecv(reals, ROOM, MPI_DOUBLE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;
    MPI_Waitall(2, requests, no_statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void persistent(void)
{
    long round = 0;
    MPI_Request request;
    if (rank == 0)
        MPI_Send_init(&round, 1, MPI_LONG, 1, PERSISTENT, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(&round, 1, MPI_LONG, rank == 1 ? 0 : MPI_PROC_NULL, PERSISTENT, MPI_COMM_WORLD,
                      &request);
    for (int i = 0; i < 2; i++) {
        round = rank == 0 ? i + 1 : 0;
        MPI_Start(&request);
        for (int is_done = i == 1; !is_done;)
            MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    }
    MPI_Request_free(&request);
}

static void swapped(void)
{
    int value = rank;
    if (rank > 0)
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 3 - rank, SWAPPED, 3 - rank, SWAPPED, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
}

static void matched(void)
{
    char text[ROOM] = "";
    MPI_Message message;
    if (rank == 0)
        MPI_Send("hello", strlen("hello"), MPI_CHAR, 2, MATCHED, MPI_COMM_WORLD);
    if (rank == 2) {
        MPI_Mprobe(MPI_ANY_SOURCE, MATCHED, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(text, ROOM, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    }
}

static void strided(void)
{
    float grid[ROOM];
    MPI_Datatype column;
    for (int i = 0; i < ROOM; i++)
        grid[i] = rank == 0 ? (float)i : 0;
    MPI_Type_vector(3, 1, 2, MPI_FLOAT, &column);
    MPI_Type_commit(&column);
    if (rank == 0)
        MPI_Send(grid, 1, column, 1, STRIDED, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(grid + 1, 1, column, 0, STRIDED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&column);
}

static void reversed(void)
{
    int value = rank;
    MPI_Comm backwards;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Comm_set_name(backwards, "backwards");
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, REVERSED, backwards);
    if (rank == 2)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, REVERSED, backwards, MPI_STATUS_IGNORE);
    MPI_Comm_free(&backwards);
}

static void mixed(void)
{
    struct pair {
        char letter;
        int number;
    } pair = {'a', 1 + rank};
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct pair, number)},
                           (MPI_Datatype[]){MPI_CHAR, MPI_INT}, &type);
    MPI_Type_commit(&type);
    if (rank == 0)
        MPI_Send(&pair, 1, type, 1, MIXED, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(&pair, 1, type, 0, MIXED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no MPI_Testany
static void polled(void)
{
    int values[2] = {rank, rank};
    MPI_Request requests[2];
    if (rank == 2)
        MPI_Send(values, 1, MPI_INT, 0, POLLED, MPI_COMM_WORLD); /* last send */
    if (rank != 0)
        return;
    MPI_Irecv(&values[0], 1, MPI_INT, 1, UNUSED_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 2, POLLED, MPI_COMM_WORLD, &requests[1]);
    for (int which = 0, has_come = 0; !has_come;)
        MPI_Testany(2, requests, &which, &has_come, MPI_STATUS_IGNORE);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* MPI neither sends nor fills any element that is STALE. */
static void unfilled(void)
{
    int values[3] = {STALE, STALE, STALE};
    MPI_Message nothing = MPI_MESSAGE_NO_PROC;
    MPI_Sendrecv(values, 1, MPI_INT, MPI_PROC_NULL, BLOCKING, values + 1, 1, MPI_INT, MPI_PROC_NULL, BLOCKING,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Mrecv(values, 1, MPI_INT, &nothing, MPI_STATUS_IGNORE);
    MPI_File empty;
    if (chosen("reads") && rank == 0) {
        MPI_File_open(MPI_COMM_SELF, "empty", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &empty);
        MPI_File_read(empty, values, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_close(&empty);
    }
    values[rank] = rank;
    MPI_Bcast(values, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, values, 1, MPI_INT, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int sum = 0;
    start(argc, argv);
    blocking();
    nonblocking();
    persistent();
    swapped();
    matched();
    strided();
    reversed();
    mixed();
    polled();
    unfilled();
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* reduction */
    REQUIRE(sum == 3);
    return MPI_Finalize();
}

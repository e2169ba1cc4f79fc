/* A collective in place, while another operation uses the rank's own block of its buffer, or another block.
 */
#include "scenario.h"

enum {
    RANKS = 2
};

static const int COUNTS[RANKS] = {1, 1};
static const int PLACES[RANKS] = {0, 1};
static int all[RANKS];
static int other;

static int *own_block_unless(const char *fault)
{
    return &all[chosen(fault) ? other : rank];
}

static void gather_while_sending(void)
{
    MPI_Request request;
    int got = 0;
    const int *sent = own_block_unless("gather");
    MPI_Isend(sent, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &request); /* HERE: gather */
    for (int root = 0; root < RANKS; root++) {
        const void *data = rank == root ? MPI_IN_PLACE : &rank;
        MPI_Gather(data, 1, MPI_INT, all, 1, MPI_INT, root, MPI_COMM_WORLD); /* HERE: gather */
    }
    MPI_Recv(&got, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void send_while_gathering(void)
{
    MPI_Request request;
    int got = 0;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_INT, all, COUNTS, PLACES, MPI_INT, world, &request); /* HERE: all */
    const int *sent = chosen("read") ? &rank : own_block_unless("all");
    int *received = chosen("read") ? &all[rank] : &got;
    MPI_Sendrecv(sent, 1, MPI_INT, other, TAG, received, 1, MPI_INT, other, TAG, world, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it lacks this call
}

static void scatter_while_receiving(void)
{
    MPI_Request request;
    int got = 0;
    MPI_Irecv(own_block_unless("scatter"), 1, MPI_INT, other, TAG, MPI_COMM_WORLD, &request);
    void *result = rank == 0 ? MPI_IN_PLACE : &got;
    MPI_Scatter(all, 1, MPI_INT, result, 1, MPI_INT, 0, MPI_COMM_WORLD); /* HERE: scatter */
    MPI_Send(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    other = 1 - rank;
    gather_while_sending();
    send_while_gathering();
    scatter_while_receiving();
    MPI_Finalize();
    return 0;
}

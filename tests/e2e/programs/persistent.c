/* Two ranks swap values for some rounds through persistent requests of every send mode. */
#include "scenario.h"

enum {
    ROUNDS = 5,
    MODES = 4
};

static char buffer[ROUNDS * (sizeof(int) + MPI_BSEND_OVERHEAD)];
static MPI_Request sends[MODES], receives[MODES];
static MPI_Status statuses[MODES];
static int out, in[MODES];

static void swap(bool is_last)
{
    MPI_Startall(MODES, receives);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Startall(MODES - 1, sends);
    if (!(is_last && rank == 0 && chosen("not-started")))
        MPI_Start(&sends[MODES - 1]);
    MPI_Waitall(MODES, sends, statuses);
    MPI_Waitall(MODES, receives, statuses); /* HERE: not-started */
    for (int i = 0; i < MODES; i++)
        REQUIRE(in[i] == out);
}

static void swap_once_more_synchronously(void)
{
    MPI_Start(&sends[0]);
    if (!chosen("wait-first"))
        MPI_Start(&receives[0]);
    MPI_Wait(&sends[0], MPI_STATUS_IGNORE); /* HERE: wait-first */
    MPI_Wait(&receives[0], MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    void *detached;
    int size;
    start(argc, argv);
    int peer = 1 - rank;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Ssend_init(&out, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &sends[0]);
    MPI_Bsend_init(&out, 1, MPI_INT, peer, 1, MPI_COMM_WORLD, &sends[1]);
    MPI_Rsend_init(&out, 1, MPI_INT, peer, 2, MPI_COMM_WORLD, &sends[2]);
    MPI_Send_init(&out, 1, MPI_INT, peer, 3, MPI_COMM_WORLD, &sends[3]);
    for (int i = 0; i < MODES; i++)
        MPI_Recv_init(&in[i], 1, MPI_INT, peer, i, MPI_COMM_WORLD, &receives[i]);
    for (out = 1; out <= ROUNDS; out++)
        swap(out == ROUNDS);
    MPI_Barrier(MPI_COMM_WORLD);
    swap_once_more_synchronously();
    for (int i = 0; i < MODES; i++) {
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&receives[i]);
    }
    MPI_Buffer_detach(&detached, &size);
    return MPI_Finalize();
}

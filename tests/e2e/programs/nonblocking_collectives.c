/* Two ranks start every nonblocking collective, and complete them in opposite orders. */
#include "scenario.h"

enum {
    CALLS = 17
};

static const int counts[2] = {1, 1}, offsets[2] = {0, 1}, bytes[2] = {0, sizeof(int)};
static int out[2] = {1, 1}, in[CALLS][2];
static MPI_Request pending[CALLS];

static int *result(void)
{
    static int used;
    return in[used++];
}

static MPI_Request *request(void)
{
    static int used;
    return &pending[used++];
}

static void all_at_once(MPI_Comm all)
{
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Iallreduce(out, result(), 1, MPI_INT, MPI_SUM, all, request());
    MPI_Ibarrier(all, request());
    MPI_Ibcast(result(), 2, MPI_INT, 0, all, request());
    MPI_Iscatter(out, 1, MPI_INT, result(), 1, MPI_INT, 0, all, request());
    MPI_Iscatterv(out, counts, offsets, MPI_INT, result(), 1, MPI_INT, 0, all, request());
    MPI_Ireduce(out, result(), 1, MPI_INT, MPI_SUM, 1, all, request());
    MPI_Igather(out, 1, MPI_INT, result(), 1, MPI_INT, 1, all, request());
    MPI_Igatherv(out, 1, MPI_INT, result(), counts, offsets, MPI_INT, 1, all, request());
    MPI_Iallgather(out, 1, MPI_INT, result(), 1, MPI_INT, all, request());
    MPI_Iallgatherv(out, 1, MPI_INT, result(), counts, offsets, MPI_INT, all, request());
    MPI_Ialltoall(out, 1, MPI_INT, result(), 1, MPI_INT, all, request());
    MPI_Ialltoallv(out, counts, offsets, MPI_INT, result(), counts, offsets, MPI_INT, all, request());
    MPI_Ialltoallw(out, counts, bytes, types, result(), counts, bytes, types, all, request());
    MPI_Ireduce_scatter(out, result(), counts, MPI_INT, MPI_SUM, all, request());
    MPI_Ireduce_scatter_block(out, result(), 1, MPI_INT, MPI_SUM, all, request());
    MPI_Iscan(out, result(), 1, MPI_INT, MPI_SUM, all, request());
    stray_if("last-of-many");
    MPI_Iexscan(out, result(), 1, MPI_INT, MPI_SUM, all, request());
    for (int i = 0; i < CALLS; i++)
        MPI_Wait(&pending[rank == 0 ? i : CALLS - 1 - i], MPI_STATUS_IGNORE); /* WAITS: last-of-many */
    REQUIRE(in[0][0] == 2);
}

/* Rank 0 joins the barrier only after a message that rank 1 must send before it waits. */
static void around_a_message(MPI_Comm all)
{
    MPI_Request barrier;
    if (rank == 0)
        MPI_Recv(in[0], 1, MPI_INT, 1, TAG, all, MPI_STATUS_IGNORE); /* HERE: ibarrier */
    MPI_Ibarrier(all, &barrier);
    if (rank == 1 && !chosen("ibarrier"))
        MPI_Ssend(out, 1, MPI_INT, 0, TAG, all);
    MPI_Wait(&barrier, MPI_STATUS_IGNORE); /* WAITS: ibarrier */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    all_at_once(MPI_COMM_WORLD);
    around_a_message(MPI_COMM_WORLD);
    return MPI_Finalize();
}

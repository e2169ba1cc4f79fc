/* Two ranks make every blocking collective call. The roots are such that rank 1 always needs rank 0. */
#include "scenario.h"

static const int counts[2] = {1, 1}, offsets[2] = {0, 1}, bytes[2] = {0, sizeof(int)};
static int out[2] = {1, 1}, in[2];

static void one_to_all(MPI_Comm all)
{
    stray_if("bcast");
    MPI_Bcast(out, 2, MPI_INT, 0, all); /* WAITS: bcast */
    MPI_Scatter(out, 1, MPI_INT, in, 1, MPI_INT, 0, all);
    stray_if("scatterv");
    MPI_Scatterv(out, counts, offsets, MPI_INT, in, 1, MPI_INT, 0, all); /* WAITS: scatterv */
}

static void all_to_one(MPI_Comm all)
{
    stray_if("reduce");
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 1, all); /* WAITS: reduce */
    MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, 1, all);
    MPI_Gatherv(out, 1, MPI_INT, in, counts, offsets, MPI_INT, 1, all);
}

static void all_to_all(MPI_Comm all)
{
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    stray_if("barrier");
    MPI_Barrier(all); /* WAITS: barrier */
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, all);
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, all);
    REQUIRE(in[0] == 4);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, all);
    MPI_Allgatherv(out, 1, MPI_INT, in, counts, offsets, MPI_INT, all);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, all);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, all);
    stray_if("alltoallw");
    MPI_Alltoallw(out, counts, bytes, types, in, counts, bytes, types, all); /* WAITS: alltoallw */
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, all);
    MPI_Reduce_scatter_block(out, in, 1, MPI_INT, MPI_SUM, all);
}

static void prefix_sums(MPI_Comm all)
{
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, all);
    stray_if("scan");
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, all); /* WAITS: scan */
    REQUIRE(in[0] == rank + 1);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    one_to_all(MPI_COMM_WORLD);
    all_to_one(MPI_COMM_WORLD);
    all_to_all(MPI_COMM_WORLD);
    prefix_sums(MPI_COMM_WORLD);
    return MPI_Finalize();
}

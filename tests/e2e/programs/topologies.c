/* Three ranks in a line, as a Cartesian grid and as each kind of graph. */
#include "scenario.h"

static const int counts[2] = {1, 1}, offsets[2] = {0, 1};
static int out[2] = {1, 1}, in[2];
static MPI_Comm line;

static void shift(void)
{
    MPI_Status status;
    int left;
    int right;
    MPI_Cart_shift(line, 0, 1, &left, &right);
    MPI_Send(out, 1, MPI_INT, right, TAG, line);
    int source = rank == 1 && chosen("shift") ? right : left;
    MPI_Recv(in, 1, MPI_INT, source, TAG, line, &status); /* HERE: shift */
}

static void cartesian(void)
{
    const int sizes[2] = {3, 1};
    const int periodic[2] = {0, 0};
    const int kept[2] = {1, 0};
    MPI_Comm grid;
    stray_if("cart-create");
    MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, periodic, 0, &grid); /* WAITS: cart-create */
    MPI_Cart_sub(grid, kept, &line);
    shift();
    stray_if("cart-neighbours");
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line); /* WAITS: cart-neighbours */
    MPI_Neighbor_allgatherv(out, 1, MPI_INT, in, counts, offsets, MPI_INT, line);
    MPI_Comm_free(&line);
    MPI_Comm_free(&grid);
}

static void graph(void)
{
    const int ends[3] = {1, 3, 4};
    const int edges[4] = {1, 0, 2, 1};
    MPI_Graph_create(MPI_COMM_WORLD, 3, ends, edges, 0, &line);
    stray_if("graph-neighbours");
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line); /* WAITS: graph-neighbours */
    REQUIRE(in[0] == 1);
    MPI_Comm_free(&line);
}

/* Here data flows to the right only. */
static void distributed_graphs(void)
{
    int left = rank - 1;
    int right = rank + 1;
    int inputs = rank > 0;
    int outputs = right < ranks;
    MPI_Request request;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, inputs, &left, counts, outputs, &right, counts,
                                   MPI_INFO_NULL, 0, &line);
    stray_if("dist-neighbours");
    MPI_Ineighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* WAITS: dist-neighbours */
    MPI_Comm_free(&line);
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &outputs, &right, counts, MPI_INFO_NULL, 0, &line);
    MPI_Neighbor_alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, line);
    MPI_Comm_free(&line);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    cartesian();
    graph();
    distributed_graphs();
    return MPI_Finalize();
}

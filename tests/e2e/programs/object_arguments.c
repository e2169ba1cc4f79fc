/* The arguments with which datatypes, groups, communicators and topologies are made and used, on one rank. */
#include "faults.h"

static void make_datatypes(void)
{
    MPI_Datatype type;
    const int lengths[] = {0, UNLESS("block", 1, -1)};
    const int places[] = {0, 1};
    MPI_Type_indexed(2, lengths, places, MPI_INT, &type); /* HERE: block */
    MPI_Type_free(&type);
    const int sizes[] = {4, 4};
    const int subsizes[] = {2, 2};
    const int starts[] = {0, UNLESS("subarray", 2, 3)};
    MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT, &type); /* HERE: subarray */
    MPI_Type_free(&type);
    const int ways[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    const int chunks[] = {UNLESS("darray", 2, 1), 1};
    const int grid[] = {2, 2};
    const int order = MPI_ORDER_C;
    MPI_Type_create_darray(4, 1, 2, sizes, ways, chunks, grid, order, MPI_INT, &type); /* HERE: darray */
    MPI_Datatype predefined = MPI_INT;
    MPI_Type_free(UNLESS("predefined", &type, &predefined)); /* HERE: predefined */
}

static void pick_members(void)
{
    MPI_Group everyone;
    MPI_Group some;
    MPI_Comm_group(WORLD, &everyone);
    const int members[] = {UNLESS("member", 0, 1)};
    MPI_Group_excl(everyone, 1, members, &some); /* HERE: member */
    MPI_Group_free(&some);
    int ranges[][3] = {{0, UNLESS("range", 0, 1), 1}};
    MPI_Group_range_incl(everyone, 1, ranges, &some); /* HERE: range */
    MPI_Group_free(&some);
    MPI_Group_free(&everyone);
}

static void split(void)
{
    MPI_Comm part;
    int size;
    MPI_Comm_split(WORLD, UNLESS("colour", MPI_UNDEFINED, -1), 0, &part);          /* HERE: colour */
    MPI_Comm_size(UNLESS("left-out", WORLD, part), UNLESS("result", &size, NULL)); /* HERE: left-out result */
}

static void make_grid(void)
{
    MPI_Comm grid;
    int dims[] = {0, UNLESS("factors", 0, 2)};
    const int periods[] = {true, false};
    MPI_Dims_create(ranks, 2, dims); /* HERE: factors */
    dims[0] += chosen("grid");
    MPI_Cart_create(WORLD, 2, dims, periods, false, &grid); /* HERE: grid */
    int before;
    int after;
    MPI_Cart_shift(UNLESS("no-grid", grid, WORLD), 1, 1, &before, &after); /* HERE: no-grid */
    const int coordinates[] = {-1, UNLESS("coordinate", 0, -1)};
    MPI_Cart_rank(grid, coordinates, &before); /* HERE: coordinate */
    int gathered[4];
    MPI_Comm among = UNLESS("no-neighbours", grid, WORLD);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, gathered, 1, MPI_INT, among); /* HERE: no-neighbours */
    MPI_Comm_free(&grid);
}

static void make_graphs(void)
{
    MPI_Comm graph;
    const int index[] = {1};
    const int edges[] = {UNLESS("edge", 0, 1)};
    MPI_Graph_create(WORLD, 1, index, edges, false, &graph); /* HERE: edge */
    MPI_Comm_free(&graph);
    const int to[] = {UNLESS("to", 0, 1)};
    const MPI_Info none = MPI_INFO_NULL;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &rank, index, 1, to, index, none, false, &graph); /* HERE: to */
    MPI_Comm_free(&graph);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    make_datatypes();
    pick_members();
    split();
    make_grid();
    make_graphs();
    int *value;
    int is_set;
    MPI_Comm_get_attr(WORLD, UNLESS("key", MPI_TAG_UB, MPI_KEYVAL_INVALID), &value, &is_set); /* HERE: key */
    if (chosen("gives-up"))
        MPI_Comm_call_errhandler(WORLD, MPI_ERR_ARG); /* HERE: gives-up */
    return MPI_Finalize();
}

/* Making topologies, and asking about them. */
#include "probe/mpi/checks/arguments/rules.h"

static const char RANKS_OF_COMM[] = "the ranks of the communicator";

static __attribute__((cold)) bool reject_topology(struct call *call, const char *lacks, const char *makers)
{
    const struct handle *comm = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
    struct words fix =
        words_of("pass the new communicator that %s gives, not the one it was made from.", makers);
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT,
                                  .places = {{.note = NULL}, {comm->made_at, "made here"}},
                                  .fix = fix.text};
    return reject_as(call, violation, "%s for comm, which has no %s",
                     comm->name ? comm->name : "a communicator", lacks);
}

bool check_has_topology(struct call *call, const struct sides *sides)
{
    return !sides->comm || sides->comm->topology != MPI_UNDEFINED ||
           reject_topology(call, "topology and so no neighbours", "MPI_Cart_create or MPI_Dist_graph_create");
}

static bool check_member(struct call *call, const struct comm_facts *comm)
{
    return !call_has(call, ROLE_MEMBER) ||
           check_index(call, ROLE_MEMBER, WHOLE, call_int(call, ROLE_MEMBER), comm->size, RANKS_OF_COMM);
}

static bool check_coordinates(struct call *call, const struct comm_facts *comm)
{
    for (size_t axis = 0; comm->lengths && axis < (size_t)comm->dimensions; axis++) {
        int coordinate = call_int_at(call, ROLE_COORDINATES, axis);
        if (!comm->periods[axis] && (coordinate < 0 || coordinate >= comm->lengths[axis]))
            return reject(call,
                          "find neighbours with MPI_Cart_shift, which gives MPI_PROC_NULL past an edge.",
                          "coords[%zu] = %d, but that dimension runs from 0 to %d and is not periodic", axis,
                          coordinate, comm->lengths[axis] - 1);
    }
    return true;
}

bool check_grid_query(struct call *call, const struct sides *sides)
{
    const struct comm_facts *comm = sides->comm;
    if (!comm)
        return true;
    if (comm->topology != MPI_CART)
        return reject_topology(call, "Cartesian topology", "MPI_Cart_create");
    if (call_has(call, ROLE_DIRECTION))
        return check_index(call, ROLE_DIRECTION, WHOLE, call_int(call, ROLE_DIRECTION), comm->dimensions,
                           "the dimensions of the grid");
    if (call_has(call, ROLE_COORDINATES))
        return check_array(call, ROLE_COORDINATES, comm->dimensions) && check_coordinates(call, comm);
    return check_member(call, comm) && check_array(call, ROLE_KEPT_DIMENSIONS, comm->dimensions);
}

bool check_graph_query(struct call *call, const struct sides *sides)
{
    if (sides->comm && sides->comm->topology != MPI_GRAPH)
        return reject_topology(call, "graph topology", "MPI_Graph_create");
    return !sides->comm || check_member(call, sides->comm);
}

bool check_distributed_graph_query(struct call *call, const struct sides *sides)
{
    return !sides->comm || sides->comm->topology == MPI_DIST_GRAPH ||
           reject_topology(call, "distributed graph topology", "MPI_Dist_graph_create");
}

bool check_grid(struct call *call, const struct sides *sides)
{
    int dimensions = call_int(call, ROLE_DIMENSIONS);
    if (!check_intracomm(call, sides) || !check_array(call, ROLE_GRID_LENGTHS, dimensions) ||
        !check_array(call, ROLE_PERIODS, dimensions))
        return false;
    double places = 1;
    for (size_t axis = 0; axis < (size_t)dimensions; axis++) {
        int length = call_int_at(call, ROLE_GRID_LENGTHS, axis);
        if (length <= 0)
            return reject(call, "fill dims first, as MPI_Dims_create does.",
                          "dims[%zu] = %d, which must be positive", axis, length);
        places *= length;
    }
    return !sides->comm || places <= sides->comm->size ||
           reject(call, "run on that many ranks, or let MPI_Dims_create fit dims to the communicator's size.",
                  "dims for a grid of %.0f ranks, but the communicator has only %d", places,
                  sides->comm->size);
}

bool check_dims_create(struct call *call, const struct sides *sides)
{
    static const char FIX[] = "set each element of dims to 0 first, or to a length that divides nnodes.";
    (void)sides;
    int dimensions = call_int(call, ROLE_DIMENSIONS);
    int nodes = call_int(call, ROLE_NODES);
    if (!check_array(call, ROLE_GRID_LENGTHS, dimensions))
        return false;
    int left = nodes;
    for (size_t axis = 0; axis < (size_t)dimensions; axis++) {
        int length = call_int_at(call, ROLE_GRID_LENGTHS, axis);
        if (length < 0)
            return reject(call, FIX, "dims[%zu] = %d, which must not be negative", axis, length);
        if (length > 0 && left % length != 0)
            return reject(call, FIX, "dims[%zu] = %d, with which the fixed lengths do not divide nnodes = %d",
                          axis, length, nodes);
        left /= length > 0 ? length : 1;
    }
    return true;
}

/* Some libraries take MPI_PROC_NULL for a neighbour. */
static bool check_ranks(struct call *call, unsigned role, int64_t count, int limit, const char *things)
{
    if (!check_array(call, role, count))
        return false;
    for (size_t i = 0; i < (size_t)count; i++) {
        int rank = call_int_at(call, role, i);
        if (rank != MPI_PROC_NULL && !check_index(call, role, i, rank, limit, things))
            return false;
    }
    return true;
}

bool check_graph(struct call *call, const struct sides *sides)
{
    int nodes = call_int(call, ROLE_NODES);
    if (!check_intracomm(call, sides) || !check_array(call, ROLE_EDGE_INDEX, nodes))
        return false;
    if (sides->comm && nodes > sides->comm->size)
        return reject(call, "run on that many ranks, or make a smaller graph.",
                      "nnodes = %d, but the communicator has only %d ranks", nodes, sides->comm->size);
    int edges = 0;
    for (size_t node = 0; node < (size_t)nodes; node++) {
        int end = call_int_at(call, ROLE_EDGE_INDEX, node);
        if (end < edges)
            return reject(call,
                          "put the running total of the neighbours into index, not each node's own number.",
                          "index[%zu] = %d, which must be at least %d", node, end, edges);
        edges = end;
    }
    return check_ranks(call, ROLE_EDGES, edges, nodes, "the nodes of the graph");
}

static bool check_edge_ends(struct call *call, const struct sides *sides, int64_t destinations)
{
    if (!sides->comm)
        return true;
    int size = sides->comm->size;
    return check_intracomm(call, sides) &&
           check_ranks(call, ROLE_SOURCES, call_int(call, ROLE_SOURCE_COUNT), size, RANKS_OF_COMM) &&
           check_ranks(call, ROLE_DESTINATIONS, destinations, size, RANKS_OF_COMM);
}

bool check_adjacent_graph(struct call *call, const struct sides *sides)
{
    return check_edge_ends(call, sides, call_int(call, ROLE_DESTINATION_COUNT));
}

bool check_distributed_graph(struct call *call, const struct sides *sides)
{
    int sources = call_int(call, ROLE_SOURCE_COUNT);
    if (!check_array(call, ROLE_DEGREES, sources))
        return false;
    int64_t edges = 0;
    for (size_t i = 0; i < (size_t)sources; i++) {
        int degree = call_int_at(call, ROLE_DEGREES, i);
        if (!check_not_negative(call, ROLE_DEGREES, i, degree))
            return false;
        edges += degree;
    }
    return check_edge_ends(call, sides, edges);
}

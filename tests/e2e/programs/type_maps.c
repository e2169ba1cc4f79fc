/* Makes random datatypes with every constructor, and learns from MPI_Pack which cells each one covers. Then
 * it sends each cell while it receives that datatype, which is an overlap for exactly the covered ones. */
#include "scenario.h"

enum {
    ROUNDS = 12,
    MOST = 3, /* blocks, dimensions or items */
    MAX_CELLS = 1500
};

enum constructor {
    CONTIGUOUS,
    VECTOR,
    BYTE_VECTOR,
    INDEXED,
    BYTE_INDEXED,
    INDEXED_BLOCK,
    BYTE_INDEXED_BLOCK,
    STRUCT,
    SUBARRAY,
    DISTRIBUTED,
    RESIZED,
    DUPLICATE,
    CONSTRUCTORS
};

static int below(int limit)
{
    static unsigned seed = 1;
    return rand_r(&seed) % limit;
}

static MPI_Datatype make_subarray(MPI_Datatype old, int dimensions, int order)
{
    int sizes[MOST];
    int subsizes[MOST];
    int starts[MOST];
    for (int axis = 0; axis < dimensions; axis++) {
        starts[axis] = below(MOST);
        subsizes[axis] = 1 + below(2);
        sizes[axis] = starts[axis] + subsizes[axis] + below(2);
    }
    MPI_Datatype type;
    MPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, old, &type);
    return type;
}

static MPI_Datatype make_distributed(MPI_Datatype old, int dimensions, int order)
{
    static const int WAYS[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    int sizes[MOST];
    int ways[MOST];
    int chunks[MOST];
    int grid[MOST];
    int size = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        ways[axis] = WAYS[below(MOST)];
        grid[axis] = ways[axis] == MPI_DISTRIBUTE_NONE ? 1 : 1 + below(MOST);
        sizes[axis] = 2 * MOST + below(MOST);
        int least = ways[axis] == MPI_DISTRIBUTE_BLOCK ? (sizes[axis] + grid[axis] - 1) / grid[axis] : 1;
        chunks[axis] = below(2) ? MPI_DISTRIBUTE_DFLT_DARG : least + below(2);
        size *= grid[axis];
    }
    MPI_Datatype type;
    MPI_Type_create_darray(size, below(size), dimensions, sizes, ways, chunks, grid, order, old, &type);
    return type;
}

/* Its blocks descend, or ascend, and never meet. */
static MPI_Datatype make(enum constructor constructor, MPI_Datatype old)
{
    MPI_Aint low;
    MPI_Aint extent;
    MPI_Type_get_extent(old, &low, &extent);
    int count = 1 + below(MOST);
    int length = 1 + below(2);
    int stride = (below(2) ? 1 : -1) * (2 + below(2));
    int order = below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    const int lengths[MOST] = {length, below(2), 2};
    const int places[MOST] = {stride, 0, 2 * stride};
    const MPI_Aint bytes[MOST] = {stride * extent, 0, extent * 2 * stride};
    const MPI_Datatype types[MOST] = {old, old, old};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (constructor == CONTIGUOUS)
        MPI_Type_contiguous(count, old, &type);
    else if (constructor == VECTOR)
        MPI_Type_vector(count, length, stride, old, &type);
    else if (constructor == BYTE_VECTOR)
        MPI_Type_create_hvector(count, length, stride * extent, old, &type);
    else if (constructor == INDEXED)
        MPI_Type_indexed(count, lengths, places, old, &type);
    else if (constructor == BYTE_INDEXED)
        MPI_Type_create_hindexed(count, lengths, bytes, old, &type);
    else if (constructor == INDEXED_BLOCK)
        MPI_Type_create_indexed_block(count, length, places, old, &type);
    else if (constructor == BYTE_INDEXED_BLOCK)
        MPI_Type_create_hindexed_block(count, length, bytes, old, &type);
    else if (constructor == STRUCT)
        MPI_Type_create_struct(count, lengths, bytes, types, &type);
    else if (constructor == SUBARRAY)
        type = make_subarray(old, count, order);
    else if (constructor == DISTRIBUTED)
        type = make_distributed(old, count, order);
    else if (constructor == RESIZED)
        MPI_Type_create_resized(old, low - (MPI_Aint)sizeof(int), extent + 2 * (MPI_Aint)sizeof(int), &type);
    else
        MPI_Type_dup(old, &type);
    return type;
}

/* Other requests take and give the data, since MPICH aborts if it has to copy a cell onto itself. */
static void try_cell(const int *cell, bool is_covered, int *origin, MPI_Datatype type)
{
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Request requests[2];
    MPI_Status status;
    int taken;
    MPI_Irecv(&taken, 1, MPI_INT, 0, 0, self, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, 0, 1, self, &requests[1]);
    if (is_covered) // NOLINT(bugprone-branch-clone): their lines tell them apart
        MPI_Sendrecv(cell, 1, MPI_INT, 0, 0, origin, 2, type, 0, 1, self, &status); /* HERE: covered */
    else
        MPI_Sendrecv(cell, 1, MPI_INT, 0, 0, origin, 2, type, 0, 1, self, &status);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Returns how many cells two items of the datatype cover. */
static int try_each_cell(MPI_Datatype type, int first, int end)
{
    static int cells[2 * MAX_CELLS];
    static int packed[2 * MAX_CELLS];
    bool is_covered[2 * MAX_CELLS] = {false};
    int *origin = cells + MAX_CELLS;
    for (int i = 0; i < 2 * MAX_CELLS; i++)
        cells[i] = i;
    int size = 0;
    MPI_Pack(origin, 2, type, packed, sizeof packed, &size, MPI_COMM_SELF);
    int covered = size / (int)sizeof(int);
    for (int i = 0; i < covered; i++)
        is_covered[packed[i]] = true;
    for (int *cell = origin + first; cell < origin + end; cell++)
        try_cell(cell, is_covered[cell - cells], origin, type);
    return covered;
}

static int try_if_small(MPI_Datatype type)
{
    MPI_Aint low;
    MPI_Aint extent;
    MPI_Aint span;
    int size;
    MPI_Type_get_extent(type, &low, &extent);
    MPI_Type_get_true_extent(type, &low, &span);
    MPI_Type_size(type, &size);
    MPI_Aint first = low / (MPI_Aint)sizeof(int) - 1;
    MPI_Aint end = (low + span + extent) / (MPI_Aint)sizeof(int) + 1;
    return size > 0 && first >= -MAX_CELLS && end <= MAX_CELLS ? try_each_cell(type, (int)first, (int)end)
                                                               : 0;
}

int main(int argc, char **argv)
{
    start(argc, argv);
    int total = 0;
    for (enum constructor outer = 0; outer < CONSTRUCTORS; outer++) {
        int covered = 0;
        for (int round = 0; round < ROUNDS; round++) {
            /* Every other one is made of plain elements. */
            MPI_Datatype inner = make(round % 2 ? DUPLICATE : below(SUBARRAY + 1), MPI_INT);
            MPI_Datatype type = make(outer, inner);
            MPI_Type_free(&inner);
            MPI_Type_commit(&type);
            covered += try_if_small(type);
            MPI_Type_free(&type);
        }
        REQUIRE(covered > 0);
        total += covered;
    }
    printf("%d\n", total);
    return MPI_Finalize();
}

/* The arguments of sends and receives. Each rank talks to itself, or to nobody. */
#include "faults.h"

enum {
    SIDE = 4
};

static int sent[SIDE];
static int grid[SIDE][SIDE];

static void pass(int count, int dest, int tag, MPI_Comm comm)
{
    MPI_Request request;
    MPI_Request *where = UNLESS("request", &request, NULL);
    int source = UNLESS("source", MPI_ANY_SOURCE, ranks);
    MPI_Irecv(grid, SIDE, MPI_INT, source, MPI_ANY_TAG, WORLD, where); /* HERE: source request */
    const int *data = UNLESS("buffer", sent, NULL);
    MPI_Send(data, count, MPI_INT, dest, tag, comm); /* HERE: count dest any-dest any-tag null-comm buffer */
    MPI_Status status;
    MPI_Wait(&request, &status);
    MPI_Get_count(UNLESS("status", &status, MPI_STATUS_IGNORE), MPI_INT, &count); /* HERE: status */
    count = UNLESS("no-count", count, MPI_UNDEFINED);
    MPI_Send(sent, count, MPI_INT, MPI_PROC_NULL, TAG, WORLD); /* HERE: no-count */
}

static void use_the_largest_tag(void)
{
    int *bound;
    int is_set;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &is_set);
    /* Where the bound is INT_MAX, one more wraps round. */
    int tag = (int)((unsigned)*bound + chosen("large-tag"));
    MPI_Send(sent, 1, MPI_INT, MPI_PROC_NULL, tag, WORLD); /* HERE: large-tag */
}

static void pass_nothing(void)
{
    MPI_Sendrecv(NULL, 0, MPI_INT, rank, TAG, NULL, 0, MPI_INT, rank, TAG, WORLD, MPI_STATUS_IGNORE);
}

static void pass_from_bottom(void)
{
    MPI_Datatype absolute;
    MPI_Aint address;
    MPI_Get_address(sent, &address);
    MPI_Type_create_hindexed_block(1, SIDE, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Sendrecv(MPI_BOTTOM, 1, absolute, rank, TAG, grid, SIDE, MPI_INT, rank, TAG, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Type_free(&absolute);
}

static void swap(const int *from, int *to, MPI_Datatype type)
{
    MPI_Status status;
    MPI_Sendrecv(from, 1, type, rank, 0, to, 1, type, rank, 0, WORLD, &status); /* HERE: raw freed crossing */
}

/* The loop has made the same call before, and the last turn must be checked all the same. */
static void swap_columns(void)
{
    MPI_Datatype column;
    MPI_Type_vector(SIDE - 1, 1, SIDE, MPI_INT, &column); /* HERE: raw freed */
    if (!chosen("raw"))
        MPI_Type_commit(&column);
    MPI_Datatype copy = column;
    for (int turn = 1; turn <= SIDE; turn++) {
        if (turn == SIDE && chosen("freed"))
            MPI_Type_free(&column); /* HERE: freed */
        swap(&grid[0][0], turn == SIDE && chosen("crossing") ? &grid[1][0] : &grid[0][1], copy);
    }
    MPI_Type_free(&column);
}

/* Entries may overlap in what is sent. */
static void pass_overlapping_entries(void)
{
    MPI_Datatype overlapping;
    MPI_Status status;
    MPI_Type_vector(2, 2, 1, MPI_INT, &overlapping); /* HERE: twice */
    MPI_Type_commit(&overlapping);
    MPI_Datatype type = UNLESS("twice", MPI_INT, overlapping);
    int count = UNLESS("twice", SIDE, 1);
    MPI_Sendrecv(sent, 1, overlapping, rank, 0, grid, count, type, rank, 0, WORLD, &status); /* HERE: twice */
    MPI_Type_free(&overlapping);
}

static void pack(void)
{
    char packed[sizeof sent];
    int position = UNLESS("pack", 0, 1);
    MPI_Pack(sent, SIDE, MPI_INT, packed, sizeof packed, &position, WORLD); /* HERE: pack */
    position = 0;
    MPI_Unpack(packed, sizeof packed, &position, grid, SIDE, MPI_INT, WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    int dest = UNLESS("any-dest", UNLESS("dest", rank, ranks), MPI_ANY_SOURCE);
    pass(UNLESS("count", SIDE, -1), dest, UNLESS("any-tag", TAG, MPI_ANY_TAG),
         UNLESS("null-comm", WORLD, MPI_COMM_NULL));
    use_the_largest_tag();
    pass_nothing();
    pass_from_bottom();
    swap_columns();
    pass_overlapping_entries();
    pack();
    return MPI_Finalize();
}

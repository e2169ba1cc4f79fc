/* Calls that use memory outside their buffers, or that is freed meanwhile, beside legal look-alikes. */
#include <stdint.h>

#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-*): the faults are deliberate

enum {
    RANKS = 2,
    ROW = 4,
    GROWN = 100000
};

static const int COUNTS[RANKS] = {ROW, ROW};
static double mine[ROW];
static double got[RANKS * ROW];
static int other;

/* The faulty calls only read, so that the program survives them. */
static void scatter_by_displacements(void)
{
    static double table[RANKS * ROW];
    double *block = calloc((size_t)RANKS * ROW, sizeof *block);
    int places[RANKS] = {0, chosen("heap-bytes") ? sizeof mine : ROW};
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Scatterv(block, COUNTS, places, MPI_DOUBLE, got, ROW, MPI_DOUBLE, 0, world); /* HERE: heap-bytes */
    places[1] = chosen("static-bytes") ? sizeof mine : ROW;
    MPI_Scatterv(table, COUNTS, places, MPI_DOUBLE, got, ROW, MPI_DOUBLE, 0, world); /* HERE: static-bytes */
    free(block);
}

static void use_separate_objects(void)
{
    double *rows[RANKS] = {calloc(ROW, sizeof(double)), calloc(ROW, sizeof(double))};
    int places[RANKS] = {0, (int)(rows[1] - rows[0])};
    MPI_Allgatherv(mine, ROW, MPI_DOUBLE, rows[0], COUNTS, places, MPI_DOUBLE, MPI_COMM_WORLD);
    free(rows[0]);
    free(rows[1]);

    static double left[ROW];
    static double right[ROW];
    MPI_Aint addresses[RANKS];
    MPI_Get_address(left, &addresses[(uintptr_t)left > (uintptr_t)right]);
    MPI_Get_address(right, &addresses[(uintptr_t)left < (uintptr_t)right]);
    const MPI_Aint offsets[RANKS] = {0, sizeof mine};
    const MPI_Datatype types[RANKS] = {MPI_DOUBLE, MPI_DOUBLE};
    int is_periodic = 1;
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &is_periodic, 0, &ring);
    MPI_Neighbor_alltoallw(MPI_BOTTOM, COUNTS, addresses, types, got, COUNTS, offsets, types, ring);
    MPI_Comm_free(&ring);
}

static void send_last_cell(void)
{
    double *cells = calloc(ROW, sizeof *cells);
    int last = chosen("at-end") ? ROW : ROW - 1;
    MPI_Bcast(rank == 0 ? &cells[last] : got, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* HERE: at-end */
    MPI_Send(&cells[ROW], 1, MPI_DOUBLE, MPI_PROC_NULL, TAG, MPI_COMM_WORLD);
    MPI_Bcast(&cells[ROW], 0, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    free(cells);
}

static void free_while_pending(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request request;
    double *cells = calloc(ROW, sizeof *cells);
    MPI_Irecv(&cells[2], 1, MPI_DOUBLE, other, TAG, world, &request); /* HERE: moved */
    /* Only a block that grows is moved. */
    cells = realloc(cells, (chosen("moved") ? GROWN : ROW) * sizeof *cells); /* HERE: moved */
    MPI_Send(mine, 1, MPI_DOUBLE, other, TAG, world);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Isend(cells, 1, MPI_DOUBLE, other, TAG, world, &request); /* HERE: freed */
    if (chosen("freed")) {
        free(cells); /* HERE: freed */
        cells = calloc(ROW, sizeof *cells);
    }
    MPI_Recv(got, 1, MPI_DOUBLE, other, TAG, world, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Irecv(cells, 1, MPI_DOUBLE, other, UNUSED_TAG, world, &request);
    MPI_Cancel(&request);
    free(cells);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void wait_with_arrays(void)
{
    MPI_Request *requests = malloc((chosen("requests") ? 1 : 2) * sizeof(MPI_Request));
    MPI_Status *statuses = malloc(2 * sizeof *statuses - (chosen("statuses") ? 1 : 0));
    MPI_Irecv(got, 1, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(mine, 1, MPI_DOUBLE, other, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses); /* HERE: requests statuses */
    MPI_Status both[2];
    MPI_Status single;
    MPI_Waitall(2, requests, chosen("one-status") ? &single : both); /* HERE: one-status */
    free(requests);
    free(statuses);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    other = 1 - rank;
    scatter_by_displacements();
    use_separate_objects();
    send_last_cell();
    free_while_pending();
    wait_with_arrays();
    MPI_Finalize();
    return 0;
}
// NOLINTEND(clang-analyzer-*)

/* Jacobi's method on a ring of strips, a run of them on each rank. The halos travel while the inner strips
 * are swept, and no row is copied within a rank.
 * usage: jacobi_mpi STRIPS STEPS, with at least two strips for each rank */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "../kernels/kernels.h"

enum direction {
    UPWARDS,
    DOWNWARDS,
    DIRECTIONS
};

struct share {
    int count;
    double *strips;
    int upper_rank;
    int lower_rank;
    double *halo_above;
    double *halo_below;
};

static double *strip(const struct share *share, int index)
{
    return share->strips + (ptrdiff_t)index * STRIP_CELLS;
}

static void sweep(const struct share *share, int index, int step)
{
    const double *above = index == 0 ? share->halo_above : jacobi_bottom(strip(share, index - 1), step);
    const double *below =
        index == share->count - 1 ? share->halo_below : jacobi_top(strip(share, index + 1), step);
    jacobi_sweep(strip(share, index), step, above, below);
}

static void take_step(const struct share *share, int step)
{
    int last = share->count - 1;
    MPI_Request receives[DIRECTIONS];
    MPI_Request sends[DIRECTIONS];
    MPI_Status statuses[DIRECTIONS];
    MPI_Irecv(share->halo_below, ROW_CELLS, MPI_DOUBLE, share->lower_rank, UPWARDS, MPI_COMM_WORLD,
              &receives[UPWARDS]);
    MPI_Irecv(share->halo_above, ROW_CELLS, MPI_DOUBLE, share->upper_rank, DOWNWARDS, MPI_COMM_WORLD,
              &receives[DOWNWARDS]);
    MPI_Isend(jacobi_top(strip(share, 0), step), ROW_CELLS, MPI_DOUBLE, share->upper_rank, UPWARDS,
              MPI_COMM_WORLD, &sends[UPWARDS]);
    MPI_Isend(jacobi_bottom(strip(share, last), step), ROW_CELLS, MPI_DOUBLE, share->lower_rank, DOWNWARDS,
              MPI_COMM_WORLD, &sends[DOWNWARDS]);
    for (int index = 1; index < last; index++)
        sweep(share, index, step);
    MPI_Waitall(DIRECTIONS, receives, statuses);
    sweep(share, 0, step);
    sweep(share, last, step);
    MPI_Waitall(DIRECTIONS, sends, statuses);
}

int main(int argc, char **argv)
{
    int strips = size_argument(argc, argv, 1);
    int steps = size_argument(argc, argv, 2);
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (strips % ranks != 0 || strips / ranks < 2) {
        fprintf(stderr, "each rank needs the same number of strips, and at least two\n");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    struct share share = {
        .count = strips / ranks,
        .strips = allocate_cells((size_t)(strips / ranks) * STRIP_CELLS),
        .upper_rank = (rank + ranks - 1) % ranks,
        .lower_rank = (rank + 1) % ranks,
        .halo_above = allocate_cells(ROW_CELLS),
        .halo_below = allocate_cells(ROW_CELLS),
    };
    int first = rank * share.count;
    for (int index = 0; index < share.count; index++)
        jacobi_fill(strip(&share, index), first + index);

    MPI_Barrier(MPI_COMM_WORLD);
    double started = seconds_now();
    for (int step = 0; step < steps; step++)
        take_step(&share, step);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = seconds_now() - started;

    int own = 0;
    int sum = 0;
    for (int index = 0; index < share.count; index++)
        own += checksum(jacobi_top(strip(&share, index), steps), PLANE_CELLS, first + index);
    MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        print_result(sum, seconds);
    MPI_Finalize();
    return 0;
}

/* A right-looking Cholesky factorisation with columns of tiles dealt to the ranks in turn. It looks ahead:
 * the next column is factored and sent before the rest is updated, so that no rank waits for it.
 * usage: cholesky_mpi TILES */
#include <mpi.h>
#include <stdlib.h>

#include "../kernels/kernels.h"

struct matrix {
    int tiles;
    int rank;
    int ranks;
    double **columns; /* each from its diagonal down; those of other ranks share one buffer */
    MPI_Request *sends;
    int send_count;
};

static int is_mine(const struct matrix *matrix, int column)
{
    return column < matrix->tiles && column % matrix->ranks == matrix->rank;
}

static int cells_in(const struct matrix *matrix, int column)
{
    return (matrix->tiles - column) * TILE_CELLS;
}

static double *tile(const struct matrix *matrix, int down, int across)
{
    return matrix->columns[across] + (ptrdiff_t)(down - across) * TILE_CELLS;
}

static void fill(struct matrix *matrix, double *buffer)
{
    for (int column = 0; column < matrix->tiles; column++)
        matrix->columns[column] = is_mine(matrix, column) ? allocate_cells(cells_in(matrix, column)) : buffer;
    for (int column = matrix->rank; column < matrix->tiles; column += matrix->ranks)
        for (int row = column; row < matrix->tiles; row++)
            cholesky_fill(tile(matrix, row, column), row, column);
}

static void factor_and_send(struct matrix *matrix, int column)
{
    cholesky_factor(tile(matrix, column, column));
    for (int row = column + 1; row < matrix->tiles; row++)
        cholesky_solve(tile(matrix, row, column), tile(matrix, column, column));
    for (int peer = 0; peer < matrix->ranks; peer++)
        if (peer != matrix->rank)
            MPI_Isend(matrix->columns[column], cells_in(matrix, column), MPI_DOUBLE, peer, column,
                      MPI_COMM_WORLD, &matrix->sends[matrix->send_count++]);
}

static void update(const struct matrix *matrix, int column, int step)
{
    for (int row = column; row < matrix->tiles; row++)
        cholesky_update(tile(matrix, row, column), tile(matrix, row, step), tile(matrix, column, step));
}

static void factorise(struct matrix *matrix)
{
    if (is_mine(matrix, 0))
        factor_and_send(matrix, 0);
    for (int step = 0; step < matrix->tiles; step++) {
        if (!is_mine(matrix, step))
            MPI_Recv(matrix->columns[step], cells_in(matrix, step), MPI_DOUBLE, step % matrix->ranks, step,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int column = step + 1; column < matrix->tiles; column++) {
            if (!is_mine(matrix, column))
                continue;
            update(matrix, column, step);
            if (column == step + 1)
                factor_and_send(matrix, column);
        }
    }
    for (int send = 0; send < matrix->send_count; send++)
        MPI_Wait(&matrix->sends[send], MPI_STATUS_IGNORE);
}

static int own_checksum(const struct matrix *matrix)
{
    int sum = 0;
    for (int column = matrix->rank; column < matrix->tiles; column += matrix->ranks)
        for (int row = column; row < matrix->tiles; row++)
            sum += checksum(tile(matrix, row, column), TILE_CELLS, row * matrix->tiles + column);
    return sum;
}

int main(int argc, char **argv)
{
    struct matrix matrix = {.tiles = size_argument(argc, argv, 1)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &matrix.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &matrix.ranks);
    matrix.columns = calloc(matrix.tiles, sizeof *matrix.columns);
    matrix.sends = calloc((size_t)matrix.tiles * matrix.ranks, sizeof(MPI_Request));
    if (!matrix.columns || !matrix.sends)
        abort();
    fill(&matrix, allocate_cells(cells_in(&matrix, 0)));

    MPI_Barrier(MPI_COMM_WORLD);
    double started = seconds_now();
    factorise(&matrix);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = seconds_now() - started;

    int own = own_checksum(&matrix);
    int sum = 0;
    MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (matrix.rank == 0)
        print_result(sum, seconds);
    free(matrix.sends);
    free(matrix.columns);
    MPI_Finalize();
    return 0;
}

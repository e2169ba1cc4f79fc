#include "kernels.h"

#include <math.h>
#include <stdlib.h>

/* A patch of a tile is small enough to stay in vector registers. */
enum {
    PATCH_ROWS = 32,
    PATCH_COLUMNS = 4
};

static ptrdiff_t at(ptrdiff_t down, ptrdiff_t across)
{
    return across * TILE_SIDE + down;
}

/* The Hilbert-like part is positive definite by itself, and the added identity keeps it well conditioned. */
void cholesky_fill(double *tile, int tile_row, int tile_column)
{
    for (int column = 0; column < TILE_SIDE; column++)
        for (int row = 0; row < TILE_SIDE; row++) {
            int distance = abs((tile_row - tile_column) * TILE_SIDE + row - column);
            tile[at(row, column)] = 1.0 / (1 + distance) + (distance == 0);
        }
}

/* Subtracts from a patch the product of the first `depth` columns of `left` and of `right`, transposed. */
static void update_patch(double *patch, const double *left, const double *right, int depth)
{
    double sums[PATCH_COLUMNS][PATCH_ROWS] = {0};
    for (int term = 0; term < depth; term++)
        for (int column = 0; column < PATCH_COLUMNS; column++)
            for (int row = 0; row < PATCH_ROWS; row++)
                sums[column][row] += left[at(row, term)] * right[at(column, term)];
    for (int column = 0; column < PATCH_COLUMNS; column++)
        for (int row = 0; row < PATCH_ROWS; row++)
            patch[at(row, column)] -= sums[column][row];
}

void cholesky_update(double *tile, const double *left, const double *right)
{
    for (int row = 0; row < TILE_SIDE; row += PATCH_ROWS)
        for (int column = 0; column < TILE_SIDE; column += PATCH_COLUMNS)
            update_patch(tile + at(row, column), left + row, right + column, TILE_SIDE);
}

static void subtract_multiple(double *restrict target, const double *restrict source, double factor)
{
    for (int row = 0; row < TILE_SIDE; row++)
        target[row] -= source[row] * factor;
}

static void divide(double *column, double divisor)
{
    for (int row = 0; row < TILE_SIDE; row++)
        column[row] /= divisor;
}

/* Leaves zeros above the diagonal. */
void cholesky_factor(double *diagonal)
{
    for (int column = 0; column < TILE_SIDE; column++) {
        double *target = diagonal + at(0, column);
        for (int earlier = 0; earlier < column; earlier++)
            subtract_multiple(target, diagonal + at(0, earlier), diagonal[at(column, earlier)]);
        divide(target, sqrt(target[column]));
        for (int row = 0; row < column; row++)
            target[row] = 0;
    }
}

void cholesky_solve(double *tile, const double *diagonal)
{
    for (int first = 0; first < TILE_SIDE; first += PATCH_COLUMNS) {
        for (int row = 0; row < TILE_SIDE; row += PATCH_ROWS)
            update_patch(tile + at(row, first), tile + row, diagonal + first, first);
        for (int column = first; column < first + PATCH_COLUMNS; column++) {
            double *target = tile + at(0, column);
            for (int earlier = first; earlier < column; earlier++)
                subtract_multiple(target, tile + at(0, earlier), diagonal[at(column, earlier)]);
            divide(target, diagonal[at(column, column)]);
        }
    }
}

#include "kernels.h"

#include <string.h>

enum {
    NEIGHBOURS = 4,
    PATTERN_LENGTH = 101
};

static ptrdiff_t row_offset(int steps, ptrdiff_t row)
{
    return (ptrdiff_t)(steps % 2) * PLANE_CELLS + row * ROW_CELLS;
}

/* No cell comes near zero, where arithmetic is slow. */
void jacobi_fill(double *strip, int index)
{
    for (int cell = 0; cell < STRIP_CELLS; cell++)
        strip[cell] = 1 + index + cell % PLANE_CELLS % PATTERN_LENGTH;
}

const double *jacobi_top(const double *strip, int steps)
{
    return strip + row_offset(steps, 0);
}

const double *jacobi_bottom(const double *strip, int steps)
{
    return strip + row_offset(steps, STRIP_ROWS - 1);
}

static void sweep_row(double *restrict next, const double *above, const double *row, const double *below)
{
    for (int cell = 1; cell < ROW_CELLS - 1; cell++)
        next[cell] = (above[cell] + below[cell] + row[cell - 1] + row[cell + 1]) / NEIGHBOURS;
}

void jacobi_sweep(double *strip, int steps, const double *above, const double *below)
{
    for (int row = 0; row < STRIP_ROWS; row++) {
        const double *current = strip + row_offset(steps, row);
        sweep_row(strip + row_offset(steps + 1, row), row == 0 ? above : current - ROW_CELLS, current,
                  row == STRIP_ROWS - 1 ? below : current + ROW_CELLS);
    }
}

void jacobi_copy_edges(const double *strip, int steps, double *top, double *bottom)
{
    memcpy(top, jacobi_top(strip, steps), ROW_CELLS * sizeof *top);
    memcpy(bottom, jacobi_bottom(strip, steps), ROW_CELLS * sizeof *bottom);
}

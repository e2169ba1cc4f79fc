/* The arithmetic of the Cholesky and Jacobi benchmarks. It is built once, as a shared library, so the LuNA,
 * MPI and StarPU programs run the same machine code and must agree to the last bit. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Cholesky: the lower triangle of a matrix, in square tiles that are stored by columns. */

enum {
    TILE_SIDE = 192,
    TILE_CELLS = TILE_SIDE * TILE_SIDE
};

void cholesky_fill(double *tile, int tile_row, int tile_column);
void cholesky_factor(double *diagonal);
void cholesky_solve(double *tile, const double *diagonal);
/* Subtracts `left` times the transpose of `right`. */
void cholesky_update(double *tile, const double *left, const double *right);

/* Jacobi: a ring of strips with fixed left and right borders. A strip holds two planes, which take turns. */

enum {
    STRIP_ROWS = 256,
    ROW_CELLS = 2048,
    PLANE_CELLS = STRIP_ROWS * ROW_CELLS,
    STRIP_CELLS = 2 * PLANE_CELLS
};

void jacobi_fill(double *strip, int index);
/* The first and the last row after so many steps. The first row begins the plane. */
const double *jacobi_top(const double *strip, int steps);
const double *jacobi_bottom(const double *strip, int steps);
/* Takes the step that follows `steps` earlier ones, between two rows of its neighbours. */
void jacobi_sweep(double *strip, int steps, const double *above, const double *below);
void jacobi_copy_edges(const double *strip, int steps, double *top, double *bottom);

/* Both */

/* Aligned to a cache line. Ends the process if there is no memory. */
double *allocate_cells(size_t count);
/* Of the bits of one piece of the result. The sum over all pieces fits an int. */
int checksum(const double *cells, size_t count, int piece);
/* The same clock in all processes of a machine. */
double seconds_now(void);
void print_result(int sum, double seconds);
/* Ends the process unless the program's argument at `position` is a positive number. */
int size_argument(int argc, char **argv, int position);

#ifdef __cplusplus
}
#endif

#endif

/* A right-looking Cholesky factorisation in StarPU, with columns of tiles dealt to the ranks in turn. Tasks
 * on earlier columns have higher priorities, which makes it look ahead.
 * usage: cholesky_starpu TILES */
#include <stdlib.h>

#include "../kernels/kernels.h"
#include "starpu_job.h"

static void factor(void **buffers, void *values)
{
    (void)values;
    cholesky_factor(task_cells(buffers, 0));
}

static void solve(void **buffers, void *values)
{
    (void)values;
    cholesky_solve(task_cells(buffers, 0), task_cells(buffers, 1));
}

static void update(void **buffers, void *values)
{
    (void)values;
    cholesky_update(task_cells(buffers, 0), task_cells(buffers, 1), task_cells(buffers, 2));
}

static struct starpu_perfmodel factor_model = {.type = STARPU_HISTORY_BASED, .symbol = "factor"};
static struct starpu_perfmodel solve_model = {.type = STARPU_HISTORY_BASED, .symbol = "solve"};
static struct starpu_perfmodel update_model = {.type = STARPU_HISTORY_BASED, .symbol = "update"};

static struct starpu_codelet factor_codelet = {
    .cpu_funcs = {factor}, .nbuffers = 1, .modes = {STARPU_RW}, .model = &factor_model};
static struct starpu_codelet solve_codelet = {
    .cpu_funcs = {solve}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}, .model = &solve_model};
static struct starpu_codelet update_codelet = {
    .cpu_funcs = {update}, .nbuffers = 3, .modes = {STARPU_RW, STARPU_R, STARPU_R}, .model = &update_model};

/* Schedulers differ in their ranges, and StarPU clamps to them. */
static int priority_of(int column)
{
    return -column;
}

static void factorise(const struct job *job, int tiles, struct piece matrix[tiles][tiles])
{
    for (int step = 0; step < tiles; step++) {
        starpu_data_handle_t diagonal = matrix[step][step].handle;
        JOB_INSERT(job, &factor_codelet, STARPU_PRIORITY, priority_of(step), STARPU_RW, diagonal);
        for (int row = step + 1; row < tiles; row++)
            JOB_INSERT(job, &solve_codelet, STARPU_PRIORITY, priority_of(step), STARPU_RW,
                       matrix[row][step].handle, STARPU_R, diagonal);
        for (int column = step + 1; column < tiles; column++)
            for (int row = column; row < tiles; row++)
                JOB_INSERT(job, &update_codelet, STARPU_PRIORITY, priority_of(column), STARPU_RW,
                           matrix[row][column].handle, STARPU_R, matrix[row][step].handle, STARPU_R,
                           matrix[column][step].handle);
        for (int row = step; row < tiles; row++)
            job_drop_copies(job, matrix[row][step]);
    }
}

int main(int argc, char **argv)
{
    int tiles = size_argument(argc, argv, 1);
    struct job job = job_start();
    struct piece(*matrix)[tiles] = calloc(tiles, sizeof *matrix);
    if (!matrix)
        abort();
    for (int column = 0; column < tiles; column++)
        for (int row = column; row < tiles; row++) {
            matrix[row][column] = job_register(&job, TILE_CELLS, column % job.ranks);
            if (matrix[row][column].cells)
                cholesky_fill(matrix[row][column].cells, row, column);
        }

    double started = job_synchronise(&job);
    factorise(&job, tiles, matrix);
    double seconds = job_synchronise(&job) - started;

    int sum = 0;
    for (int column = 0; column < tiles; column++)
        for (int row = column; row < tiles; row++) {
            starpu_data_unregister(matrix[row][column].handle);
            if (matrix[row][column].cells)
                sum += checksum(matrix[row][column].cells, TILE_CELLS, row * tiles + column);
        }
    job_finish(&job, sum, seconds);
    free(matrix);
    return 0;
}

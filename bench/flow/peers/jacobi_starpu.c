/* Jacobi's method in StarPU on a ring of strips, a run of them on each rank. A strip's edges are small pieces
 * of their own, in two sets that take turns, so that a sweep never waits for the readers of the last one.
 * usage: jacobi_starpu STRIPS STEPS */
#include <stdlib.h>

#include "../kernels/kernels.h"
#include "starpu_job.h"

enum buffer {
    STRIP,
    ABOVE,
    BELOW,
    TOP,
    BOTTOM,
    BUFFERS
};

struct strip {
    struct piece planes;
    struct piece top[2];
    struct piece bottom[2];
};

static void sweep(void **buffers, void *values)
{
    int step;
    starpu_codelet_unpack_args(values, &step);
    double *strip = task_cells(buffers, STRIP);
    jacobi_sweep(strip, step, task_cells(buffers, ABOVE), task_cells(buffers, BELOW));
    jacobi_copy_edges(strip, step + 1, task_cells(buffers, TOP), task_cells(buffers, BOTTOM));
}

static struct starpu_perfmodel sweep_model = {.type = STARPU_HISTORY_BASED, .symbol = "sweep"};
static struct starpu_codelet sweep_codelet = {.cpu_funcs = {sweep},
                                              .nbuffers = BUFFERS,
                                              .modes = {STARPU_RW, STARPU_R, STARPU_R, STARPU_W, STARPU_W},
                                              .model = &sweep_model};

static struct strip make_strip(struct job *job, int index, int owner)
{
    struct strip strip = {.planes = job_register(job, STRIP_CELLS, owner)};
    for (int set = 0; set < 2; set++) {
        strip.top[set] = job_register(job, ROW_CELLS, owner);
        strip.bottom[set] = job_register(job, ROW_CELLS, owner);
    }
    if (strip.planes.cells) {
        jacobi_fill(strip.planes.cells, index);
        jacobi_copy_edges(strip.planes.cells, 0, strip.top[0].cells, strip.bottom[0].cells);
    }
    return strip;
}

static void take_step(const struct job *job, const struct strip *ring, int strips, int step)
{
    int now = step % 2;
    int next = 1 - now;
    for (int index = 0; index < strips; index++) {
        const struct strip *upper = &ring[(index + strips - 1) % strips];
        const struct strip *lower = &ring[(index + 1) % strips];
        JOB_INSERT(job, &sweep_codelet, STARPU_VALUE, &step, sizeof step, STARPU_RW,
                   ring[index].planes.handle, STARPU_R, upper->bottom[now].handle, STARPU_R,
                   lower->top[now].handle, STARPU_W, ring[index].top[next].handle, STARPU_W,
                   ring[index].bottom[next].handle);
    }
}

static void unregister(const struct strip *strip)
{
    starpu_data_unregister(strip->planes.handle);
    for (int set = 0; set < 2; set++) {
        starpu_data_unregister(strip->top[set].handle);
        starpu_data_unregister(strip->bottom[set].handle);
    }
}

int main(int argc, char **argv)
{
    int strips = size_argument(argc, argv, 1);
    int steps = size_argument(argc, argv, 2);
    struct job job = job_start();
    struct strip *ring = calloc(strips, sizeof *ring);
    if (!ring)
        abort();
    for (int index = 0; index < strips; index++)
        ring[index] = make_strip(&job, index, index * job.ranks / strips);

    double started = job_synchronise(&job);
    for (int step = 0; step < steps; step++)
        take_step(&job, ring, strips, step);
    double seconds = job_synchronise(&job) - started;

    int sum = 0;
    for (int index = 0; index < strips; index++) {
        unregister(&ring[index]);
        if (ring[index].planes.cells)
            sum += checksum(jacobi_top(ring[index].planes.cells, steps), PLANE_CELLS, index);
    }
    job_finish(&job, sum, seconds);
    free(ring);
    return 0;
}

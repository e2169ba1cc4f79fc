/* What the StarPU programs share. Under Open MPI's launcher they use StarPU-MPI. Otherwise they use StarPU
 * alone, which spares them MPI's start and its progress thread. */
#ifndef BENCH_STARPU_JOB_H
#define BENCH_STARPU_JOB_H

#include <starpu.h>
#include <starpu_mpi.h>
#include <stdbool.h>

struct job {
    bool has_mpi;
    int rank;
    int ranks;
    int pieces;
};

struct piece {
    starpu_data_handle_t handle;
    double *cells; /* NULL on other ranks than its owner */
};

/* Every rank inserts every task. It runs where the pieces that it writes are. */
#define JOB_INSERT(job, ...)                                                          \
    job_check((job)->has_mpi ? starpu_mpi_task_insert(MPI_COMM_WORLD, __VA_ARGS__, 0) \
                             : starpu_task_insert(__VA_ARGS__, 0))

struct job job_start(void);
void job_check(int status);
struct piece job_register(struct job *job, size_t cells, int owner);
/* Frees other ranks' copies of a piece once the tasks that were inserted so far have read them. */
void job_drop_copies(const struct job *job, struct piece piece);
/* Waits for the tasks of all ranks, and returns the time. */
double job_synchronise(const struct job *job);
void job_finish(const struct job *job, int own_checksum, double seconds);

/* Of a running task. */
double *task_cells(void **buffers, int index);

#endif

#include "starpu_job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../kernels/kernels.h"

void job_check(int status)
{
    if (status != 0) {
        fprintf(stderr, "StarPU failed: %s\n", strerror(-status));
        exit(EXIT_FAILURE);
    }
}

struct job job_start(void)
{
    struct job job = {.has_mpi = getenv("OMPI_COMM_WORLD_SIZE") != NULL, .ranks = 1};
    if (!job.has_mpi) {
        job_check(starpu_init(NULL));
        return job;
    }
    job_check(starpu_mpi_init_conf(NULL, NULL, 1, MPI_COMM_WORLD, NULL));
    starpu_mpi_comm_rank(MPI_COMM_WORLD, &job.rank);
    starpu_mpi_comm_size(MPI_COMM_WORLD, &job.ranks);
    return job;
}

struct piece job_register(struct job *job, size_t cells, int owner)
{
    struct piece piece = {.cells = owner == job->rank ? allocate_cells(cells) : NULL};
    starpu_vector_data_register(&piece.handle, piece.cells ? STARPU_MAIN_RAM : -1, (uintptr_t)piece.cells,
                                cells, sizeof(double));
    if (job->has_mpi)
        starpu_mpi_data_register(piece.handle, job->pieces++, owner);
    return piece;
}

void job_drop_copies(const struct job *job, struct piece piece)
{
    if (job->has_mpi)
        starpu_mpi_cache_flush(MPI_COMM_WORLD, piece.handle);
}

double job_synchronise(const struct job *job)
{
    job_check(starpu_task_wait_for_all());
    if (job->has_mpi)
        starpu_mpi_barrier(MPI_COMM_WORLD);
    return seconds_now();
}

void job_finish(const struct job *job, int own_checksum, double seconds)
{
    int sum = own_checksum;
    /* Only StarPU's own thread may call MPI. */
    for (int rank = 1; rank < job->ranks; rank++) {
        int other = own_checksum;
        starpu_data_handle_t handle;
        starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&other, sizeof other);
        if (job->rank == rank)
            starpu_mpi_send(handle, 0, job->pieces + rank, MPI_COMM_WORLD);
        else if (job->rank == 0)
            starpu_mpi_recv(handle, rank, job->pieces + rank, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        starpu_data_unregister(handle);
        sum += other;
    }
    if (job->rank == 0)
        print_result(sum, seconds);
    if (job->has_mpi)
        starpu_mpi_shutdown();
    else
        starpu_shutdown();
}

double *task_cells(void **buffers, int index)
{
    return (double *)STARPU_VECTOR_GET_PTR(buffers[index]);
}

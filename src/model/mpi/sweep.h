#pragma once

#include "model/mpi/world.h"

enum {
    OBJECTS_BETWEEN_SWEEPS = 2 * 1024,
    /* A channel tells the history which threads have used it, so there it lasts longer. */
    OBJECTS_BETWEEN_SWEEPS_WITH_THREADS = 16 * 1024,
    /* A sweep visits every rank, and finds nothing to free while they make their first channels. */
    OBJECTS_BETWEEN_SWEEPS_PER_RANK = 16
};

void job_sweep(struct job *job);

/* Frees the channels and communicators that are done with, once they have doubled in number. So memory
 * follows what is open, and the hot path counts no references. Call it only between records. */
static inline void job_sweep_if_due(const struct mpi_process *caller)
{
    struct job *job = caller->job;
    size_t between = caller->allows_concurrent_calls || caller->uses_sessions
                         ? OBJECTS_BETWEEN_SWEEPS_WITH_THREADS
                         : OBJECTS_BETWEEN_SWEEPS;
    between += OBJECTS_BETWEEN_SWEEPS_PER_RANK * (size_t)job->size;
    if (arrlenu(job->channels) + hmlenu(job->comms) >= job->objects_before_sweep + between)
        job_sweep(job);
}

/* The ranks of a large job have left the processor's caches by their next turn. The schedule knows who comes
 * next, so their memory is asked for meanwhile. None of this changes a result. */
#pragma once

#include "base/cache.h"
#include "model/mpi/history/records.h"

enum {
    LEAST_RANKS_OF_LARGE_JOB = 128,
    ACTS_AHEAD = 4
};

/* The track need not have so many. */
static inline void prefetch_act(const struct track *track, size_t index)
{
    if (index < arrlenu(track->acts))
        prefetch_bytes(track->acts[index].half, sizeof(struct half));
}

/* For the ranks that will run next in an order. */
void prefetch_ready(const struct job_history *job, enum order order);

/* For the ranks that will next be given a slice of their logs. */
void prefetch_hungry(struct track *const *tracks, size_t count);

/* What every node is asked: which ranks, and how to sample them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The ranks of one user that belong to one of the launches, or to the Slurm job. */
struct rank_selection {
    uid_t user;
    char **launches;  /* see process_table.h */
    char *slurm_job;  /* may be NULL */
    char *slurm_step; /* NULL for all */
};

struct sampling {
    int samples;
    uint64_t interval_ms;
    uint64_t timeout_ms; /* for a node's answer, beyond the intervals */
    bool shows_all_frames;
    bool shows_all_threads;
};

struct question {
    struct rank_selection selection;
    struct sampling sampling;
};

enum {
    MAX_SAMPLES = 1000
};

static inline uint64_t sampling_time_limit_ms(const struct sampling *sampling)
{
    return (uint64_t)(sampling->samples - 1) * sampling->interval_ms + sampling->timeout_ms;
}

void rank_selection_free(struct rank_selection *selection);

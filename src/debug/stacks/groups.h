/* Sorts a job's ranks into groups that behave alike, and picks the outliers.
 *
 * A *place* is a stack, less the line in its innermost function if that is outside MPI. Ranks that were ever
 * sampled at the same place are one group, so neither chance nor a polling loop splits a group. A group is an
 * outlier only if it differs from the largest in a way that chance does not explain. */
#pragma once

#include "debug/stacks/snapshot.h"

enum activity {
    ACTIVITY_HELD,    /* stopped, or blocked in the kernel */
    ACTIVITY_ASLEEP,  /* on one line, outside MPI */
    ACTIVITY_BUSY,    /* on one line, and running */
    ACTIVITY_MOVING,  /* on several lines */
    ACTIVITY_WAITING, /* in one MPI call */
    ACTIVITY_UNKNOWN, /* one sample cannot tell */
    ACTIVITIES
};

extern const char *const ACTIVITY_NAMES[ACTIVITIES];

struct rank_group {
    int *ranks;
    enum activity activity; /* that of most of its ranks */
    size_t node;            /* where most of them usually are; no detail */
    size_t *other_nodes;    /* where else they were sampled, the most frequent first */
    bool is_steady;         /* most of its ranks stayed at one place */
    bool is_outlier;
};

struct grouping {
    /* The outliers come first, the likeliest cause in front. The largest group is the last. */
    struct rank_group *groups;
    int *outliers; /* the ranks of those groups */
    int *moving;   /* the ranks whose samples differ */
};

/* The job is settled. */
struct grouping grouping_make(const struct job_stacks *job, int samples);
void grouping_free(struct grouping *grouping);

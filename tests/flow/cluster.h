/* Runs a program on several ranks in this process. Their transport delays each channel at random, so that
 * messages between different pairs of ranks overtake one another. */
#pragma once

#include "../unit/support/testing.h"
#include "flow/life.h"

enum {
    MOST_RANKS = 6
};

struct cluster {
    unsigned ranks;
    unsigned threads;
    uint64_t graph_limit;           /* 0 for none */
    const struct task_probe *probe; /* or NULL */

    /* Results. */
    uint64_t batches;
    uint64_t bodies;
    int64_t graph_bytes; /* of all ranks, at the end */
    size_t value_bytes;
};

/* Checks that all ranks agree on the ending, and that no value is leaked. `first` has no arguments. */
enum task_ending cluster_run(struct cluster *cluster, const struct parlens_flow_program *program,
                             unsigned first);

#define PROGRAM_OF(kinds, declarations) \
    (&(struct parlens_flow_program){kinds, COUNT_OF(kinds), declarations, COUNT_OF(declarations), 0})

/* A key with one index, which lives as long as the enclosing block. */
#define KEY_AT(name, index) ((struct parlens_flow_key){name, 1, &(int32_t){index}})

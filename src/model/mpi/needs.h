/* What an operation still needs from other ranks, as nodes of a wait graph. */
#pragma once

#include "model/mpi/matching.h"
#include "model/wait_graph.h"

enum need_kind {
    NEED_MESSAGE,
    NEED_RECEIVER,
    NEED_POST,
    NEED_COMPLETE,
    NEED_UNLOCK,
    NEED_MEMBERS,
    NEED_LEADER,
    NEED_KINDS
};

enum need_state {
    NEED_UNMET,    /* no MPI library can finish the operation without it */
    NEED_PROBABLE, /* the operation may block on it, but may also have finished, as a buffered send has */
    NEED_MET,      /* only the data may still be moving, which can take the peer's help */
    NEED_UNKNOWN,
};

struct need {
    enum need_kind kind;
    enum need_state state;
    const struct operation *operation;
    int node;              /* released if those who owe it can act; unused if the state is NEED_UNKNOWN */
    uint64_t moving_bytes; /* the most that may be on its way */
    bool may_be_met;       /* if it is probable: its data may have been sent */
    int debtor;            /* a rank, for the needs of a window */
};

/* Shares the nodes for conditions that many ranks wait on. */
struct need_finder;

/* `rank_nodes` gives, by rank, the node that is released if that rank can act. */
struct need_finder *need_finder_create(struct wait_graph *graph, struct matching *matching,
                                       const int *rank_nodes);
void need_finder_destroy(struct need_finder *finder);

/* Appends to a vector. An operation that has nobody to wait for adds nothing. */
void needs_of_operation(struct need_finder *finder, const struct operation *operation, struct need **needs);

/* The same for MPI_Buffer_detach, which waits until the buffered messages have left. */
void needs_of_attached_buffer(struct need_finder *finder, const struct mpi_process *process,
                              struct need **needs);

/* Where each thread of a job stands, and which threads can never go on. It is valid until the model is fed
 * again. */
#pragma once

#include "model/mpi/needs.h"

/* A thread counts as blocked only after this long without an event. */
enum {
    STILL_AFTER_MS = 400
};

enum wait_question {
    ASK_SUSPECT, /* would there be a deadlock, if a look showed that every waiting thread stands still? */
    ASK_PROVE,   /* is there one, by the last look? */
    ASK_STALL,   /* which threads wait only on ranks that have been idle for `idle_ms`? */
};

enum activity {
    ACTIVITY_OWN_CODE,
    ACTIVITY_POLLING,
    ACTIVITY_WAITING,
    ACTIVITY_IN_CALL, /* for nothing that the model knows of */
    ACTIVITY_FINISHING,
    ACTIVITY_ENDED,
};

struct wait {
    struct mpi_thread *thread;
    enum activity activity;
    const struct site *call; /* the one that it is in, or else its last; may be NULL */
    struct need *needs;      /* a vector */
    bool is_stuck;
    bool is_root;
    int node;
};

struct waits {
    const struct job *job;
    struct matching *matching;
    struct wait_graph *graph;
    struct wait *threads; /* a vector, by rank; a rank that was not recorded has none */
    int *rank_nodes;
    bool has_stuck;
};

struct waits *waits_create(const struct job *job, enum wait_question question, uint64_t idle_ms);
void waits_destroy(struct waits *waits);

/* The need that best explains why the thread waits, or NULL. */
const struct need *wait_main_need(const struct waits *waits, const struct wait *wait);
bool need_is_hopeless(const struct waits *waits, const struct need *need);

/* Whether a thread of the process that is in no MPI call might yet make one while the others wait. */
bool process_has_free_thread(const struct mpi_process *process);

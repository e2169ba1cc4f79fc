/* Where each thread of a job stands, and which threads can never go on. It is valid until the model is fed
 * again. */
#pragma once

#include "model/mpi/needs.h"

/* A thread counts as blocked only after this long without an event. */
enum {
    STILL_AFTER_MS = 400
};

enum wait_question {
    ASK_SUSPECT,  /* would there be a deadlock, if a look showed that every waiting thread stands still? */
    ASK_PROVE,    /* is there one, by the last look? */
    ASK_LIVELOCK, /* the same, if a thread that does nothing but poll counts as waiting */
    ASK_STALL,    /* which threads wait only on ranks that have been idle for `idle_ms`? */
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
    const struct site *call;       /* the one that it is in, or else its last; may be NULL */
    struct need *needs;            /* a vector */
    const struct site **polled_at; /* a vector, for a thread that polls: the call that asks after each need */
    bool poll_may_succeed;         /* with what has already been sent */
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

/* Why the job's record ends before the job did, or STOP_NONE. */
enum stop_reason job_stop_reason(const struct run *run, const struct job *job);

struct waits *waits_create(const struct job *job, enum wait_question question, uint64_t idle_ms);
void waits_destroy(struct waits *waits);

/* The need that best explains why the thread waits, or NULL. */
const struct need *wait_main_need(const struct waits *waits, const struct wait *wait);
bool need_is_hopeless(const struct waits *waits, const struct need *need);

/* The call in which the thread waits or polls for one of its needs. `need` may be NULL. */
const struct site *wait_call_for(const struct wait *wait, const struct need *need);

/* Whether, by ASK_LIVELOCK, every rank is stuck or finished, and some thread polls. A poller may be watching
 * more than MPI, such as a file or a window's memory, so any rank that can act might release it. */
bool waits_prove_livelock(const struct waits *waits);

/* Whether a thread of the process that is in no MPI call might yet make one while the others wait. */
bool process_has_free_thread(const struct mpi_process *process);

/* Whether a thread runs outside MPI. It need not be allowed to call MPI to tell a polling loop to end. */
bool poller_has_free_sibling(const struct mpi_process *process);

/* Lets a debugger's thread look at the whole graph while the run goes on.
 *
 * Each worker says where it is. One that is idle touches the graph only under the post's lock, and one that
 * is in the program's own code does not touch it at all, for however long that takes. So a standstill waits
 * only for those in the runtime, and stops each at its next way in. The workers need no fence for this, as
 * the debugger's thread has the kernel make one for them. */
#pragma once

#include "flow/runtime.h"

/* For one thread at a time. Between the two it holds the post's lock. */
void standstill_begin(struct runtime *runtime);
void standstill_end(struct runtime *runtime);

void standstill_wait_out(struct worker *worker) __attribute__((cold));

static inline void worker_enter_program(struct worker *worker)
{
    atomic_store_explicit(&worker->whereabouts, WORKER_IN_PROGRAM, memory_order_release);
}

static inline void worker_enter_runtime(struct worker *worker)
{
    POKE(worker->whereabouts, WORKER_IN_RUNTIME);
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&worker->runtime->is_standstill_due, memory_order_acquire))
        standstill_wait_out(worker);
}

/* For a worker that stays in the runtime for long. */
static inline void worker_allow_standstill(struct worker *worker)
{
    worker_enter_runtime(worker);
}

static inline void worker_begin_idling(struct worker *worker)
{
    atomic_store_explicit(&worker->whereabouts, WORKER_IDLE, memory_order_release);
}

/* With a fence: either the worker sees a pause, or whoever has paused sees that it is not idle. */
static inline void worker_end_idling(struct worker *worker)
{
    worker->whereabouts = WORKER_IN_RUNTIME;
    worker_enter_runtime(worker);
}

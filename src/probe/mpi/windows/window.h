/* The epochs that this process has open on a window. The caller holds the tables.
 *
 * A call is checked before the library acts, and takes effect here once it has succeeded. A program whose
 * threads share a window can rely on no more than that. */
#pragma once

#include "log/mpi_window_events.h"
#include "probe/mpi/handles.h"
#include "probe/mpi/pending/holds.h"

enum {
    NO_TARGET = -1 /* MPI_PROC_NULL */
};

/* A call that a later report may name. */
struct past_call {
    struct mark mark;
    const char *name; /* NULL if there was none */
    int target;
};

struct target {
    struct mark locked_at;
    enum access_epoch lock; /* EPOCH_UNKNOWN unless MPI_Win_lock holds it */
    uint64_t started_in;    /* the last MPI_Win_start whose group held it */
};

/* A handle's `state`. */
struct window {
    enum window_flavour flavour;
    int size;
    struct past_call made;
    bool is_in_doubt; /* after an error, whose consequences are not reported */
    bool was_accessed;
    int64_t last_displacement;
    uint64_t moving_bytes; /* of the accesses since all were last complete */

    struct past_call fence; /* one that accesses may follow */
    struct past_call start;
    struct past_call post;
    struct past_call lock_all;
    struct past_call unfinished; /* the last access, until something completes it */
    struct past_call access_end; /* what last closed an access epoch */
    struct past_call exposure_end;
    bool fence_forbids_access;
    uint64_t starts;
    int locks;
    int null_locks;
    struct target targets[];
};

/* A synchronisation call, with its arguments in the log's terms. */
struct sync {
    enum window_action action;
    int target;
    unsigned assertions;
    enum access_epoch lock;
    const int *members; /* of its group */
    int member_count;
};

static inline struct past_call past_call_of(struct call *call, int target)
{
    return (struct past_call){call_mark(call), call->function->info.name, target};
}

/* Takes a turn even in MPI_Win_test, which is a query. */
static inline void window_note(struct call *call, enum mpi_window_note type, const uint64_t *values,
                               size_t count)
{
    if (turns_are_threaded()) {
        call_hold_tables(call);
        turn_take(call->recorder);
    }
    ring_write_note(&call->recorder->ring, type, values, count, NULL);
}

static inline enum access_epoch window_epoch_for(const struct window *window, int target)
{
    if (window->lock_all.name)
        return EPOCH_SHARED_LOCK;
    if (window->locks)
        return window->targets[target].lock;
    if (window->start.name)
        return window->targets[target].started_in == window->starts ? EPOCH_START : EPOCH_UNKNOWN;
    return window->fence.name ? EPOCH_FENCE : EPOCH_UNKNOWN;
}

/* For a call that has succeeded. */
void window_apply(struct window *window, struct call *call, const struct sync *sync);

/* The buffers that MPI owns, and the two faults that need them: a call that uses one too (buffer-overlap),
 * and a buffer that is freed or, if it is sent, changed (buffer-modified). The caller holds the tables.
 *
 * A hold ends with its request's handle, not with its request. Libraries give one handle to all sends that
 * finish at once, and nothing proves which of those the program means, so the first to end releases them all.
 */
#pragma once

#include "base/interval_tree.h"
#include "probe/mpi/pending/digest.h"

enum {
    ALL_TARGETS = INT32_MIN
};

/* What ends a hold: either of the two. */
struct hold_owner {
    const struct mpi_function *function;
    MPI_Request request; /* or MPI_REQUEST_NULL */
    const void *window;  /* for a one-sided call; NULL stands for any */
    int target;
};

enum hold_list {
    HOLDS_OF_REQUEST,
    HOLDS_OF_TARGET,
    HOLD_LISTS
};

struct hold {
    struct interval bounds; /* first, so that a node is its hold */
    struct buffer_use use;  /* its map is retained */
    struct hold_owner owner;
    struct mark started_at;
    const struct call_frame *frame;
    uint64_t source; /* for a one-sided call: a hash of the place in the window */
    enum digest_extent extent;
    uint64_t hash;
    struct heap_watch *free_watch; /* may be NULL */
    bool is_reported;
    struct {
        struct hold *next;
        struct hold **from; /* NULL if it is not in this list */
    } links[HOLD_LISTS];
};

extern _Atomic size_t hold_count;

/* Grows with each change of the set. */
extern uint64_t holds_version;

/* Reports the first of the buffers that conflicts with a hold. `user` is the call's function, or the one that
 * made the persistent request which it starts. */
void holds_check_overlap(struct call *call, const struct mpi_function *user,
                         const struct buffer_list *buffers);

void holds_add(struct call *call, const struct buffer_list *buffers, const struct hold_owner *owner);

/* These check the buffers, and let them go. */
void holds_complete_request(struct call *call, MPI_Request request);
void holds_complete_target(struct call *call, const void *window, int target);

/* The buffer of a cancelled operation may never be used, so that freeing it does no harm. */
void holds_note_cancel(MPI_Request request);

/* These only let them go. */
void holds_drop_request(MPI_Request request);
void holds_drop_all(void);

/* The visitor's node is a hold. */
void holds_visit(uintptr_t low, uintptr_t high, interval_visitor *visit, void *context);

/* As in "the send buffer". */
const char *buffer_noun(const struct mpi_function *function, const struct buffer_use *use);

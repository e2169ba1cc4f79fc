/* Counts the objects that each call site has made and that have been freed since. The caller holds the
 * tables.
 *
 * A library may hand out one handle many times, as Open MPI does for a communicator's group. So a handle has
 * a holder for each site that got it, and a release goes to the one whose variable it names, or to the
 * newest. */
#pragma once

#include "probe/mpi/handles.h"

enum {
    ORIGIN_CALLERS = 4
};

struct origin {
    struct mark mark;
    enum handle_kind kind;
    const struct mpi_function *function;
    /* Return addresses, innermost first. For Python, one number that stands for the script's stack. */
    uintptr_t callers[ORIGIN_CALLERS];
    bool is_script;
    uint64_t made;
    uint64_t freed;
    struct origin *next_in_bucket;
};

/* NULL if the table is full. */
struct origin *origin_of_call(struct call *call, enum handle_kind kind);

/* All of them, oldest first. */
const struct origin *origins_list(size_t *count);

/* `origin` is NULL for a reference that the program need not free. */
void holder_add(struct handle *handle, struct origin *origin, uintptr_t variable);
void holder_remove(struct handle *handle, uintptr_t variable);

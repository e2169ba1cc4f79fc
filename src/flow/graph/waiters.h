/* A queue of reads. It is a ring that is held by its last member, and NULL when it is empty. */
#pragma once

#include "flow/graph/fragment.h"

/* The read of a fragment on another rank. One on this rank is a part of its `struct input`. */
struct far_waiter {
    struct waiter waiter;
    uint64_t input; /* its address there */
};

static inline void waiters_append(struct waiter **queue, struct waiter *waiter)
{
    struct waiter *last = *queue;
    waiter->next = last ? last->next : waiter;
    if (last)
        last->next = waiter;
    *queue = waiter;
}

/* For those of this rank, without taking them. */
static inline void waiters_visit_inputs(struct waiter *last, uint32_t own_rank,
                                        void (*visit)(void *context, struct input *input), void *context)
{
    for (struct waiter *waiter = last; waiter; waiter = waiter->next == last ? NULL : waiter->next) {
        if (waiter->rank == own_rank)
            visit(context, (struct input *)waiter);
    }
}

/* NULL if there is none. */
static inline struct waiter *waiters_take(struct waiter **queue)
{
    struct waiter *last = *queue;
    if (!last)
        return NULL;
    struct waiter *first = last->next;
    if (first == last)
        *queue = NULL;
    else
        last->next = first->next;
    return first;
}

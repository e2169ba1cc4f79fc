/* One worker's ready computations, in the order in which they should run. Any thread may call these. */
#pragma once

#include "flow/runtime.h"

/* The first goes first. Each of the last two gets a turn now and then, so that it does not starve. */
enum precedence {
    PRECEDENCE_URGENT,
    PRECEDENCE_FRESH,
    PRECEDENCE_USUAL,
    PRECEDENCE_YIELDING, /* behind all but sources and what is later in logical time */
    PRECEDENCE_ORDERED,  /* by logical time, then in program order */
    PRECEDENCE_SOURCE,
    PRECEDENCES
};

/* Returns how many they were. */
size_t ready_queue_add(struct ready_queue *queue, const struct fragments lists[PRECEDENCES]);

/* At most half of them, but one if there is any. */
struct fragments ready_queue_take(struct ready_queue *queue, size_t most);

/* While no other thread runs. */
void ready_queue_visit(const struct ready_queue *queue, fragment_visitor *visit, void *context);

struct queue_filter {
    size_t most_seen; /* in each of a queue's lists */
    bool (*is_wanted)(void *context, const struct fragment *fragment);
    void *context;
};

void ready_queue_extract(struct ready_queue *queue, const struct queue_filter *filter,
                         struct fragments *wanted);

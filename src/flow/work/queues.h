/* Where ready computations wait for a worker.
 *
 * A loop's sources, which have no inputs, keep program order and mostly let readers go first, as those may
 * free memory. Readers that were just woken go first of all, as their inputs are in the cache. But every few
 * steps a chain goes to the back, so that it starves nobody. A worker without work steals from the others. */
#pragma once

#include "flow/runtime.h"

void queues_publish_slowly(struct worker *worker, bool keeps_next);

/* Moves the worker's `woken` and `spawned` to where they will be run. It may keep one to run next, which no
 * other worker can take. */
static inline void queues_publish(struct worker *worker, bool keeps_next)
{
    if (worker->woken.first || worker->spawned.first)
        queues_publish_slowly(worker, keeps_next);
}

/* From any thread. */
void queues_put(struct runtime *runtime, struct fragment *fragment);

/* NULL if no worker has any. */
struct fragment *queues_take(struct worker *worker);

bool queues_have_work(const struct runtime *runtime);

struct queue_filter {
    size_t most_seen; /* at the front of each list */
    bool (*is_wanted)(void *context, const struct fragment *fragment);
    void *context;
};

struct fragments queues_extract(struct runtime *runtime, const struct queue_filter *filter);

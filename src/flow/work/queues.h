/* Where ready computations wait for a worker.
 *
 * Those that were woken by data go first, as their inputs are in the cache and they may free them. Those that
 * were ready when spawned keep program order. A worker without work steals from the others. */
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

/* Takes out those that `is_wanted` accepts, of the first `most_seen` in each queue. */
struct fragments queues_extract(struct runtime *runtime, size_t most_seen,
                                bool (*is_wanted)(void *context, const struct fragment *fragment),
                                void *context);

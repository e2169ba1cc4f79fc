/* Where ready computations wait for a worker.
 *
 * Long fragments that hold others up go first. Then come those just woken, as their inputs are in the cache,
 * but every few steps a chain yields, so that it starves nobody. Long ones with several large inputs keep the
 * order of the program's loops, which reuses them. A loop's sources, which free no memory, get few turns. A
 * worker without work steals from the others. */
#pragma once

#include "flow/work/ready_queue.h"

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

struct fragments queues_extract(struct runtime *runtime, const struct queue_filter *filter);

/* Errors that end a run at once. Each is written down where it is seen; only a rank's first one counts. */
#pragma once

#include "flow/runtime.h"

struct writer {
    const uint8_t *trail; /* NULL if only its kind is still known */
    size_t trail_size;
    uint32_t kind;
};

void incident_written_twice(struct worker *worker, const struct key *key, struct writer first,
                            struct writer second, bool was_freed);
void incident_left_unset(struct parlens_flow_context *context, size_t output, const struct key *key);
void incident_over_limit(struct worker *worker, enum task_limit limit, uint64_t allowed, uint64_t held);

/* Writes down the calling thread's running fragment, if there is one, as failing. Returns the number of
 * entries in the thread's stream. It is called in signal handlers. */
uint64_t incident_describe_running(void);

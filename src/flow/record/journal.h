/* Each worker's stream of the fragments that it runs, as log/task_events.h describes it. */
#pragma once

#include "flow/runtime.h"

/* On the worker's own thread. Returns false if it has no stream. */
bool journal_open(struct worker *worker);

/* Worker 0 does this before any other starts. */
void journal_describe_program(struct worker *worker);

/* These number the run and set the worker's clock, whether or not it is recorded. */
void journal_enter(struct worker *worker, const struct fragment *fragment, const struct trail *trail);
void journal_return(struct worker *worker);

static inline uint64_t run_serial(uint64_t run)
{
    return run & ((UINT64_C(1) << SERIAL_BITS) - 1);
}

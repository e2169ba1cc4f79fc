/* Hands a value to the fragment that asked for it. */
#pragma once

#include "flow/data/far_readers.h"
#include "flow/graph/stamp.h"
#include "flow/runtime.h"

/* Takes over the value. The fragment is not told. */
static inline void input_fill(struct input *input, struct parlens_flow_value value, const struct stamp *stamp)
{
    input->arrival.value = value;
    input->arrival.writer = stamp->run;
    input->arrival.time = stamp->time;
    input->has_arrived = true;
}

/* Returns true if these were the last. Otherwise another thread may run and free the fragment at any time. */
static inline bool fragment_count_arrivals(struct runtime *runtime, struct fragment *fragment, uint32_t count)
{
    if (atomic_fetch_sub_explicit(&fragment->missing, count, memory_order_acq_rel) != count)
        return false;
    if (fragment->awaits_other_rank)
        far_readers_remove(runtime->far_readers, fragment);
    return true;
}

static inline void input_arrive(struct worker *worker, struct input *input, struct parlens_flow_value value,
                                const struct stamp *stamp)
{
    struct fragment *fragment = input_fragment(input);
    input_fill(input, value, stamp);
    if (fragment_count_arrivals(worker->runtime, fragment, 1))
        fragments_append(&worker->woken, fragment);
}

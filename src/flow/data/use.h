/* Counts, for each output of each kind, the values that nobody has read. */
#pragma once

#include "base/containers.h"
#include "flow/graph/stamp.h"
#include "flow/runtime.h"

static inline struct output_use *use_of(struct worker *worker, uint32_t kind, uint32_t output)
{
    struct kind_tally *tally = &worker->kinds[kind];
    while (arrlenu(tally->outputs) <= output)
        arrput(tally->outputs, (struct output_use){0});
    return &tally->outputs[output];
}

static inline void use_count_write(struct worker *worker, const struct stamp *stamp)
{
    struct output_use *use = use_of(worker, stamp->kind, stamp->output);
    use->is_written = true;
    use->unread++;
}

/* At a value's home, once. */
static inline void use_count_read(struct worker *worker, const struct stamp *stamp)
{
    struct output_use *use = use_of(worker, stamp->kind, stamp->output);
    use->is_read = true;
    use->unread--;
}

/* What the runtime needs of values beyond the public header. */
#pragma once

#include "parlens/flow.h"

static inline bool value_has_buffer(struct parlens_flow_value value)
{
    return value.type == PARLENS_FLOW_STRING || value.type == PARLENS_FLOW_BLOCK;
}

/* The public functions, without a call for a number. */
static inline struct parlens_flow_value value_share(struct parlens_flow_value value)
{
    return value_has_buffer(value) ? parlens_flow_share(value) : value;
}

static inline void value_release(struct parlens_flow_value value)
{
    if (value_has_buffer(value))
        parlens_flow_release(value);
}

static inline size_t value_size(struct parlens_flow_value value)
{
    return value_has_buffer(value) ? parlens_flow_size(value) : 0;
}

/* A string or a block whose bytes are yet to be filled. */
struct parlens_flow_value value_with_room(enum parlens_flow_type type, size_t size);

/* In all strings and blocks of the process. */
size_t values_total_bytes(void);

/* Frees the blocks that were kept for reuse. */
void values_trim(void);

/* As parlens_flow_fail(), where a lock may be held, so that no debugger can let the run go on. */
void fail_for_good(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

/* As malloc(), but it fails the run in place of returning NULL. */
void *flow_allocate(size_t size) __attribute__((malloc, returns_nonnull));

/* Zeroed memory for objects that are aligned to a cache line. */
void *allocate_aligned(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* The chain of statements and counters that leads to a fragment, encoded as log/task_events.h says. A long
 * chain loses steps from its middle, so that recursion takes no more memory than a loop. */
#pragma once

#include "log/task_events.h"
#include "log/varint.h"

enum {
    TRAIL_CAPACITY = 95
};

struct trail {
    uint8_t size;
    uint8_t bytes[TRAIL_CAPACITY];
};

struct step {
    uint64_t code; /* a kind + 1, or TRAIL_ELISION */
    int64_t counter;
};

/* Sets `trail` to the ancestors and one more step. */
void trail_extend(struct trail *trail, const uint8_t *ancestors, size_t size, unsigned kind, int32_t counter);

static inline const uint8_t *trail_read_number(const uint8_t *in, uint64_t *number)
{
    *number = *in++;
    if (*number < VARINT_MORE)
        return in;
    *number -= VARINT_MORE;
    for (unsigned shift = VARINT_BITS; in[-1] >= VARINT_MORE; shift += VARINT_BITS)
        *number |= (uint64_t)(*in++ & (VARINT_MORE - 1)) << shift;
    return in;
}

/* Where a step is known to begin. Returns its end. */
static inline const uint8_t *trail_read_step(const uint8_t *in, struct step *step)
{
    uint64_t counter = 0;
    in = trail_read_number(trail_read_number(in, &step->code), &counter);
    step->counter = varint_to_signed(counter);
    return in;
}

/* Returns false at the end. */
static inline bool trail_next_step(struct cursor *in, struct step *step)
{
    uint64_t counter = 0;
    if (!cursor_varint(in, &step->code) || !cursor_varint(in, &counter))
        return false;
    step->counter = varint_to_signed(counter);
    return true;
}

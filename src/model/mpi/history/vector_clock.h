/* For each rank of a job, the last of its ticks that is known to have happened before some event. A clock
 * that is shared never changes. NULL knows nothing. */
#pragma once

#include <stdint.h>

struct vector_clock {
    unsigned references;
    int size;
    uint64_t ticks[];
};

/* Both accept NULL. */
struct vector_clock *clock_retain(struct vector_clock *clock);
void clock_release(struct vector_clock *clock);

/* These change the holder's clock, which is copied first if it is shared. */
void clock_advance(struct vector_clock **held, int size, int rank, uint64_t tick);
void clock_join(struct vector_clock **held, const struct vector_clock *other);

static inline uint64_t clock_knows(const struct vector_clock *clock, int rank)
{
    return clock && rank < clock->size ? clock->ticks[rank] : 0;
}

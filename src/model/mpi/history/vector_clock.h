/* For each rank of a job, the last of its ticks that is known to have happened before some event. A clock
 * that is shared never changes. NULL knows nothing.
 *
 * A clock is a tree whose parts are clocks of fewer ranks. Clocks share the parts in which they agree, so
 * time and memory follow their differences and not the size of the job. */
#pragma once

#include <stdint.h>

struct vector_clock;

/* The holder of a clock that is no rank's. A rank's own clock only ever grows, which spares comparisons. */
enum {
    NO_HOLDER = -1
};

/* Both accept NULL. */
struct vector_clock *clock_retain(struct vector_clock *clock);
void clock_release(struct vector_clock *clock);

/* These change the holder's clock, whose parts are copied first if they are shared. */
void clock_advance(struct vector_clock **held, int holder, int size, int rank, uint64_t tick);
void clock_join(struct vector_clock **held, int holder, struct vector_clock *other);

uint64_t clock_knows(const struct vector_clock *clock, int rank);

/* Of all clocks, counted in parts. */
struct clock_costs {
    uint64_t alive;
    uint64_t work; /* it only grows */
};

struct clock_costs clock_costs(void);

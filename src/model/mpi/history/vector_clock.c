#include "model/mpi/history/vector_clock.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct vector_clock *clock_retain(struct vector_clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

void clock_release(struct vector_clock *clock)
{
    if (clock && --clock->references == 0)
        free(clock);
}

static struct vector_clock *own(struct vector_clock **held, int size)
{
    if (*held && (*held)->references == 1)
        return *held;
    struct vector_clock *copy = allocate(1, sizeof *copy + (size_t)size * sizeof *copy->ticks);
    copy->references = 1;
    copy->size = size;
    if (*held)
        memcpy(copy->ticks, (*held)->ticks, (size_t)size * sizeof *copy->ticks);
    clock_release(*held);
    *held = copy;
    return copy;
}

void clock_advance(struct vector_clock **held, int size, int rank, uint64_t tick)
{
    if (clock_knows(*held, rank) < tick)
        own(held, size)->ticks[rank] = tick;
}

void clock_join(struct vector_clock **held, const struct vector_clock *other)
{
    for (int rank = 0; other && rank < other->size; rank++)
        clock_advance(held, other->size, rank, other->ticks[rank]);
}

/* A rank as it goes through its history in an order that respects happens-before. Its threads count as one,
 * which can only order more than the run did.
 *
 * Messages order their ends. A collective orders ranks by its data flow; one without data, such as a fence or
 * the making of a window, orders all of its members. */
#pragma once

#include "model/mpi/history/vector_clock.h"
#include "model/mpi/world.h"

enum {
    NOBODY_AWAITED = -1
};

struct window_step;

struct actor {
    struct mpi_process *process;
    bool is_threaded; /* several of its threads communicate at some time in the run */
    bool is_followed; /* it has posted a wildcard or used a window; until then no clock needs its ticks */
    bool has_lost_clock;
    uint64_t tick;
    struct vector_clock *clock; /* may lag in the actor's own tick */
};

/* Numbers an event of the actor's. It happened before another actor's present if actor_knows() is no less. */
static inline uint64_t actor_tick(struct actor *actor)
{
    return ++actor->tick;
}

static inline uint64_t actor_knows(const struct actor *actor, int rank)
{
    return rank == actor->process->rank ? actor->tick : clock_knows(actor->clock, rank);
}

static inline void actor_learn(struct actor *actor, struct vector_clock *clock)
{
    if (!actor->has_lost_clock && clock != actor->clock)
        clock_join(&actor->clock, actor->process->rank, clock);
}

static inline void actor_learn_tick(struct actor *actor, int rank, uint64_t tick)
{
    if (!actor->has_lost_clock)
        clock_advance(&actor->clock, actor->process->rank, actor->process->job->size, rank, tick);
}

/* A new reference to all that the actor knows now. */
static inline struct vector_clock *actor_share_clock(struct actor *actor)
{
    actor_learn_tick(actor, actor->process->rank, actor->tick);
    return clock_retain(actor->clock);
}

/* Appends to the process's history, which then owns what the step holds. A step that refers to a communicator
 * must keep it from the sweep by raising its `pins`. */
void history_add_window_step(struct mpi_process *process, struct window_step step);

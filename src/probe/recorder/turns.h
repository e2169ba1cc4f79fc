/* Puts the events that touch a process's shared objects into one order, across its threads' streams.
 *
 * A thread takes a turn before it writes such an event. If another thread had the last turn, a NOTE_AFTER
 * says so. The lock is used only in a process with several calling threads, and is never held across a call
 * into a library. */
#pragma once

#include <pthread.h>

#include "probe/recorder/recorder.h"

struct turns {
    _Atomic bool threaded;
    struct recorder *last;
    pthread_mutex_t lock;
};

extern struct turns turns;

void turns_expect_threads(void);
void turn_take_over(struct recorder *recorder);

static inline bool turns_are_threaded(void)
{
    return atomic_load_explicit(&turns.threaded, memory_order_relaxed);
}

/* Returns whether it locked, which turn_unlock() needs. */
static inline bool turn_lock(void)
{
    return turns_are_threaded() && pthread_mutex_lock(&turns.lock) == 0;
}

static inline void turn_take(struct recorder *recorder)
{
    if (turns.last != recorder)
        turn_take_over(recorder);
}

static inline void turn_unlock(struct recorder *recorder, bool locked)
{
    if (turns.last == recorder)
        recorder->turn_end = ring_position(&recorder->ring, LANE_EVENTS);
    if (locked)
        pthread_mutex_unlock(&turns.lock);
}

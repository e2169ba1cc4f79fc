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

/* `first` is the recorder that has made all calls so far, or NULL. */
void turns_expect_threads(struct recorder *first);

static inline bool turns_are_threaded(void)
{
    return __builtin_expect(atomic_load_explicit(&turns.threaded, memory_order_relaxed), 0);
}

/* These are for a threaded process only. A turn is taken with the lock held. */
void turn_lock(void);
void turn_take(struct recorder *recorder);
void turn_unlock(void);

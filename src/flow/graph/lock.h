/* A lock for a few dozen instructions. It yields, as the holder may have lost its core to another rank. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    LOCK_SPINS = 128,
    CACHE_LINE = 64
};

struct lock {
    _Atomic bool is_taken;
};

static inline bool lock_try(struct lock *lock)
{
    return !atomic_load_explicit(&lock->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->is_taken, true, memory_order_acquire);
}

static inline void lock_take(struct lock *lock)
{
    for (unsigned tries = 0; !lock_try(lock); tries++) {
        if (tries < LOCK_SPINS)
            __builtin_ia32_pause();
        else
            sched_yield();
    }
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->is_taken, false, memory_order_release);
}

/* For a hint or a statistic that other threads read without a lock. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
/* The same for a counter that has one writer at a time. */
#define BUMP(variable, amount) POKE(variable, PEEK(variable) + (amount))

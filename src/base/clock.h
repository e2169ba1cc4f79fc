#pragma once

#include <stdint.h>
#include <time.h>

enum {
    MILLISECONDS_PER_SECOND = 1000,
    NANOSECONDS_PER_MILLISECOND = 1000 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000,
    /* A tick of 32 cycles is about 10 ns: finer ones would record mostly noise, which does not compress. */
    CYCLES_PER_TICK = 32,
};

static inline uint64_t nanoseconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* The node's monotonic clock. Safe in a signal handler. */
static inline uint64_t clock_nanoseconds(void)
{
    return nanoseconds_on(CLOCK_MONOTONIC);
}

/* By how much the wall clock is ahead of the monotonic one. */
static inline int64_t wall_clock_lead_ns(void)
{
    return (int64_t)(nanoseconds_on(CLOCK_REALTIME) - clock_nanoseconds());
}

static inline uint64_t thread_cpu_nanoseconds(void)
{
    return nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static inline uint64_t clock_milliseconds(void)
{
    return clock_nanoseconds() / NANOSECONDS_PER_MILLISECOND;
}

/* The cheap clock that times calls. The agent logs pairs of both clocks, which give a tick's length. */
static inline uint64_t clock_ticks(void)
{
    return __builtin_ia32_rdtsc() / CYCLES_PER_TICK;
}

static inline void sleep_milliseconds(long milliseconds)
{
    struct timespec pause = {milliseconds / MILLISECONDS_PER_SECOND,
                             milliseconds % MILLISECONDS_PER_SECOND * NANOSECONDS_PER_MILLISECOND};
    nanosleep(&pause, NULL);
}

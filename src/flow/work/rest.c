#include "flow/work/rest.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    IDLE_COUNT_BITS = 16,
    PAUSES_PER_SPIN = 4,
    NANOSECONDS_PER_MICROSECOND = 1000,
    SLOW_YIELD_WEIGHT = 4,
    SLOW_YIELDS_IN_A_CROWD = 3 * SLOW_YIELD_WEIGHT,
    /* In microseconds. Only a process that expects letters has reason to keep its core for long. */
    SPIN_TIME = 20,
    LONE_YIELD_TIME = 200,
    YIELD_TIME = 2000,
    LONGEST_WATCH_NAP = 1000,
    LONG_NAP = 20 * 1000,
    SLOW_YIELD = 500,
    CROWDED_NAP = 20,
    CROWDED_TIME = 50 * 1000,
    /* A watchman's nap adds at most this fraction to a wait. */
    WAIT_PER_NAP = 32
};

static const uint64_t IDLE_COUNT_MASK = (1 << IDLE_COUNT_BITS) - 1;

void rest_begin(struct rest *rest)
{
    rest->activity++;
}

void rest_end(struct rest *rest)
{
    rest->activity += (1 << IDLE_COUNT_BITS) - 1;
}

uint64_t rest_token_if_all_idle(const struct runtime *runtime)
{
    uint64_t activity = runtime->rest->activity;
    return (activity & IDLE_COUNT_MASK) == runtime->worker_count ? activity : 0;
}

bool rest_has_idle_worker(const struct rest *rest)
{
    return (PEEK(rest->activity) & IDLE_COUNT_MASK) > 0;
}

void nap_on(_Atomic uint32_t *word, uint32_t seen, uint64_t microseconds)
{
    struct timespec time = {.tv_nsec = (long)microseconds * NANOSECONDS_PER_MICROSECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, &time);
}

void wake_from_nap(_Atomic uint32_t *word, int count)
{
    ++*word;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

void rest_ring_bell(struct rest *rest, int wakers)
{
    POKE(rest->is_bell_ringing, true);
    wake_from_nap(&rest->bell, wakers);
}

/* A bell that rings just before the nap is missed, which costs no more than the watchman's nap. */
static void nap(struct runtime *runtime, uint64_t idle_microseconds)
{
    struct rest *rest = runtime->rest;
    bool is_watchman = lock_try(&rest->watch);
    uint64_t watch_nap = idle_microseconds / WAIT_PER_NAP;
    watch_nap = !PEEK(runtime->soloist) && watch_nap < LONGEST_WATCH_NAP ? watch_nap : LONGEST_WATCH_NAP;
    uint32_t bell = rest->bell;
    POKE(rest->is_bell_ringing, false);
    rest->nappers++;
    if (!runtime->is_over)
        nap_on(&rest->bell, bell, is_watchman ? watch_nap : LONG_NAP);
    rest->nappers--;
    POKE(rest->is_bell_ringing, false);
    if (is_watchman)
        lock_release(&rest->watch);
}

/* Beside busy processes a yield gives a whole time slice away, but a sleeper is let back in at once. */
static void yield_core(struct rest *rest)
{
    uint64_t start = clock_ticks();
    if (start < PEEK(rest->crowded_until)) {
        nap_on(&rest->bell, rest->bell, CROWDED_NAP);
        return;
    }
    sched_yield();
    uint64_t end = clock_ticks();
    int slow_yields = PEEK(rest->slow_yields);
    if (end < start + (uint64_t)SLOW_YIELD * TICKS_PER_MICROSECOND)
        POKE(rest->slow_yields, slow_yields > 0 ? slow_yields - 1 : 0);
    else if (slow_yields < SLOW_YIELDS_IN_A_CROWD)
        POKE(rest->slow_yields, slow_yields + SLOW_YIELD_WEIGHT);
    else
        POKE(rest->crowded_until, end + (uint64_t)CROWDED_TIME * TICKS_PER_MICROSECOND);
}

void rest_pause(struct runtime *runtime, uint64_t idle_microseconds)
{
    if (idle_microseconds < SPIN_TIME) {
        for (int i = 0; i < PAUSES_PER_SPIN; i++)
            __builtin_ia32_pause();
    } else if (idle_microseconds < (runtime->transport ? YIELD_TIME : LONE_YIELD_TIME) &&
               !PEEK(runtime->soloist)) {
        yield_core(runtime->rest);
    } else {
        nap(runtime, idle_microseconds);
    }
}

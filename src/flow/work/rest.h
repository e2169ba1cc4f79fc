/* How workers without work wait, and are woken.
 *
 * A worker takes work only while it is not idle. It first spins, then yields, then naps. One napper keeps
 * watch for letters with short naps, and the others sleep until work is queued. */
#pragma once

#include "flow/runtime.h"

struct rest {
    /* The number of idle workers, and above it a count of the times that one has gone back to work. */
    alignas(CACHE_LINE) _Atomic uint64_t activity;
    alignas(CACHE_LINE) _Atomic unsigned nappers;
    _Atomic uint32_t bell;
    _Atomic bool is_bell_ringing; /* until a napper has woken, to save system calls */
    struct lock watch;
    _Atomic int slow_yields;        /* lately, less the quick ones */
    _Atomic uint64_t crowded_until; /* in ticks */
};

void rest_begin(struct rest *rest);
void rest_end(struct rest *rest);

/* Returns 0 unless all workers are idle. Two equal results mean that none worked in between. */
uint64_t rest_token_if_all_idle(const struct runtime *runtime);
bool rest_has_idle_worker(const struct rest *rest);

/* Waits a little, for a worker that has seen nothing happen for so long. */
void rest_pause(struct runtime *runtime, uint64_t idle_microseconds);

void rest_ring_bell(struct rest *rest, int wakers);

static inline void rest_wake(const struct runtime *runtime, size_t most)
{
    struct rest *rest = runtime->rest;
    if (!PEEK(runtime->soloist) && PEEK(rest->nappers) > 0 && !PEEK(rest->is_bell_ringing))
        rest_ring_bell(rest, most < PARLENS_FLOW_MAX_THREADS ? (int)most : PARLENS_FLOW_MAX_THREADS);
}

/* Sleeps until the time is up or the word is changed and woken. */
void nap_on(_Atomic uint32_t *word, uint32_t seen, uint64_t microseconds);
void wake_from_nap(_Atomic uint32_t *word, int count);

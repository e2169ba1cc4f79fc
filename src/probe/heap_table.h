/* The heap blocks that are allocated now. The loader writes the table and a probe reads it, both without
 * locks.
 *
 * It is a cache of fixed size: a block may be forgotten, but one that is found is exact. Each level holds a
 * range of sizes, and is indexed by address in granules no larger than its blocks. So the block around an
 * address starts in one of the few granules before it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HEAP_LEVELS = 8,
    HEAP_LEVEL_BITS = 4,
    HEAP_FIRST_LIMIT_BITS = 8,
    HEAP_FIRST_GRANULE_BITS = 5, /* glibc's least chunk */
    HEAP_BUCKETS = 2048,
    HEAP_WAYS = 2,
    HEAP_WATCHES = 32,
    HEAP_BUFFER_WATCHES = 64
};

/* Blocks that share a bucket are far apart, so an entry that two threads tore has an impossible size. */
struct heap_entry {
    _Atomic uintptr_t start; /* 0 if it is empty */
    _Atomic uintptr_t end;
    _Atomic uintptr_t caller; /* the allocation's return address */
};

/* A probe sets `start` to learn who frees that block. */
struct heap_watch {
    _Atomic uintptr_t start;
    _Atomic uintptr_t freed_by; /* a return address */
};

struct heap_table {
    _Atomic size_t watch_count;             /* no watch beyond this is in use */
    _Atomic uint64_t buffer_watches_in_use; /* a bit for each */
    struct heap_watch watches[HEAP_WATCHES];
    struct heap_watch buffer_watches[HEAP_BUFFER_WATCHES]; /* for pending operations */
    struct heap_entry entries[HEAP_LEVELS][HEAP_BUCKETS][HEAP_WAYS];
};

/* A level's blocks are smaller than this. */
static inline size_t heap_level_limit(unsigned level)
{
    return (size_t)1 << (HEAP_FIRST_LIMIT_BITS + HEAP_LEVEL_BITS * level);
}

static inline unsigned heap_level_of(size_t size)
{
    const unsigned last_bit = 63;
    unsigned top_bit = last_bit - (unsigned)__builtin_clzl(size | (heap_level_limit(0) - 1));
    return (top_bit + HEAP_LEVEL_BITS - HEAP_FIRST_LIMIT_BITS) / HEAP_LEVEL_BITS;
}

static inline unsigned heap_granule_bits(unsigned level)
{
    return level ? HEAP_FIRST_LIMIT_BITS + HEAP_LEVEL_BITS * (level - 1) : HEAP_FIRST_GRANULE_BITS;
}

static inline struct heap_entry *heap_bucket(struct heap_table *table, unsigned level, uintptr_t address)
{
    /* Threads' arenas are aligned alike, and would otherwise fight for the same cache lines. */
    enum {
        ARENA_BITS = 26,
        ARENA_SHIFT = 797,
        LEVELS_IN_ARENAS = 3
    };
    uintptr_t shift = level < LEVELS_IN_ARENAS ? (address >> ARENA_BITS) * ARENA_SHIFT : 0;
    return table->entries[level][((address >> heap_granule_bits(level)) + shift) % HEAP_BUCKETS];
}

static inline uintptr_t heap_read(const _Atomic uintptr_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static inline void heap_write(_Atomic uintptr_t *word, uintptr_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

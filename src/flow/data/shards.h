/* The table of this rank's data, in parts that have a lock and memory each. */
#pragma once

#include "flow/data/arena.h"
#include "flow/data/datum.h"
#include "flow/runtime.h"

enum {
    SHARD_BITS = 6,
    SHARD_COUNT = 1 << SHARD_BITS,
    POOLED_SIZES = 32 /* in words, from the least that a datum takes */
};

struct shard {
    alignas(CACHE_LINE) struct lock lock;
    struct key_table table;
    bool owns_more; /* than the arena's memory: then each datum must be looked at to free it all */
    char *fresh;    /* the unused part of its latest piece */
    size_t fresh_size;
    struct key_entry *spares[POOLED_SIZES];
};

struct store {
    struct shard shards[SHARD_COUNT];
    struct arena arena;
};

/* A key, whose shard is locked. */
struct slot {
    struct worker *worker;
    struct shard *shard;
    const struct key *key;
    uint64_t hash;
    struct datum *datum; /* NULL if it has none */
};

struct store *store_create(void);
/* Waiters must have been taken out. */
void store_destroy(struct store *store);

/* While no other thread runs. */
void store_visit(struct store *store, void (*visit)(void *context, void *datum), void *context);

static inline struct slot slot_open(struct worker *worker, const struct key *key)
{
    uint64_t hash = key_hash(key);
    struct shard *shard = &worker->runtime->store->shards[hash >> (sizeof hash * CHAR_BIT - SHARD_BITS)];
    lock_take(&shard->lock);
    struct datum *datum = key_table_find(&shard->table, key, hash);
    return (struct slot){worker, shard, key, hash, datum};
}

static inline void slot_close(struct slot *slot)
{
    lock_release(&slot->shard->lock);
}

/* Gives it a datum that is DATUM_AWAITED, or one with the trail and all else that the present one has. */
void slot_renew(struct slot *slot, const uint8_t *trail, size_t trail_size);

/* Frees the datum, but nothing that it points to. The slot's key may be the datum's own. */
void slot_clear(struct slot *slot);

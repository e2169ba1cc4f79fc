/* A hash table of objects that hold their own key and link. Keys that differ only in the low bits of their
 * last index share a hash and have neighbouring buckets, so a loop over an array stays in the cache. */
#pragma once

#include "flow/graph/key.h"

enum {
    KEY_GROUP_BITS = 4,
    MOST_KEYS_PER_BUCKET = 2, /* on average */
    ADDRESS_BITS = 48,
    MARK_BITS = 16
};

/* The first member of each object. */
struct key_entry {
    struct key_entry *next;
};

/* The marks tell of most absent keys that they are so, without a look at any object. */
struct key_bucket {
    uint64_t first : ADDRESS_BITS;
    uint64_t marks : MARK_BITS;
};

struct key_table {
    struct key_bucket *buckets;
    size_t mask;
    size_t count;
    size_t key_offset; /* in each object */
};

void key_table_init(struct key_table *table, size_t key_offset);
/* Leaves the objects alone. */
void key_table_deinit(struct key_table *table);
void key_table_grow(struct key_table *table);

/* `visit` may free the object, if the table is not used afterwards. */
void key_table_visit(const struct key_table *table, void (*visit)(void *context, void *object),
                     void *context);

/* Its high bits are free for choosing among tables. */
static inline uint64_t key_hash(const struct key *key)
{
    return key_hash_of_group(key, KEY_GROUP_BITS);
}

static inline const struct key *key_of_entry(const struct key_table *table, const struct key_entry *entry)
{
    return (const struct key *)((const char *)entry + table->key_offset);
}

static inline struct key_bucket *key_table_bucket(const struct key_table *table, const struct key *key,
                                                  uint64_t hash)
{
    uint32_t place_in_group = (uint32_t)key_last_index(key) & ((1U << KEY_GROUP_BITS) - 1);
    return &table->buckets[(hash + place_in_group) & table->mask];
}

static inline struct key_entry *bucket_first(const struct key_bucket *bucket)
{
    return (struct key_entry *)(uintptr_t)bucket->first; // NOLINT(performance-no-int-to-ptr): it is packed
}

static inline unsigned mark_of(uint64_t hash)
{
    return 1U << (hash >> ADDRESS_BITS) % MARK_BITS;
}

static inline void bucket_add(struct key_bucket *bucket, struct key_entry *entry, uint64_t hash)
{
    entry->next = bucket_first(bucket);
    *bucket = (struct key_bucket){(uintptr_t)entry, bucket->marks | mark_of(hash)};
}

/* The first object with the key in the chain from `entry` on, or NULL. */
static inline void *key_table_search(const struct key_table *table, struct key_entry *entry,
                                     const struct key *key)
{
    while (entry && !keys_equal(key_of_entry(table, entry), key))
        entry = entry->next;
    return entry;
}

static inline void *key_table_find(const struct key_table *table, const struct key *key, uint64_t hash)
{
    const struct key_bucket *bucket = key_table_bucket(table, key, hash);
    return bucket->marks & mark_of(hash) ? key_table_search(table, bucket_first(bucket), key) : NULL;
}

static inline void key_table_add(struct key_table *table, struct key_entry *entry, uint64_t hash)
{
    bucket_add(key_table_bucket(table, key_of_entry(table, entry), hash), entry, hash);
    if (table->count++ > MOST_KEYS_PER_BUCKET * table->mask)
        key_table_grow(table);
}

static inline void key_table_remove(struct key_table *table, struct key_entry *entry, uint64_t hash)
{
    struct key_bucket *bucket = key_table_bucket(table, key_of_entry(table, entry), hash);
    struct key_entry *before = bucket_first(bucket);
    table->count--;
    if (before == entry) {
        *bucket = (struct key_bucket){(uintptr_t)entry->next, entry->next ? bucket->marks : 0};
        return;
    }
    while (before->next != entry)
        before = before->next;
    before->next = entry->next;
}

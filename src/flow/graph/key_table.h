/* A hash table of objects that hold their own key and link. Keys that differ only in the low bits of their
 * last index share a hash and have neighbouring buckets, so a loop over an array stays in the cache. */
#pragma once

#include "flow/graph/key.h"

enum {
    KEY_GROUP_BITS = 4
};

/* The first member of each object. */
struct key_entry {
    struct key_entry *next;
};

struct key_table {
    struct key_entry **buckets;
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

static inline struct key_entry **key_table_bucket(const struct key_table *table, const struct key *key,
                                                  uint64_t hash)
{
    uint32_t place_in_group = (uint32_t)key_last_index(key) & ((1U << KEY_GROUP_BITS) - 1);
    return &table->buckets[(hash + place_in_group) & table->mask];
}

/* The first link from `link` on that points to an object with the key, or else the one that ends the chain.
 */
static inline struct key_entry **key_table_search(const struct key_table *table, struct key_entry **link,
                                                  const struct key *key)
{
    while (*link && !keys_equal(key_of_entry(table, *link), key))
        link = &(*link)->next;
    return link;
}

static inline struct key_entry **key_table_find(const struct key_table *table, const struct key *key,
                                                uint64_t hash)
{
    return key_table_search(table, key_table_bucket(table, key, hash), key);
}

/* All links are stale afterwards. */
static inline void key_table_add(struct key_table *table, struct key_entry *entry, uint64_t hash)
{
    struct key_entry **bucket = key_table_bucket(table, key_of_entry(table, entry), hash);
    entry->next = *bucket;
    *bucket = entry;
    if (table->count++ > table->mask)
        key_table_grow(table);
}

static inline void key_table_remove(struct key_table *table, struct key_entry *entry, uint64_t hash)
{
    struct key_entry **link = key_table_bucket(table, key_of_entry(table, entry), hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    table->count--;
}

#include "flow/graph/key_table.h"

#include <stdlib.h>

#include "base/memory.h"

/* Growing touches every object, so it is done seldom. */
enum {
    FIRST_BUCKETS = 32,
    GROWTH = 4,
    BUCKETS_AHEAD = 16
};

void key_table_init(struct key_table *table, size_t key_offset)
{
    *table = (struct key_table){.buckets = allocate(FIRST_BUCKETS, sizeof(struct key_bucket)),
                                .mask = FIRST_BUCKETS - 1,
                                .key_offset = key_offset};
}

void key_table_deinit(struct key_table *table)
{
    free(table->buckets);
}

void key_table_visit(const struct key_table *table, void (*visit)(void *context, void *object), void *context)
{
    for (size_t i = 0; i <= table->mask; i++) {
        const struct key_entry *soon = bucket_first(&table->buckets[(i + BUCKETS_AHEAD) & table->mask]);
        if (soon) {
            __builtin_prefetch(soon);
            __builtin_prefetch(key_of_entry(table, soon)->indices);
        }
        struct key_entry *next = NULL;
        for (struct key_entry *entry = bucket_first(&table->buckets[i]); entry; entry = next) {
            next = entry->next;
            visit(context, entry);
        }
    }
}

static void move_entry(void *context, void *object)
{
    struct key_table *table = context;
    struct key_entry *entry = object;
    const struct key *key = key_of_entry(table, entry);
    uint64_t hash = key_hash(key);
    bucket_add(key_table_bucket(table, key, hash), entry, hash);
}

void key_table_grow(struct key_table *table)
{
    struct key_table old = *table;
    size_t bucket_count = (old.mask + 1) * GROWTH;
    table->buckets = allocate(bucket_count, sizeof(struct key_bucket));
    table->mask = bucket_count - 1;
    key_table_visit(&old, move_entry, table);
    key_table_deinit(&old);
}

#include "flow/graph/key_table.h"

#include <stdlib.h>

#include "base/memory.h"

/* Growing touches every object, so it is done seldom. */
enum {
    FIRST_BUCKETS = 32,
    GROWTH = 4
};

void key_table_init(struct key_table *table, size_t key_offset)
{
    *table = (struct key_table){.buckets = allocate(FIRST_BUCKETS, sizeof(struct key_entry *)),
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
        struct key_entry *next = NULL;
        for (struct key_entry *entry = table->buckets[i]; entry; entry = next) {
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
    struct key_entry **bucket = key_table_bucket(table, key, key_hash(key));
    entry->next = *bucket;
    *bucket = entry;
}

void key_table_grow(struct key_table *table)
{
    struct key_table old = *table;
    size_t bucket_count = (old.mask + 1) * GROWTH;
    table->buckets = allocate(bucket_count, sizeof(struct key_entry *));
    table->mask = bucket_count - 1;
    key_table_visit(&old, move_entry, table);
    key_table_deinit(&old);
}

#include "flow/data/shards.h"

#include "base/containers.h"
#include "flow/graph/bytes.h"
#include "flow/graph/value.h"

enum {
    PREFETCH_DISTANCE = 4 * CACHE_LINE
};

struct store *store_create(void)
{
    struct store *store = allocate_aligned(1, sizeof *store);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        key_table_init(&store->shards[i].table, sizeof(struct datum));
    return store;
}

static bool is_pooled(size_t size)
{
    return !MEMORY_IS_CHECKED && size < sizeof(struct datum) + POOLED_SIZES * sizeof(uint64_t);
}

static struct key_entry **spares_for(struct shard *shard, size_t size)
{
    return &shard->spares[(size - sizeof(struct datum)) / sizeof(uint64_t)];
}

static void *take(struct store *store, struct shard *shard, size_t size)
{
    if (!is_pooled(size)) {
        shard->owns_more = true;
        return flow_allocate(size);
    }
    struct key_entry **spares = spares_for(shard, size);
    struct key_entry *spare = *spares;
    if (spare) {
        *spares = spare->next;
        return spare;
    }
    if (shard->fresh_size < size) {
        shard->fresh = arena_take_piece(&store->arena);
        shard->fresh_size = ARENA_PIECE_SIZE;
    }
    char *memory = shard->fresh;
    shard->fresh += size;
    shard->fresh_size -= size;
    /* Releasing the lock would otherwise wait for the stores into cold memory. */
    __builtin_prefetch(memory + PREFETCH_DISTANCE, true);
    __builtin_prefetch(memory + PREFETCH_DISTANCE + CACHE_LINE, true);
    return memory;
}

static void give_back(struct shard *shard, struct datum *datum)
{
    if (!is_pooled(datum_size(datum))) {
        free(datum);
        return;
    }
    struct key_entry **spares = spares_for(shard, datum_size(datum));
    datum->entry.next = *spares;
    *spares = &datum->entry;
}

static void destroy_datum(void *shard, void *object)
{
    struct datum *datum = object;
    value_release(datum_value(datum));
    if (datum->sharing)
        arrfree(datum->sharing->holders);
    free(datum->sharing);
    give_back(shard, datum);
}

void store_destroy(struct store *store)
{
    for (struct shard *shard = store->shards; shard < store->shards + SHARD_COUNT; shard++) {
        if (shard->owns_more)
            key_table_visit(&shard->table, destroy_datum, shard);
        key_table_deinit(&shard->table);
    }
    arena_free(&store->arena);
    free(store);
}

void store_visit(struct store *store, void (*visit)(void *context, void *datum), void *context)
{
    for (size_t i = 0; i < SHARD_COUNT; i++)
        key_table_visit(&store->shards[i].table, visit, context);
}

void slot_renew(struct slot *slot, const uint8_t *trail, size_t trail_size)
{
    size_t size = datum_size_for(slot->key, trail_size);
    struct datum *datum = take(slot->worker->runtime->store, slot->shard, size);
    *datum = slot->datum ? *slot->datum : (struct datum){.state = DATUM_AWAITED};
    datum->trail_size = (uint8_t)trail_size;
    void *after_key = copy_few(datum + 1, slot->key, key_size(slot->key));
    if (trail_size)
        copy_few(after_key, trail, trail_size);
    if (slot->datum)
        slot_clear(slot);
    key_table_add(&slot->shard->table, &datum->entry, slot->hash);
    slot->datum = datum;
    slot->key = datum_key(datum);
    worker_count_bytes(slot->worker, (int64_t)size);
}

void slot_clear(struct slot *slot)
{
    worker_count_bytes(slot->worker, -(int64_t)datum_size(slot->datum));
    key_table_remove(&slot->shard->table, &slot->datum->entry, slot->hash);
    give_back(slot->shard, slot->datum);
    slot->datum = NULL;
}

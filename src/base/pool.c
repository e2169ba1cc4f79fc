#include "base/pool.h"

#include <stdint.h>

#include "base/cache.h"

/* Slabs double, so that a pool of few objects stays small. */
enum {
    OBJECTS_IN_FIRST_SLAB = 8,
    LARGE_SLAB_BYTES = 32 * 1024
};

static void add_slab(struct pool *pool, size_t size)
{
    if (pool->slab_bytes < LARGE_SLAB_BYTES)
        pool->slab_bytes = pool->slab_bytes ? 2 * pool->slab_bytes : OBJECTS_IN_FIRST_SLAB * size;
    struct pool_link *slab = reallocate(NULL, sizeof *slab + CACHE_LINE_BYTES + pool->slab_bytes);
    slab->next = pool->slabs;
    pool->slabs = slab;
    char *start = (char *)(slab + 1);
    pool->fresh = start + CACHE_LINE_BYTES - (uintptr_t)start % CACHE_LINE_BYTES;
    pool->fresh_bytes = pool->slab_bytes;
}

void *pool_take_fresh(struct pool *pool, size_t size)
{
    if (pool->fresh_bytes < size)
        add_slab(pool, size);
    void *object = pool->fresh;
    pool->fresh += size;
    pool->fresh_bytes -= size;
    return object;
}

void pool_free(struct pool *pool)
{
    while (pool->slabs) {
        struct pool_link *slab = pool->slabs;
        pool->slabs = slab->next;
        free(slab);
    }
    *pool = (struct pool){0};
}

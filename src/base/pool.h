/* Hands out objects of one size from large slabs, so that those made together lie together. A zeroed pool is
 * empty. Where memory is checked, each object comes from malloc(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/memory.h"

struct pool {
    struct pool_link *spare; /* the objects that were given back, the latest first */
    struct pool_link *slabs;
    char *fresh; /* the unused part of the latest slab */
    size_t fresh_bytes;
    size_t slab_bytes;
};

struct pool_link {
    struct pool_link *next;
};

void *pool_take_fresh(struct pool *pool, size_t size);

/* The object is not zeroed. */
static inline void *pool_take(struct pool *pool, size_t size)
{
    struct pool_link *object = pool->spare;
    if (!object)
        return MEMORY_IS_CHECKED ? reallocate(NULL, size) : pool_take_fresh(pool, size);
    pool->spare = object->next;
    __builtin_prefetch(pool->spare);
    return object;
}

static inline void pool_give_back(struct pool *pool, void *object)
{
    if (MEMORY_IS_CHECKED) {
        free(object);
        return;
    }
    struct pool_link *link = object;
    link->next = pool->spare;
    pool->spare = link;
}

/* All objects must have been given back. The pool is empty afterwards. */
void pool_free(struct pool *pool);

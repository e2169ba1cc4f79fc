/* What a process's handles stand for. Every rank has one with all predefined datatypes, and every new shape
 * looks into it, so it is smaller and quicker than a general map. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct handle_entry {
    uint64_t handle;
    const void *meaning; /* NULL in a free slot */
};

struct handle_map {
    struct handle_entry *slots;
    uint32_t slot_count; /* 0, or a power of two */
    uint32_t count;
};

static inline uint32_t handle_map_home(const struct handle_map *map, uint64_t handle)
{
    enum {
        HALF_WORD_BITS = 32
    };
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((handle * golden_ratio >> HALF_WORD_BITS) * map->slot_count >> HALF_WORD_BITS);
}

/* The handle's slot, or the free one that it would take. The map must have slots. */
static inline struct handle_entry *handle_map_slot(const struct handle_map *map, uint64_t handle)
{
    uint32_t index = handle_map_home(map, handle);
    while (map->slots[index].meaning && map->slots[index].handle != handle)
        index = (index + 1) & (map->slot_count - 1);
    return &map->slots[index];
}

/* NULL if the handle is unknown. */
static inline const void *handle_map_get(const struct handle_map *map, uint64_t handle)
{
    return map->slots ? handle_map_slot(map, handle)->meaning : NULL;
}

/* A `meaning` of NULL makes the handle unknown. */
void handle_map_set(struct handle_map *map, uint64_t handle, const void *meaning);
void handle_map_free(struct handle_map *map);

#include "model/mpi/handle_map.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    LEAST_SLOTS = 16,
    SLOTS_PER_FREE_ONE = 8
};

static void grow(struct handle_map *map)
{
    struct handle_map old = *map;
    map->slot_count = old.slot_count ? 2 * old.slot_count : LEAST_SLOTS;
    map->slots = allocate(map->slot_count, sizeof *map->slots);
    for (uint32_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].meaning)
            *handle_map_slot(map, old.slots[i].handle) = old.slots[i];
    }
    free(old.slots);
}

/* A search ends at a free slot, so the entries behind this one are placed again. */
static void vacate(struct handle_map *map, struct handle_entry *slot)
{
    uint32_t mask = map->slot_count - 1;
    slot->meaning = NULL;
    map->count--;
    for (uint32_t i = ((uint32_t)(slot - map->slots) + 1) & mask; map->slots[i].meaning; i = (i + 1) & mask) {
        struct handle_entry entry = map->slots[i];
        map->slots[i].meaning = NULL;
        *handle_map_slot(map, entry.handle) = entry;
    }
}

void handle_map_set(struct handle_map *map, uint64_t handle, const void *meaning)
{
    if (!handle_map_get(map, handle)) {
        if (!meaning)
            return;
        if (++map->count > map->slot_count - map->slot_count / SLOTS_PER_FREE_ONE)
            grow(map);
    }
    struct handle_entry *slot = handle_map_slot(map, handle);
    if (meaning)
        *slot = (struct handle_entry){handle, meaning};
    else
        vacate(map, slot);
}

void handle_map_free(struct handle_map *map)
{
    free(map->slots);
    *map = (struct handle_map){0};
}

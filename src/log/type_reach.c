#include "log/type_reach.h"

enum {
    /* Any two variables are one stride apart. */
    LEAST_REGULAR_COPIES = 3,
    MAX_VISITS = 64 * 1024
};

/* Addresses from MPI_BOTTOM may wrap on the way to a sum that is in range. */
static int64_t sum(int64_t first, int64_t second)
{
    return (int64_t)((uint64_t)first + (uint64_t)second);
}

int64_t type_map_anchor(const struct type_map *map)
{
    int64_t offset = 0;
    for (; map->block_count > 0; map = map->blocks[0].child)
        offset = sum(offset, map->blocks[0].offset);
    return offset;
}

struct search {
    int64_t size;
    int visits_left;
};

static bool lies_inside(const struct search *search, const struct type_map *map, int64_t origin)
{
    return sum(origin, map->low) >= 0 && sum(origin, map->high) <= search->size;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TYPE_DEPTH
static bool block_crosses(struct search *search, const struct type_block *block, int64_t origin)
{
    const struct type_map *child = block->child;
    int64_t first = sum(origin, block->offset);
    if (search->visits_left-- <= 0)
        return false;
    if (lies_inside(search, child, first)) {
        int64_t last = sum(first, (block->count - 1) * block->stride);
        bool is_regular = block->count >= LEAST_REGULAR_COPIES || block->stride == child->extent;
        return !lies_inside(search, child, last) && (is_regular || sum(last, child->low) < search->size) &&
               (is_regular || sum(last, child->high) > 0);
    }
    if (child->block_count == 0)
        return first >= 0 && first < search->size;
    for (size_t i = 0; i < child->block_count; i++) {
        if (block_crosses(search, &child->blocks[i], first))
            return true;
    }
    return false;
}

bool type_map_overruns(const struct type_map *map, int64_t count, int64_t anchor, int64_t size)
{
    struct search search = {size, MAX_VISITS};
    int64_t origin = (int64_t)((uint64_t)anchor - (uint64_t)type_map_anchor(map));
    return anchor >= size || block_crosses(&search, &(struct type_block){map, 0, count, map->extent}, origin);
}

#include "log/type_map.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "log/type_signature.h"

const struct basic_facts BASIC_TYPES[BASIC_TYPE_LIMIT] = {
#define BASIC(name, class) [BASIC_##name] = {"MPI_" #name, CLASS_##class},
#include "log/mpi_types.def"
#undef BASIC
};

const struct type_map *type_map_of_basic(enum basic_type basic, int64_t size)
{
    struct type_map *map = size > 0 ? malloc(sizeof *map) : NULL;
    if (!map)
        return NULL;
    *map = (struct type_map){.basic = basic,
                             .size = size,
                             .elements = 1,
                             .extent = size,
                             .high = size,
                             .only_element = map,
                             .is_dense = true,
                             .has_packed = basic == BASIC_PACKED,
                             .references = 1};
    signature_prepare(map);
    return map;
}

static bool span_of_block(const struct type_block *block, int64_t *low, int64_t *high)
{
    int64_t travel = 0;
    return !__builtin_mul_overflow(block->count - 1, block->stride, &travel) &&
           !__builtin_add_overflow(block->offset, block->child->low, low) &&
           !__builtin_add_overflow(block->offset, block->child->high, high) &&
           !__builtin_add_overflow(*low, travel < 0 ? travel : 0, low) &&
           !__builtin_add_overflow(*high, travel > 0 ? travel : 0, high);
}

static bool block_is_dense(const struct type_block *block)
{
    return block->child->is_dense && (block->count == 1 || block->stride == block->child->size);
}

static bool add_block(struct type_map *map, const struct type_block *block)
{
    const struct type_map *child = block->child;
    int64_t size = 0;
    int64_t low = 0;
    int64_t high = 0;
    if (child->depth >= MAX_TYPE_DEPTH || !span_of_block(block, &low, &high) ||
        __builtin_mul_overflow(child->size, block->count, &size) ||
        __builtin_add_overflow(map->size, size, &map->size))
        return false;
    bool is_first = map->block_count == 0;
    bool is_alike =
        map->only_element && child->only_element && map->only_element->basic == child->only_element->basic;
    map->only_element = is_first || is_alike ? child->only_element : NULL;
    map->is_dense &= block_is_dense(block) && (is_first || low == map->high);
    map->low = is_first || low < map->low ? low : map->low;
    map->high = is_first || high > map->high ? high : map->high;
    map->elements += child->elements * block->count;
    map->lacks_places |= child->lacks_places;
    map->has_packed |= child->has_packed;
    map->depth = child->depth < map->depth ? map->depth : child->depth + 1;
    map->blocks[map->block_count++] = *block;
    type_map_retain(child);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TYPE_DEPTH
static void destroy(struct type_map *map)
{
    for (size_t i = 0; i < map->block_count; i++)
        type_map_release(map->blocks[i].child);
    free(map);
}

const struct type_map *type_map_of_blocks(const struct type_block *blocks, size_t count, int64_t extent)
{
    struct type_map *map = malloc(sizeof *map + count * sizeof *blocks);
    if (!map)
        return NULL;
    *map = (struct type_map){.extent = extent, .is_dense = true, .references = 1};
    for (const struct type_block *block = blocks; block < blocks + count; block++) {
        if (block->count == 0 || (block->child && block->child->size == 0))
            continue;
        if (!block->child || block->count < 0 || !add_block(map, block)) {
            destroy(map);
            return NULL;
        }
    }
    signature_prepare(map);
    return map;
}

const struct type_map *type_map_retain(const struct type_map *map)
{
    if (map)
        atomic_fetch_add(&((struct type_map *)map)->references, 1);
    return map;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TYPE_DEPTH
void type_map_release(const struct type_map *map)
{
    struct type_map *owned = (struct type_map *)map;
    if (owned && atomic_fetch_sub(&owned->references, 1) == 1)
        destroy(owned);
}

bool type_map_span(const struct type_map *map, int64_t count, int64_t *low, int64_t *high)
{
    return map->size > 0 && count > 0 &&
           span_of_block(&(struct type_block){map, 0, count, map->extent}, low, high);
}

struct walk {
    enum walk_grain grain;
    type_run_visitor *visit;
    void *context;
};

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TYPE_DEPTH
static bool walk_block(const struct walk *walk, const struct type_block *block, int64_t origin)
{
    const struct type_map *child = block->child;
    bool is_one_run = child->is_dense && (walk->grain == WALK_BYTES || child->only_element);
    int64_t at = offset_moved(origin, 1, block->offset);
    if (is_one_run && block_is_dense(block)) {
        struct type_run run = {offset_moved(at, 1, child->low), child->size * block->count,
                               child->only_element};
        return walk->visit(&run, walk->context);
    }
    for (int64_t copy = 0; copy < block->count; copy++, at = offset_moved(at, 1, block->stride)) {
        struct type_run run = {offset_moved(at, 1, child->low), child->size, child->only_element};
        if (is_one_run && !walk->visit(&run, walk->context))
            return false;
        for (size_t i = 0; !is_one_run && i < child->block_count; i++) {
            if (!walk_block(walk, &child->blocks[i], at))
                return false;
        }
    }
    return true;
}

bool type_map_walk(const struct type_map *map, int64_t count, enum walk_grain grain, type_run_visitor *visit,
                   void *context)
{
    struct walk walk = {grain, visit, context};
    return count <= 0 || map->size == 0 ||
           walk_block(&walk, &(struct type_block){map, 0, count, map->extent}, 0);
}

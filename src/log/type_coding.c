#include "log/type_coding.h"

#include <stdlib.h>

#include "log/varint.h"

enum {
    VALUES_PER_BLOCK = 4,
    NOT_WRITTEN = -1
};

struct encoder {
    uint64_t *values;
    size_t room;
    size_t count; /* may pass the room that there is */
    size_t node_count;
    const struct type_map *nodes[MAX_LOGGED_NODES];
};

static void put(struct encoder *encoder, uint64_t value)
{
    if (encoder->count < encoder->room)
        encoder->values[encoder->count] = value;
    encoder->count++;
}

static void put_signed(struct encoder *encoder, int64_t value)
{
    put(encoder, varint_from_signed(value));
}

static int64_t position_of(const struct encoder *encoder, const struct type_map *map)
{
    for (size_t i = encoder->node_count; i-- > 0;) {
        if (encoder->nodes[i] == map)
            return (int64_t)i;
    }
    return NOT_WRITTEN;
}

/* Without their places, neighbouring blocks of one child are one block. */
static void put_blocks(struct encoder *encoder, const struct type_map *map, bool merges)
{
    size_t count_at = encoder->count;
    int64_t written = 0;
    put(encoder, 0);
    for (size_t i = 0; i < map->block_count; i++, written++) {
        struct type_block block = map->blocks[i];
        while (merges && i + 1 < map->block_count && map->blocks[i + 1].child == block.child)
            block.count += map->blocks[++i].count;
        put_signed(encoder, position_of(encoder, block.child));
        put_signed(encoder, merges ? 0 : block.offset);
        put_signed(encoder, block.count);
        put_signed(encoder, merges ? 0 : block.stride);
    }
    if (count_at < encoder->room)
        encoder->values[count_at] = varint_from_signed(written);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TYPE_DEPTH
static bool put_node(struct encoder *encoder, const struct type_map *map)
{
    if (position_of(encoder, map) != NOT_WRITTEN)
        return true;
    for (size_t i = 0; i < map->block_count; i++) {
        if (!put_node(encoder, map->blocks[i].child))
            return false;
    }
    put(encoder, map->basic);
    if (map->basic) {
        put_signed(encoder, map->size);
    } else {
        bool merges = map->block_count > MAX_LOGGED_BLOCKS;
        put_signed(encoder, map->extent);
        put_signed(encoder, map->low);
        put_signed(encoder, map->high);
        put_signed(encoder, merges || map->lacks_places);
        put_blocks(encoder, map, merges);
    }
    if (encoder->node_count == MAX_LOGGED_NODES || encoder->count > encoder->room)
        return false;
    encoder->nodes[encoder->node_count++] = map;
    return true;
}

size_t type_map_encode(const struct type_map *map, uint64_t *values, size_t room)
{
    struct encoder encoder = {.room = room};
    encoder.values = values;
    return put_node(&encoder, map) ? encoder.count : 0;
}

struct decoder {
    const uint64_t *at;
    const uint64_t *end;
    bool ran_out;
    size_t node_count;
    const struct type_map *nodes[MAX_LOGGED_NODES];
};

static int64_t take_signed(struct decoder *decoder)
{
    decoder->ran_out |= decoder->at == decoder->end;
    return decoder->ran_out ? 0 : varint_to_signed(*decoder->at++);
}

static const struct type_map *take_blocks(struct decoder *decoder, int64_t extent)
{
    uint64_t count = (uint64_t)take_signed(decoder);
    if (count > (size_t)(decoder->end - decoder->at) / VALUES_PER_BLOCK)
        return NULL;
    struct type_block *blocks = calloc(count + 1, sizeof *blocks);
    for (size_t i = 0; blocks && i < count; i++) {
        uint64_t child = (uint64_t)take_signed(decoder);
        blocks[i].child = child < decoder->node_count ? decoder->nodes[child] : NULL;
        blocks[i].offset = take_signed(decoder);
        blocks[i].count = take_signed(decoder);
        blocks[i].stride = take_signed(decoder);
    }
    const struct type_map *map = blocks ? type_map_of_blocks(blocks, count, extent) : NULL;
    free(blocks);
    return map;
}

static const struct type_map *take_node(struct decoder *decoder)
{
    uint64_t basic = *decoder->at++;
    if (basic != BASIC_NONE)
        return basic < BASIC_TYPE_LIMIT ? type_map_of_basic(basic, take_signed(decoder)) : NULL;
    int64_t extent = take_signed(decoder);
    int64_t low = take_signed(decoder);
    int64_t high = take_signed(decoder);
    bool lacks_places = take_signed(decoder);
    struct type_map *map = (struct type_map *)take_blocks(decoder, extent);
    if (map && lacks_places) {
        map->low = low;
        map->high = high;
        map->lacks_places = true;
        map->is_dense = false;
    }
    return map;
}

const struct type_map *type_map_decode(const uint64_t *values, size_t count)
{
    struct decoder decoder = {.at = values, .end = values + count};
    const struct type_map *last = NULL;
    while (decoder.at < decoder.end && decoder.node_count < MAX_LOGGED_NODES && (last = take_node(&decoder)))
        decoder.nodes[decoder.node_count++] = last;
    const struct type_map *map = decoder.at == decoder.end && !decoder.ran_out ? type_map_retain(last) : NULL;
    for (size_t i = 0; i < decoder.node_count; i++)
        type_map_release(decoder.nodes[i]);
    return map;
}

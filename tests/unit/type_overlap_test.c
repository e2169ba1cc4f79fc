#include "log/type_overlap.h"

#include <string.h>

#include "support/testing.h"

enum {
    ROUNDS = 20000,
    MEMORY = 1 << 14,
    MIDDLE = MEMORY / 2,
    DEPTH = 3,
    MOST_BLOCKS = 3,
    MOST_COPIES = 3,
    REACH = 40,
    ELEMENT = 8,
    ROWS = 1 << 24,
    COLUMNS = 1000,
    SCATTERED = 3000,
    SHUFFLE = 1009,
};

static int64_t random_distance(void)
{
    return random_below(2 * REACH) - REACH;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by DEPTH
static const struct type_map *random_map(int depth, int64_t favourite_stride)
{
    if (depth == 0 || random_below(4) == 0)
        return type_map_of_basic(BASIC_BYTE, 1 + random_below(3));
    struct type_block blocks[MOST_BLOCKS];
    size_t count = 1 + (size_t)random_below(MOST_BLOCKS);
    for (size_t i = 0; i < count; i++) {
        blocks[i].child = random_map(depth - 1, favourite_stride);
        blocks[i].offset = random_distance();
        blocks[i].count = 1 + random_below(MOST_COPIES);
        blocks[i].stride = random_below(2) ? favourite_stride : random_distance();
    }
    const struct type_map *map = type_map_of_blocks(blocks, count, random_distance());
    for (size_t i = 0; i < count; i++)
        type_map_release(blocks[i].child);
    return map;
}

/* Counts how often each byte is named, straight from the definition. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by DEPTH
static void paint(uint16_t *memory, const struct type_block *block, int64_t origin)
{
    for (int64_t copy = 0; copy < block->count; copy++) {
        int64_t at = origin + block->offset + copy * block->stride;
        for (int64_t byte = 0; block->child->basic && byte < block->child->size; byte++)
            memory[at + byte]++;
        for (size_t i = 0; i < block->child->block_count; i++)
            paint(memory, &block->child->blocks[i], at);
    }
}

static struct type_data random_data(uint16_t *memory, int64_t favourite_stride)
{
    struct type_data data = {.map = random_map(random_below(DEPTH + 1), favourite_stride)};
    data.count = 1 + random_below(MOST_COPIES);
    data.origin = MIDDLE + random_distance();
    memset(memory, 0, MEMORY * sizeof *memory);
    paint(memory, &(struct type_block){data.map, 0, data.count, data.map->extent}, data.origin);
    return data;
}

static void random_maps_agree_with_painting_their_bytes(void **state)
{
    (void)state;
    static uint16_t left[MEMORY];
    static uint16_t right[MEMORY];
    int overlaps = 0;
    int repeats = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        int64_t stride = random_distance();
        struct type_data first = random_data(left, stride);
        struct type_data second = random_data(right, stride);
        int64_t low = 0;
        int64_t high = 0;
        assert_true(type_map_span(first.map, first.count, &low, &high));
        bool is_shared = false;
        bool is_repeated = false;
        for (int64_t byte = first.origin + low; byte < first.origin + high; byte++) {
            is_shared |= left[byte] && right[byte];
            is_repeated |= left[byte] > 1;
        }
        int64_t at = first.origin + low + random_below((int)(high - low));
        assert_int_equal(type_data_holds(&first, at), left[at] > 0);
        assert_int_equal(type_data_overlap(&first, &second, &at), is_shared);
        assert_true(!is_shared || (left[at] && right[at]));
        assert_int_equal(type_data_overlaps_itself(&first, &at), is_repeated);
        assert_true(!is_repeated || left[at] > 1);
        overlaps += is_shared;
        repeats += is_repeated;
        type_map_release(first.map);
        type_map_release(second.map);
    }
    assert_in_range(overlaps, ROUNDS / 10, ROUNDS - ROUNDS / 10);
    assert_in_range(repeats, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void huge_columns_are_decided(void **state)
{
    (void)state;
    const int64_t row = (int64_t)COLUMNS * ELEMENT;
    const struct type_map *element = type_map_of_basic(BASIC_DOUBLE, ELEMENT);
    const struct type_map *column =
        type_map_of_blocks(&(struct type_block){element, 0, ROWS, row}, 1, ELEMENT);
    struct type_data first = {column, 1, 0};
    int64_t at = 0;
    assert_false(type_data_overlap(&first, &(struct type_data){column, COLUMNS - 1, ELEMENT}, &at));
    assert_true(type_data_overlap(&first, &(struct type_data){column, 1, (ROWS - 1) * row}, &at));
    assert_int_equal(at, (ROWS - 1) * row);
    assert_true(type_data_overlap(&first, &(struct type_data){element, COLUMNS, (ROWS / 2) * row}, &at));
    assert_int_equal(at, (ROWS / 2) * row);
    type_map_release(column);
    type_map_release(element);
}

static void long_lists_of_scattered_blocks_are_decided(void **state)
{
    (void)state;
    static struct type_block blocks[SCATTERED];
    const struct type_map *element = type_map_of_basic(BASIC_DOUBLE, ELEMENT);
    for (int64_t i = 0; i < SCATTERED; i++)
        blocks[i] = (struct type_block){element, i * SHUFFLE % SCATTERED * 2 * ELEMENT, 1, 0};
    const struct type_map *even = type_map_of_blocks(blocks, SCATTERED, 0);
    blocks[SCATTERED - 1].offset = blocks[SCATTERED - 2].offset;
    const struct type_map *repeating = type_map_of_blocks(blocks, SCATTERED, 0);
    blocks[SCATTERED - 1].offset += ELEMENT;
    const struct type_map *one_odd = type_map_of_blocks(blocks, SCATTERED, 0);

    struct type_data odd = {even, 1, ELEMENT};
    int64_t at = 0;
    assert_false(type_data_overlap(&odd, &(struct type_data){even, 1, 0}, &at));
    assert_true(type_data_overlap(&odd, &(struct type_data){one_odd, 1, 0}, &at));
    assert_int_equal(at, blocks[SCATTERED - 1].offset);
    assert_false(type_data_overlaps_itself(&odd, &at));
    assert_true(type_data_overlaps_itself(&(struct type_data){repeating, 1, 0}, &at));
    assert_int_equal(at, blocks[SCATTERED - 2].offset);
    type_map_release(one_odd);
    type_map_release(repeating);
    type_map_release(even);
    type_map_release(element);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_maps_agree_with_painting_their_bytes),
        cmocka_unit_test(huge_columns_are_decided),
        cmocka_unit_test(long_lists_of_scattered_blocks_are_decided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Type maps, their signatures and their coding, against expanded lists of elements. */
#include "log/type_coding.h"
#include "log/type_signature.h"
#include "support/testing.h"

enum {
    ROUNDS = 3000,
    MOST_LEVELS = 3,
    MOST_BLOCKS = 3,
    MOST_COPIES = 4,
    FARTHEST = 40,
    DAMAGED_VALUES = 2,
    FEWEST_LATE_DIFFERENCES = 100,
};

static const int64_t HUGE_COUNT = INT64_C(1) << 28;

struct element {
    enum basic_type basic;
    int64_t offset;
};

static const struct type_map *random_basic(void)
{
    return random_below(MOST_COPIES) ? type_map_of_basic(BASIC_INT, sizeof(int))
                                     : type_map_of_basic(BASIC_DOUBLE, sizeof(double));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_LEVELS
static const struct type_map *random_map(int levels)
{
    if (levels == 0)
        return random_basic();
    struct type_block blocks[MOST_BLOCKS];
    size_t count = 1 + (size_t)random_below(MOST_BLOCKS);
    for (size_t i = 0; i < count; i++) {
        const struct type_map *child = random_map(random_below(levels));
        int64_t stride = random_below(2) ? child->extent : random_below(2 * FARTHEST) - FARTHEST;
        blocks[i] = (struct type_block){child, random_below(FARTHEST), random_below(MOST_COPIES), stride};
    }
    const struct type_map *map = type_map_of_blocks(blocks, count, random_below(FARTHEST));
    for (size_t i = 0; i < count; i++)
        type_map_release(blocks[i].child);
    return map;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_LEVELS
static void expand(const struct type_map *map, int64_t origin, struct element **elements)
{
    if (map->basic)
        arrput(*elements, ((struct element){map->basic, origin}));
    for (const struct type_block *block = map->blocks; block < map->blocks + map->block_count; block++) {
        for (int64_t copy = 0; copy < block->count; copy++)
            expand(block->child, origin + block->offset + copy * block->stride, elements);
    }
}

static struct element *elements_of(struct signature signature)
{
    struct element *elements = NULL;
    for (int64_t item = 0; item < signature.count; item++)
        expand(signature.map, item * signature.map->extent, &elements);
    return elements;
}

static void signatures_differ_where_their_elements_do(void **state)
{
    (void)state;
    int late_differences = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct signature first = {random_map(MOST_LEVELS), random_below(MOST_COPIES)};
        struct signature second = {random_map(MOST_LEVELS), random_below(MOST_COPIES)};
        struct element *firsts = elements_of(first);
        struct element *seconds = elements_of(second);
        int64_t expected = SIGNATURES_AGREE;
        for (ptrdiff_t i = 0; i < arrlen(firsts) && i < arrlen(seconds) && expected == SIGNATURES_AGREE; i++)
            expected = firsts[i].basic == seconds[i].basic ? SIGNATURES_AGREE : i;
        assert_int_equal(signature_elements(first), arrlen(firsts));
        assert_int_equal(signature_first_difference(first, second), expected);
        if (expected != SIGNATURES_AGREE)
            assert_int_equal(signature_element(first, expected)->basic, firsts[expected].basic);
        late_differences += expected > 0;
        arrfree(firsts);
        arrfree(seconds);
        type_map_release(first.map);
        type_map_release(second.map);
    }
    assert_true(late_differences > FEWEST_LATE_DIFFERENCES);
}

static void huge_signatures_are_not_expanded(void **state)
{
    (void)state;
    const struct type_map *whole = type_map_of_basic(BASIC_INT, sizeof(int));
    const struct type_map *real = type_map_of_basic(BASIC_FLOAT, sizeof(float));
    const struct type_map *pair =
        type_map_of_blocks((struct type_block[]){{whole, 0, 1, 0}, {real, 0, 1, 0}}, 2, 0);
    const struct type_map *row = type_map_of_blocks(&(struct type_block){pair, 0, HUGE_COUNT, 0}, 1, 0);
    const struct type_map *spoilt =
        type_map_of_blocks((struct type_block[]){{row, 0, HUGE_COUNT - 1, 0}, {whole, 0, 2, 0}}, 2, 0);
    struct signature pairs = {pair, HUGE_COUNT * HUGE_COUNT};
    assert_int_equal(signature_first_difference(pairs, (struct signature){row, HUGE_COUNT}),
                     SIGNATURES_AGREE);
    assert_int_equal(signature_first_difference(pairs, (struct signature){spoilt, 1}),
                     2 * HUGE_COUNT * (HUGE_COUNT - 1) + 1);
    const struct type_map *maps[] = {whole, real, pair, row, spoilt};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        type_map_release(maps[i]);
}

static bool list_elements(const struct type_run *run, void *context)
{
    struct element **elements = context;
    for (int64_t at = 0; at < run->length; at += run->element->size)
        arrput(*elements, ((struct element){run->element->basic, run->offset + at}));
    return true;
}

static void a_decoded_map_walks_through_the_same_elements(void **state)
{
    (void)state;
    static uint64_t values[MAX_LOGGED_VALUES];
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct signature original = {random_map(MOST_LEVELS), random_below(MOST_COPIES)};
        size_t count = type_map_encode(original.map, values, COUNT_OF(values));
        const struct type_map *decoded = type_map_decode(values, count);
        struct element *expected = elements_of(original);
        struct element *walked = NULL;
        assert_true(type_map_walk(decoded, original.count, WALK_ELEMENTS, list_elements, &walked));
        assert_int_equal(arrlen(walked), arrlen(expected));
        for (ptrdiff_t i = 0; i < arrlen(expected); i++) {
            assert_int_equal(walked[i].basic, expected[i].basic);
            assert_int_equal(walked[i].offset, expected[i].offset);
        }
        assert_int_equal(type_map_encode(original.map, values, count - 1), 0);

        /* The sanitizers judge what becomes of a damaged list. */
        for (int damaged = 0; damaged < DAMAGED_VALUES; damaged++)
            values[random_below((int)count)] =
                random_below(2) ? random_bits() : (uint64_t)random_below(MOST_COPIES);
        type_map_release(type_map_decode(values, count));
        arrfree(expected);
        arrfree(walked);
        type_map_release(decoded);
        type_map_release(original.map);
    }
}

static void a_long_list_keeps_its_signature_and_bounds(void **state)
{
    (void)state;
    static uint64_t values[MAX_LOGGED_VALUES];
    static struct type_block blocks[MAX_LOGGED_BLOCKS + 1];
    const struct type_map *whole = type_map_of_basic(BASIC_INT, sizeof(int));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = (struct type_block){whole, (int64_t)i * FARTHEST, 1, 0};
    const struct type_map *list = type_map_of_blocks(blocks, COUNT_OF(blocks), 0);
    const struct type_map *decoded = type_map_decode(values, type_map_encode(list, values, COUNT_OF(values)));
    assert_true(decoded->lacks_places);
    assert_int_equal(decoded->elements, COUNT_OF(blocks));
    assert_int_equal(decoded->high, list->high);
    type_map_release(decoded);
    type_map_release(list);
    type_map_release(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_differ_where_their_elements_do),
        cmocka_unit_test(huge_signatures_are_not_expanded),
        cmocka_unit_test(a_decoded_map_walks_through_the_same_elements),
        cmocka_unit_test(a_long_list_keeps_its_signature_and_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

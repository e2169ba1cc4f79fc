/* However the ranks' listings are merged on their way up, the root gets the same. */
#include "debug/inspection/listings.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "support/testing.h"

enum {
    ROUNDS = 300,
    RANKS = 9,
    KEYS = 30,
    MOST = 5,
    ONE_IN = 8
};

/* As a node with that one rank would answer. `holders` has a bit for each rank, by key. */
static json_t *listing_of(int rank, const unsigned *holders)
{
    json_t *entries = json_array();
    int count = 0;
    for (int key = 0; key < KEYS; key++) {
        if (holders[key] & 1U << rank && count++ < MOST)
            json_array_append_new(entries, json_pack("{s[i]}", "key", key));
    }
    json_t *item = json_pack("{sos{sis{sisi}}}", "entries", entries, "tally", "count", count, "ranks",
                             "least", rank, "greatest", rank);
    return listings_merge(json_pack("{s[{soso}]so}", "items", "ranks", ranks_range(rank, rank), "item", item,
                                    "answered", ranks_range(rank, rank)),
                          MOST);
}

static json_t *merge_in_any_order(const unsigned *holders)
{
    json_t **listings = NULL;
    for (int rank = 0; rank < RANKS; rank++)
        arrput(listings, listing_of(rank, holders));
    arrput(listings, json_object());
    while (arrlen(listings) > 1) {
        int place = random_below((int)arrlen(listings));
        json_t *taken = listings[place];
        arrdelswap(listings, place);
        listings_reduce(listings[random_below((int)arrlen(listings))], taken);
        json_decref(taken);
    }
    json_t *merged = listings[0];
    arrfree(listings);
    return merged;
}

static void expect_first_keys(const json_t *merged, const unsigned *holders)
{
    const json_t *entries = json_object_get(merged, "items");
    size_t place = 0;
    for (int key = 0; key < KEYS && place < MOST; key++) {
        if (!holders[key])
            continue;
        const json_t *told_key = json_array_get(json_object_get(folded_item(merged, place), "key"), 0);
        assert_int_equal(json_integer_value(told_key), key);
        const json_t *ranks = json_object_get(json_array_get(entries, place++), "ranks");
        for (int rank = 0; rank < RANKS; rank++)
            assert_int_equal(ranks_have(ranks, rank), holders[key] >> rank & 1);
    }
    assert_int_equal(json_array_size(entries), place);
}

static void the_root_gets_the_first_keys_and_all_counts(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        unsigned holders[KEYS] = {0};
        int count = 0;
        for (int i = 0; i < KEYS * RANKS; i++) {
            bool holds = random_below(ONE_IN) == 0;
            holders[i / RANKS] |= (unsigned)holds << i % RANKS;
            count += holds;
        }
        json_t *merged = merge_in_any_order(holders);
        expect_first_keys(merged, holders);
        assert_int_equal(member_number(json_object_get(merged, "tally"), "count"), count);
        const json_t *extremes = json_object_get(json_object_get(merged, "tally"), "ranks");
        assert_int_equal(member_number(extremes, "least"), 0);
        assert_int_equal(member_number(extremes, "greatest"), RANKS - 1);
        assert_int_equal(ranks_count(json_object_get(merged, "answered")), RANKS);
        json_decref(merged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_root_gets_the_first_keys_and_all_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

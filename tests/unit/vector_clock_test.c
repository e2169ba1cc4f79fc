/* The trees, with their sharing and their short cuts, against plain arrays. */
#include "model/mpi/history/vector_clock.h"

#include "support/testing.h"

enum {
    LARGEST_SIZE = 300,
    HOLDERS = 6, /* their clocks only grow */
    CLOCKS = 12, /* the others are copies, which come and go */
    ROUNDS = 40,
    CHANGES = 400
};

struct twin {
    struct vector_clock *tree;
    uint64_t ticks[LARGEST_SIZE];
};

static void change(struct twin *twins, int size, uint64_t now)
{
    int index = random_below(CLOCKS);
    int holder = index < HOLDERS ? index : NO_HOLDER;
    struct twin *twin = &twins[index];
    const struct twin *other = &twins[random_below(CLOCKS)];
    int choice = random_below(3);
    if (choice == 0) {
        int rank = random_below(size);
        uint64_t tick = 1 + random_bits() % now;
        clock_advance(&twin->tree, holder, size, rank, tick);
        twin->ticks[rank] = tick > twin->ticks[rank] ? tick : twin->ticks[rank];
    } else if (choice == 1 || holder != NO_HOLDER) {
        clock_join(&twin->tree, holder, other->tree);
        for (int rank = 0; rank < size; rank++)
            twin->ticks[rank] =
                other->ticks[rank] > twin->ticks[rank] ? other->ticks[rank] : twin->ticks[rank];
    } else if (twin != other) {
        clock_retain(other->tree);
        clock_release(twin->tree);
        *twin = *other;
    }
}

static void assert_twins_agree(const struct twin *twin, int size)
{
    uint64_t known[LARGEST_SIZE] = {0};
    for (int rank = 0; rank < size; rank++)
        known[rank] = clock_knows(twin->tree, rank);
    assert_int_equal(memcmp(known, twin->ticks, sizeof known), 0);
}

static void trees_know_what_arrays_do(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        random_seed(seed);
        int size = 1 + random_below(LARGEST_SIZE);
        struct twin twins[CLOCKS] = {0};
        for (uint64_t now = 1; now <= CHANGES; now++) {
            change(twins, size, now);
            for (const struct twin *twin = twins; twin < twins + CLOCKS; twin++)
                assert_twins_agree(twin, size);
        }
        for (struct twin *twin = twins; twin < twins + CLOCKS; twin++)
            clock_release(twin->tree);
        assert_int_equal(clock_costs().alive, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_know_what_arrays_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/interval_tree.h"

#include "support/testing.h"

enum {
    NODES = 200,
    ROUNDS = 20000,
    SPACE = 1000,
    LONGEST = 60,
    SORTED_NODES = 100000,
    MOST_DEPTH = 100
};

static struct interval nodes[SORTED_NODES];

static bool count_visit(struct interval *node, void *visits)
{
    ((int *)visits)[node - nodes]++;
    return true;
}

static struct interval random_interval(void)
{
    uintptr_t low = (uintptr_t)random_below(SPACE);
    return (struct interval){.low = low, .high = low + 1 + (uintptr_t)random_below(LONGEST)};
}

static void a_search_finds_what_a_scan_finds(void **state)
{
    (void)state;
    struct interval *tree = NULL;
    bool is_inside[NODES] = {false};
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        int chosen = random_below(NODES);
        if (is_inside[chosen]) {
            interval_remove(&tree, &nodes[chosen]);
        } else {
            nodes[chosen] = random_interval();
            interval_insert(&tree, &nodes[chosen]);
        }
        is_inside[chosen] = !is_inside[chosen];

        struct interval sought = random_interval();
        int visits[NODES] = {0};
        assert_true(interval_visit(tree, sought.low, sought.high, count_visit, visits));
        for (int i = 0; i < NODES; i++)
            assert_int_equal(visits[i],
                             is_inside[i] && nodes[i].low < sought.high && sought.low < nodes[i].high);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is shallow if the test passes
static int depth_of(const struct interval *tree)
{
    if (!tree)
        return 0;
    int left = depth_of(tree->children[0]);
    int right = depth_of(tree->children[1]);
    return 1 + (left > right ? left : right);
}

static void sorted_input_keeps_it_shallow(void **state)
{
    (void)state;
    struct interval *tree = NULL;
    for (uintptr_t i = 0; i < SORTED_NODES; i++) {
        nodes[i] = (struct interval){.low = i, .high = i + 1};
        interval_insert(&tree, &nodes[i]);
    }
    assert_in_range(depth_of(tree), 1, MOST_DEPTH);
    for (size_t i = 0; i < SORTED_NODES; i++)
        interval_remove(&tree, &nodes[i]);
    assert_null(tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_what_a_scan_finds),
        cmocka_unit_test(sorted_input_keeps_it_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

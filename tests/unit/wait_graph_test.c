/* The wait graph against its definition, worked out slowly. */
#include "model/wait_graph.h"
#include "support/testing.h"

enum {
    NODES = 9,
    LINKS = 14,
    ROUNDS = 4000,
    LONG_CHAIN = 200 * 1000
};

struct truth {
    enum gate gates[NODES];
    bool is_actor[NODES];
    bool links[NODES][NODES];
    bool blames[NODES][NODES];
    bool is_released[NODES];
};

static void release_slowly(struct truth *truth)
{
    for (int pass = 0; pass < NODES; pass++) {
        for (int node = 0; node < NODES; node++) {
            bool all = true;
            bool any = false;
            for (int input = 0; input < NODES; input++) {
                all &= !truth->links[node][input] || truth->is_released[input];
                any |= truth->links[node][input] && truth->is_released[input];
            }
            truth->is_released[node] = truth->gates[node] == GATE_ALL ? all : any;
        }
    }
}

static void close_blame(struct truth *truth)
{
    for (int via = 0; via < NODES; via++) {
        for (int from = 0; from < NODES && !truth->is_released[via]; from++) {
            for (int to = 0; to < NODES; to++)
                truth->blames[from][to] |= truth->blames[from][via] && truth->blames[via][to];
        }
    }
}

static bool is_truly_root(const struct truth *truth, int node)
{
    for (int other = 0; other < NODES; other++) {
        if (truth->is_actor[other] && !truth->is_released[other] && truth->blames[node][other] &&
            !truth->blames[other][node])
            return false;
    }
    return truth->is_actor[node] && !truth->is_released[node];
}

static struct wait_graph *random_graph(struct truth *truth)
{
    struct wait_graph *graph = wait_graph_create();
    for (int node = 0; node < NODES; node++) {
        truth->gates[node] = random_below(2) ? GATE_ALL : GATE_ANY;
        truth->is_actor[node] = random_below(2);
        wait_graph_add(graph, truth->gates[node], truth->is_actor[node]);
    }
    for (int link = 0; link < LINKS; link++) {
        int node = random_below(NODES);
        int input = random_below(NODES);
        enum link_kind kind = random_below(4) ? LINK_BLAMES : LINK_EXCUSES;
        truth->links[node][input] = true;
        truth->blames[node][input] |= kind == LINK_BLAMES;
        wait_graph_link(graph, node, input, kind);
    }
    return graph;
}

static void random_graphs_agree_with_the_definition(void **state)
{
    (void)state;
    int roots = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct truth truth = {0};
        struct wait_graph *graph = random_graph(&truth);
        wait_graph_solve(graph);
        release_slowly(&truth);
        close_blame(&truth);
        for (int node = 0; node < NODES; node++) {
            assert_int_equal(wait_graph_is_released(graph, node), truth.is_released[node]);
            assert_int_equal(wait_graph_is_root(graph, node), is_truly_root(&truth, node));
            roots += wait_graph_is_root(graph, node);
        }
        wait_graph_destroy(graph);
    }
    assert_true(roots > ROUNDS);
}

static void a_long_chain_has_its_root_at_the_far_end(void **state)
{
    (void)state;
    struct wait_graph *graph = wait_graph_create();
    for (int node = 0; node < LONG_CHAIN; node++)
        wait_graph_add(graph, GATE_ANY, true);
    for (int node = 0; node + 1 < LONG_CHAIN; node++)
        wait_graph_link(graph, node, node + 1, LINK_BLAMES);
    wait_graph_solve(graph);
    for (int node = 0; node < LONG_CHAIN; node++)
        assert_int_equal(wait_graph_is_root(graph, node), node == LONG_CHAIN - 1);
    wait_graph_destroy(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_the_definition),
        cmocka_unit_test(a_long_chain_has_its_root_at_the_far_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

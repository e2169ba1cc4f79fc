/* Random graphs give the values of a direct evaluation, wherever their parts are placed. */
#include "cluster.h"
#include "flow/net/letter.h"

enum {
    NODES = 200,
    MOST_INPUTS = 4,
    ROUNDS = 36,
    MOST_THREADS = 3,
    PLACEMENTS = PARLENS_FLOW_WITH_OUTPUT + 1,
    MIXING_FACTOR = 31
};

enum {
    KIND_MAIN,
    KIND_LOOP,
    KIND_NODE
};
enum family {
    FAMILY_PLAIN,
    FAMILY_MAPPED,
    FAMILY_REPLICATED,
    FAMILY_EVERY_OTHER,
    FAMILIES
};
enum freeing {
    FREED_NEVER,
    FREED_BY_COUNT,
    FREED_BY_WRITER,
    FREEINGS
};

static const size_t SIZES[] = {0, sizeof(int64_t), LARGEST_ENCLOSED_VALUE,
                               LARGEST_ENCLOSED_VALUE + sizeof(int64_t)};

struct node {
    int32_t inputs[MOST_INPUTS];
    size_t input_count;
    enum family family;
    enum freeing freeing;
    size_t size; /* 0 for an integer */
    int32_t readers;
    enum parlens_flow_placement placement;
    int rank;
    uint64_t expected;

    _Atomic unsigned runs;
    uint64_t result;
    int ran_on;
};

static struct node nodes[NODES];
static int32_t spawn_order[NODES];

struct names {
    struct parlens_flow_name of[FAMILIES];
};

static uint64_t number_in(struct parlens_flow_value value)
{
    if (value.type == PARLENS_FLOW_INT)
        return (uint64_t)value.as.integer;
    const uint64_t *words = parlens_flow_bytes(value);
    return words[0] == words[parlens_flow_size(value) / sizeof *words - 1] ? words[0] : 0;
}

static void run_node(struct parlens_flow_context *context)
{
    int32_t index = parlens_flow_counter(context);
    struct node *node = &nodes[index];
    node->runs++;
    node->ran_on = parlens_flow_rank();
    node->result = (uint64_t)index;
    for (size_t i = 0; i < parlens_flow_input_count(context); i++)
        node->result = node->result * MIXING_FACTOR + number_in(parlens_flow_input(context, i));
    struct parlens_flow_value value =
        node->size ? parlens_flow_block(node->size) : parlens_flow_int((int64_t)node->result);
    for (size_t i = 0; i < node->size / sizeof(uint64_t); i++)
        ((uint64_t *)parlens_flow_bytes(value))[i] = node->result;
    parlens_flow_set(context, 0, value,
                     node->freeing == FREED_BY_COUNT ? node->readers : PARLENS_FLOW_UNLIMITED);
    /* All its readers have asked for it by now in logical time, though not in fact. */
    const struct names *names = parlens_flow_arguments(context);
    if (node->freeing == FREED_BY_WRITER)
        parlens_flow_delete(context, &KEY_AT(names->of[node->family], index));
}

static void run_loop(struct parlens_flow_context *context)
{
    const struct names *names = parlens_flow_arguments(context);
    int32_t index = spawn_order[parlens_flow_counter(context)];
    const struct node *node = &nodes[index];
    struct parlens_flow_key inputs[MOST_INPUTS];
    for (size_t i = 0; i < node->input_count; i++)
        inputs[i] = (struct parlens_flow_key){names->of[nodes[node->inputs[i]].family], 1, &node->inputs[i]};
    parlens_flow_spawn(
        context, &(struct parlens_flow_task){KIND_NODE, names, sizeof *names, inputs, node->input_count,
                                             &KEY_AT(names->of[node->family], index), 1, .counter = index,
                                             .placement = node->placement, .rank = node->rank});
}

static void run_main(struct parlens_flow_context *context)
{
    struct names names;
    for (unsigned i = 0; i < FAMILIES; i++)
        names.of[i] = parlens_flow_declare(context, i);
    parlens_flow_spawn(context,
                       &(struct parlens_flow_task){KIND_LOOP, &names, sizeof names, .last = NODES - 1});
}

static bool scatter(const void *data, const struct parlens_flow_key *key, int64_t *rank)
{
    (void)data;
    *rank = -key->indices[0] / 2;
    return true;
}

static const struct parlens_flow_kind KINDS[] = {
    {"main", PARLENS_FLOW_CALL, .run = run_main},
    {"loop", PARLENS_FLOW_FOR, .run = run_loop},
    {"node", PARLENS_FLOW_COMPUTE, .run = run_node},
};

static const struct parlens_flow_declaration DECLARATIONS[FAMILIES] = {
    {.name = "plain"},
    {"mapped", .home = scatter},
    {"replicated", .replicate_every = 1},
    {"every_other", .replicate_every = 2},
};

static void add_input(struct node *node, int32_t input)
{
    bool is_new = true;
    for (size_t i = 0; i < node->input_count; i++)
        is_new &= node->inputs[i] != input;
    nodes[input].readers += is_new;
    node->inputs[node->input_count++] = input;
    node->expected = node->expected * MIXING_FACTOR + nodes[input].expected;
}

static void make_graph(bool counts_all_reads)
{
    for (int32_t i = 0; i < NODES; i++) {
        struct node *node = memset(&nodes[i], 0, sizeof *node);
        node->family = (enum family)random_below(FAMILIES);
        node->freeing = counts_all_reads ? FREED_BY_COUNT : (enum freeing)random_below(FREEINGS);
        node->size = SIZES[random_below(COUNT_OF(SIZES))];
        node->placement = (enum parlens_flow_placement)random_below(PLACEMENTS);
        node->rank = random_below(NODES);
        node->expected = (uint64_t)i;
        for (int count = i ? random_below(MOST_INPUTS + 1) : 0; count > 0; count--)
            add_input(node, random_below(2) ? random_below(i) : i - 1);
        int32_t place = random_below(i + 1);
        spawn_order[i] = spawn_order[place];
        spawn_order[place] = i;
    }
}

static struct cluster check_random_graph(int round, bool counts_all_reads)
{
    random_seed((uint64_t)round + 1);
    make_graph(counts_all_reads);
    struct cluster cluster = {.ranks = 1 + round % MOST_RANKS, .threads = 1 + random_below(MOST_THREADS)};
    assert_int_equal(cluster_run(&cluster, PROGRAM_OF(KINDS, DECLARATIONS), KIND_MAIN), ENDING_FINISHED);
    for (const struct node *node = nodes; node < nodes + NODES; node++) {
        assert_int_equal(node->runs, 1);
        assert_int_equal(node->result, node->expected);
        if (node->placement == PARLENS_FLOW_ON_RANK)
            assert_int_equal(node->ran_on, node->rank % cluster.ranks);
    }
    return cluster;
}

static void results_do_not_depend_on_placement(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++)
        check_random_graph(round, false);
}

static void counted_reads_free_every_value_and_copy(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS / 2; round++) {
        struct cluster cluster = check_random_graph(round, true);
        assert_int_equal(cluster.value_bytes, 0);
        assert_int_equal(cluster.graph_bytes, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_do_not_depend_on_placement),
        cmocka_unit_test(counted_reads_free_every_value_and_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

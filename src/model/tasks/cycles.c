#include "model/tasks/cycles.h"

#include "base/containers.h"

enum {
    NO_NODE = -1
};

enum visit {
    UNVISITED,
    ON_PATH,
    LEFT
};

/* Each search touches only its own knot, so all of them together take linear time. */
struct search {
    const struct hang *hang;
    bool *is_taken; /* by node, as are the next two */
    uint8_t *visits;
    int *came_from;
    int *knot; /* a vector of its nodes, the earliest fragment first */
};

/* All that a root waits for in vain waits for it in turn. */
static void gather_knot(struct search *search, int root)
{
    const struct hang *hang = search->hang;
    ARRAY_CLEAR(search->knot);
    arrput(search->knot, root);
    search->is_taken[root] = true;
    ptrdiff_t earliest = 0;
    for (ptrdiff_t i = 0; i < arrlen(search->knot); i++) {
        const struct fragment *fragment = hang_fragment_at(hang, search->knot[i]);
        if (fragment && fragment_precedes(fragment, hang_fragment_at(hang, search->knot[earliest])))
            earliest = i;
        struct wait_walk walk = wait_graph_inputs(hang->graph, search->knot[i]);
        for (int input = 0; wait_walk_next(&walk, &input);) {
            if (search->is_taken[input] || wait_graph_is_released(hang->graph, input))
                continue;
            search->is_taken[input] = true;
            arrput(search->knot, input);
        }
    }
    search->knot[0] = search->knot[earliest];
    search->knot[earliest] = root;
}

static bool may_pass(const struct search *search, int node, enum certainty weakest)
{
    return !wait_graph_is_released(search->hang->graph, node) &&
           hang_certainty_at(search->hang, node) <= weakest;
}

struct path_step {
    int node;
    struct wait_walk inputs;
};

static int node_on_cycle_from(struct search *search, int start, enum certainty weakest)
{
    const struct wait_graph *graph = search->hang->graph;
    struct path_step *path = NULL;
    int found = NO_NODE;
    arrput(path, ((struct path_step){start, wait_graph_inputs(graph, start)}));
    search->visits[start] = ON_PATH;
    while (arrlen(path) > 0 && found == NO_NODE) {
        int input = NO_NODE;
        if (!wait_walk_next(&arrlast(path).inputs, &input)) {
            search->visits[arrpop(path).node] = LEFT;
        } else if (may_pass(search, input, weakest) && search->visits[input] == ON_PATH) {
            found = input;
        } else if (may_pass(search, input, weakest) && search->visits[input] == UNVISITED) {
            search->visits[input] = ON_PATH;
            arrput(path, ((struct path_step){input, wait_graph_inputs(graph, input)}));
        }
    }
    arrfree(path);
    return found;
}

static int node_on_cycle(struct search *search, enum certainty weakest)
{
    int found = NO_NODE;
    FOR_EACH (node, search->knot)
        search->visits[*node] = UNVISITED;
    FOR_EACH (node, search->knot) {
        if (found == NO_NODE && search->visits[*node] == UNVISITED && may_pass(search, *node, weakest))
            found = node_on_cycle_from(search, *node, weakest);
    }
    return found;
}

/* A vector of the nodes of the shortest cycle through `start`, in which each is waited for by the next. It is
 * empty if there is none. */
static int *shortest_cycle(struct search *search, int start, enum certainty weakest)
{
    FOR_EACH (node, search->knot)
        search->came_from[*node] = NO_NODE;
    int *queue = NULL;
    arrput(queue, start);
    for (ptrdiff_t i = 0; i < arrlen(queue) && search->came_from[start] == NO_NODE; i++) {
        struct wait_walk walk = wait_graph_inputs(search->hang->graph, queue[i]);
        for (int input = 0; wait_walk_next(&walk, &input);) {
            if (!may_pass(search, input, weakest) || search->came_from[input] != NO_NODE)
                continue;
            search->came_from[input] = queue[i];
            arrput(queue, input);
        }
    }
    arrfree(queue);
    int *nodes = NULL;
    for (int node = search->came_from[start]; node != NO_NODE; node = search->came_from[node]) {
        arrput(nodes, node);
        if (node == start)
            break;
    }
    return nodes;
}

static struct cycle cycle_of_nodes(const struct hang *hang, const int *nodes)
{
    ptrdiff_t count = arrlen(nodes);
    ptrdiff_t start = 0;
    const struct fragment *earliest = NULL;
    for (ptrdiff_t i = 0; i < count; i++) {
        const struct fragment *fragment = hang_fragment_at(hang, nodes[i]);
        if (fragment && fragment_precedes(fragment, earliest)) {
            earliest = fragment;
            start = i;
        }
    }
    struct cycle cycle = {0};
    for (ptrdiff_t i = 0; i < count; i++) {
        int node = nodes[(start + count - i) % count];
        if (!cycle.steps || hang_fragment_at(hang, node))
            arrput(cycle.steps, (struct cycle_step){.fragment = hang_fragment_at(hang, node)});
        else if (hang_key_at(hang, node))
            arrlast(cycle.steps).awaited = hang_key_at(hang, node);
        else
            arrlast(cycle.steps).certainty = hang_certainty_at(hang, node);
        if (hang_certainty_at(hang, node) > cycle.certainty)
            cycle.certainty = hang_certainty_at(hang, node);
    }
    return cycle;
}

static struct cycle cycle_of_knot(struct search *search)
{
    int *nodes = NULL;
    for (enum certainty weakest = CERTAIN; !nodes && weakest <= VAGUE; weakest++) {
        nodes = shortest_cycle(search, search->knot[0], weakest);
        int other = nodes ? NO_NODE : node_on_cycle(search, weakest);
        if (other != NO_NODE)
            nodes = shortest_cycle(search, other, weakest);
    }
    struct cycle cycle = cycle_of_nodes(search->hang, nodes);
    arrfree(nodes);
    return cycle;
}

struct cycle *cycles_find(const struct hang *hang)
{
    size_t count = (size_t)hang_node_count(hang) + 1;
    struct search search = {.hang = hang,
                            .is_taken = allocate(count, sizeof(bool)),
                            .visits = allocate(count, sizeof(uint8_t)),
                            .came_from = allocate(count, sizeof(int))};
    struct cycle *cycles = NULL;
    for (int node = 0; node < arrlen(hang->evidence->fragments); node++) {
        if (search.is_taken[node] || !wait_graph_is_root(hang->graph, node))
            continue;
        gather_knot(&search, node);
        arrput(cycles, cycle_of_knot(&search));
    }
    free(search.is_taken);
    free(search.visits);
    free(search.came_from);
    arrfree(search.knot);
    return cycles;
}

void cycles_free(struct cycle *cycles)
{
    FOR_EACH (cycle, cycles)
        arrfree(cycle->steps);
    arrfree(cycles);
}

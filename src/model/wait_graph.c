#include "model/wait_graph.h"

#include "base/containers.h"

enum {
    NONE = -1
};

struct link {
    int node;
    int input;
    int next_of_node;
    int next_of_input;
    enum link_kind kind;
};

struct node {
    enum gate gate;
    bool is_actor;
    bool is_released;
    int unreleased_inputs;
    int first_input;
    int first_use;

    /* For Tarjan's strongly connected components. */
    int visit;
    int lowest;
    int next_link;
    int component;
};

struct component {
    bool has_actor;
    bool blames_other_actor;
};

struct wait_graph {
    struct node *nodes;
    struct link *links;
    struct component *components;
};

struct wait_graph *wait_graph_create(void)
{
    return NEW(struct wait_graph);
}

void wait_graph_destroy(struct wait_graph *graph)
{
    if (!graph)
        return;
    arrfree(graph->nodes);
    arrfree(graph->links);
    arrfree(graph->components);
    free(graph);
}

int wait_graph_add(struct wait_graph *graph, enum gate gate, bool is_actor)
{
    struct node node = {.gate = gate,
                        .is_actor = is_actor,
                        .first_input = NONE,
                        .first_use = NONE,
                        .visit = NONE,
                        .component = NONE};
    arrput(graph->nodes, node);
    return (int)arrlen(graph->nodes) - 1;
}

void wait_graph_link(struct wait_graph *graph, int node, int input, enum link_kind kind)
{
    struct link link = {node, input, graph->nodes[node].first_input, graph->nodes[input].first_use, kind};
    graph->nodes[node].first_input = (int)arrlen(graph->links);
    graph->nodes[input].first_use = (int)arrlen(graph->links);
    graph->nodes[node].unreleased_inputs++;
    arrput(graph->links, link);
}

static void release_all_that_can_be(struct wait_graph *graph)
{
    int *released = NULL;
    FOR_EACH (node, graph->nodes) {
        node->is_released = node->gate == GATE_ALL && node->unreleased_inputs == 0;
        if (node->is_released)
            arrput(released, (int)(node - graph->nodes));
    }
    while (arrlen(released) > 0) {
        int input = arrpop(released);
        for (int use = graph->nodes[input].first_use; use != NONE; use = graph->links[use].next_of_input) {
            struct node *node = &graph->nodes[graph->links[use].node];
            node->unreleased_inputs--;
            if (!node->is_released && (node->gate == GATE_ANY || node->unreleased_inputs == 0)) {
                node->is_released = true;
                arrput(released, graph->links[use].node);
            }
        }
    }
    arrfree(released);
}

static bool is_open_blame(const struct wait_graph *graph, const struct link *link)
{
    return link->kind == LINK_BLAMES && !graph->nodes[link->input].is_released;
}

/* Takes the nodes from `head` up off the stack. Every component that they blame is already closed. */
static void close_component(struct wait_graph *graph, int **stack, int head)
{
    int number = (int)arrlen(graph->components);
    struct component component = {0};
    int member = NONE;
    while (member != head && arrlen(*stack) > 0) {
        member = arrpop(*stack);
        struct node *node = &graph->nodes[member];
        node->component = number;
        component.has_actor |= node->is_actor;
        for (int at = node->first_input; at != NONE; at = graph->links[at].next_of_node) {
            int other = graph->nodes[graph->links[at].input].component;
            if (is_open_blame(graph, &graph->links[at]) && other != NONE && other != number)
                component.blames_other_actor |=
                    graph->components[other].has_actor || graph->components[other].blames_other_actor;
        }
    }
    arrput(graph->components, component);
}

/* With a path of its own and no recursion, as a chain of waits can be as long as the job is wide. */
static void find_components_from(struct wait_graph *graph, int start, int *visits)
{
    int *path = NULL;
    int *stack = NULL;
    arrput(path, start);
    while (arrlen(path) > 0) {
        struct node *node = &graph->nodes[arrlast(path)];
        if (node->visit == NONE) {
            node->visit = node->lowest = (*visits)++;
            node->next_link = node->first_input;
            arrput(stack, arrlast(path));
        }
        if (node->next_link == NONE) {
            int finished = arrpop(path);
            if (node->lowest == node->visit)
                close_component(graph, &stack, finished);
            continue;
        }
        const struct link *link = &graph->links[node->next_link];
        const struct node *input = &graph->nodes[link->input];
        if (is_open_blame(graph, link) && input->visit == NONE) {
            arrput(path, link->input);
            continue;
        }
        if (is_open_blame(graph, link) && input->component == NONE && input->lowest < node->lowest)
            node->lowest = input->lowest;
        node->next_link = link->next_of_node;
    }
    arrfree(path);
    arrfree(stack);
}

void wait_graph_solve(struct wait_graph *graph)
{
    release_all_that_can_be(graph);
    int visits = 0;
    FOR_EACH (node, graph->nodes) {
        if (!node->is_released && node->visit == NONE)
            find_components_from(graph, (int)(node - graph->nodes), &visits);
    }
}

bool wait_graph_is_released(const struct wait_graph *graph, int node)
{
    return graph->nodes[node].is_released;
}

bool wait_graph_is_root(const struct wait_graph *graph, int node)
{
    const struct node *actor = &graph->nodes[node];
    return actor->is_actor && !actor->is_released && !graph->components[actor->component].blames_other_actor;
}

struct wait_walk wait_graph_inputs(const struct wait_graph *graph, int node)
{
    return (struct wait_walk){graph, graph->nodes[node].first_input, false};
}

struct wait_walk wait_graph_waiters(const struct wait_graph *graph, int node)
{
    return (struct wait_walk){graph, graph->nodes[node].first_use, true};
}

bool wait_walk_next(struct wait_walk *walk, int *node)
{
    if (walk->link == NONE)
        return false;
    const struct link *link = &walk->graph->links[walk->link];
    *node = walk->is_over_waiters ? link->node : link->input;
    walk->link = walk->is_over_waiters ? link->next_of_input : link->next_of_node;
    return true;
}

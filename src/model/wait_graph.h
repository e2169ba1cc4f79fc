/* An AND/OR wait-for graph, for any programming model.
 *
 * A node is released when all of its inputs are, or when any is. What is never released is a knot and all
 * that waits behind it. Time and memory are linear in the links, so waiters that share a condition should
 * share its node. */
#pragma once

#include <stdbool.h>

enum gate {
    GATE_ALL, /* with no inputs, it is free */
    GATE_ANY, /* with no inputs, it is never released */
};

enum link_kind {
    LINK_BLAMES,  /* the input owes the node something */
    LINK_EXCUSES, /* the input's progress could release the node, but it owes nothing */
};

struct wait_graph;

struct wait_graph *wait_graph_create(void);
void wait_graph_destroy(struct wait_graph *graph);

/* An actor is a thread or a task, as opposed to a condition. Returns the node's number. */
int wait_graph_add(struct wait_graph *graph, enum gate gate, bool is_actor);
void wait_graph_link(struct wait_graph *graph, int node, int input, enum link_kind kind);

/* Call it once, after the last link. */
void wait_graph_solve(struct wait_graph *graph);

bool wait_graph_is_released(const struct wait_graph *graph, int node);

/* Whether an unreleased actor is at the root of its chain: each actor that it blames, however indirectly,
 * blames it in turn. The others only wait behind a root. */
bool wait_graph_is_root(const struct wait_graph *graph, int node);

/* Goes through the nodes that one node is linked to, or from. */
struct wait_walk {
    const struct wait_graph *graph;
    int link;
    bool is_over_waiters;
};

struct wait_walk wait_graph_inputs(const struct wait_graph *graph, int node);
struct wait_walk wait_graph_waiters(const struct wait_graph *graph, int node);

/* Returns false at the end. */
bool wait_walk_next(struct wait_walk *walk, int *node);

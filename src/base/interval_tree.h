/* A set of address ranges that finds those which meet a given one, in logarithmic time. The caller owns the
 * nodes, so nothing is allocated. Safe in a probe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct interval {
    uintptr_t low; /* it is [low, high), and must not change while it is in a tree */
    uintptr_t high;
    uintptr_t reach; /* the greatest `high` in its subtree */
    struct interval *children[2];
};

/* A tree is the pointer to its root, and NULL when it is empty. */
void interval_insert(struct interval **tree, struct interval *node);
void interval_remove(struct interval **tree, const struct interval *node);

/* Returns whether to go on. It must not change the tree. */
typedef bool interval_visitor(struct interval *node, void *context);

/* Visits the nodes that meet [low, high), in the order of their starts. False if the visitor stopped it. */
bool interval_visit(struct interval *tree, uintptr_t low, uintptr_t high, interval_visitor *visit,
                    void *context);

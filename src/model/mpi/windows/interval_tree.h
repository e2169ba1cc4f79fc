/* Finds the ranges that overlap a given one, in time that is logarithmic in their number. Ranges are numbered
 * from 0 as they are added, and leave only all at once. A zeroed tree is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* [low, high) */
struct interval {
    int64_t low;
    int64_t high;
    int owner;
};

struct interval_tree {
    struct interval_node *nodes; /* a vector */
    uint32_t root;
};

/* Returns the number of an equal interval, or else of the one that it adds. */
size_t interval_tree_put(struct interval_tree *tree, struct interval interval);

/* Returns whether to go on. */
typedef bool interval_visitor(size_t number, void *context);

/* Returns false if the visitor stopped it. */
bool interval_tree_visit(const struct interval_tree *tree, int64_t low, int64_t high, interval_visitor *visit,
                         void *context);

void interval_tree_clear(struct interval_tree *tree);
void interval_tree_free(struct interval_tree *tree);

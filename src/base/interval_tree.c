/* A treap, whose priorities are hashes of the nodes' addresses. */
#include "base/interval_tree.h"

#include <stddef.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum side {
    LEFT,
    RIGHT
};

static uint64_t priority(const struct interval *node)
{
    uintptr_t address = (uintptr_t)node;
    return XXH3_64bits(&address, sizeof address);
}

static enum side side_for(const struct interval *node, const struct interval *parent)
{
    if (node->low != parent->low)
        return node->low > parent->low ? RIGHT : LEFT;
    return (uintptr_t)node > (uintptr_t)parent ? RIGHT : LEFT;
}

static void update_reach(struct interval *node)
{
    node->reach = node->high;
    for (enum side side = LEFT; side <= RIGHT; side++) {
        if (node->children[side] && node->children[side]->reach > node->reach)
            node->reach = node->children[side]->reach;
    }
}

static void lift_child(struct interval **tree, enum side side)
{
    struct interval *parent = *tree;
    struct interval *child = parent->children[side];
    parent->children[side] = child->children[!side];
    child->children[!side] = parent;
    update_reach(parent);
    *tree = child;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the tree, which is balanced
void interval_insert(struct interval **tree, struct interval *node)
{
    struct interval *root = *tree;
    if (root) {
        enum side side = side_for(node, root);
        interval_insert(&root->children[side], node);
        if (root->children[side] == node && priority(node) > priority(root))
            lift_child(tree, side);
    } else {
        node->children[LEFT] = node->children[RIGHT] = NULL;
        *tree = node;
    }
    update_reach(*tree);
}

void interval_remove(struct interval **tree, const struct interval *node)
{
    struct interval *left = node->children[LEFT];
    struct interval *right = node->children[RIGHT];
    if (*tree == node && (!left || !right)) {
        *tree = left ? left : right;
        return;
    }
    if (*tree == node)
        lift_child(tree, priority(left) > priority(right) ? LEFT : RIGHT);
    interval_remove(&(*tree)->children[side_for(node, *tree)], node);
    update_reach(*tree);
}

bool interval_visit(struct interval *tree, uintptr_t low, uintptr_t high, interval_visitor *visit,
                    void *context)
{
    for (; tree && tree->reach > low; tree = tree->children[RIGHT]) {
        if (!interval_visit(tree->children[LEFT], low, high, visit, context))
            return false;
        if (tree->low >= high)
            break;
        if (tree->high > low && !visit(tree, context))
            return false;
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

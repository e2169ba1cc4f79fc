/* An AA tree, ordered by the intervals' starts. A link is a node's number plus one. */
#include "model/mpi/windows/interval_tree.h"

#include "base/containers.h"

enum {
    NO_LINK = 0
};

struct interval_node {
    struct interval interval;
    int64_t reach; /* the highest end in its subtree */
    uint32_t left;
    uint32_t right;
    uint32_t level;
};

static struct interval_node *node_at(const struct interval_tree *tree, uint32_t link)
{
    return &tree->nodes[link - 1];
}

static uint32_t level_at(const struct interval_tree *tree, uint32_t link)
{
    return link == NO_LINK ? 0 : node_at(tree, link)->level;
}

static int compare(const struct interval *first, const struct interval *second)
{
    if (first->low != second->low)
        return first->low < second->low ? -1 : 1;
    if (first->high != second->high)
        return first->high < second->high ? -1 : 1;
    return first->owner - second->owner;
}

static void update_reach(const struct interval_tree *tree, struct interval_node *node)
{
    node->reach = node->interval.high;
    if (node->left != NO_LINK && node_at(tree, node->left)->reach > node->reach)
        node->reach = node_at(tree, node->left)->reach;
    if (node->right != NO_LINK && node_at(tree, node->right)->reach > node->reach)
        node->reach = node_at(tree, node->right)->reach;
}

/* These two return the subtree's new top. */
static uint32_t skew(const struct interval_tree *tree, uint32_t link)
{
    struct interval_node *node = node_at(tree, link);
    uint32_t top = node->left;
    if (level_at(tree, top) != node->level)
        return link;
    node->left = node_at(tree, top)->right;
    node_at(tree, top)->right = link;
    node_at(tree, top)->reach = node->reach;
    update_reach(tree, node);
    return top;
}

static uint32_t split(const struct interval_tree *tree, uint32_t link)
{
    struct interval_node *node = node_at(tree, link);
    uint32_t top = node->right;
    if (top == NO_LINK || level_at(tree, node_at(tree, top)->right) != node->level)
        return link;
    node->right = node_at(tree, top)->left;
    node_at(tree, top)->left = link;
    node_at(tree, top)->level++;
    node_at(tree, top)->reach = node->reach;
    update_reach(tree, node);
    return top;
}

/* `placed` links to the new node, and is changed to an equal one if there is one. */
// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced
static uint32_t insert(const struct interval_tree *tree, uint32_t link, uint32_t *placed)
{
    if (link == NO_LINK)
        return *placed;
    struct interval_node *node = node_at(tree, link);
    const struct interval *interval = &node_at(tree, *placed)->interval;
    int order = compare(interval, &node->interval);
    if (order == 0) {
        *placed = link;
        return link;
    }
    node->reach = interval->high > node->reach ? interval->high : node->reach;
    if (order < 0)
        node->left = insert(tree, node->left, placed);
    else
        node->right = insert(tree, node->right, placed);
    return split(tree, skew(tree, link));
}

size_t interval_tree_put(struct interval_tree *tree, struct interval interval)
{
    arrput(tree->nodes, ((struct interval_node){.interval = interval, .reach = interval.high, .level = 1}));
    uint32_t placed = (uint32_t)arrlenu(tree->nodes);
    tree->root = insert(tree, tree->root, &placed);
    if (placed != arrlenu(tree->nodes))
        (void)arrpop(tree->nodes);
    return placed - 1;
}

struct search {
    const struct interval_tree *tree;
    int64_t low;
    int64_t high;
    interval_visitor *visit;
    void *context;
};

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced
static bool search_below(const struct search *search, uint32_t link)
{
    while (link != NO_LINK && node_at(search->tree, link)->reach > search->low) {
        const struct interval_node *node = node_at(search->tree, link);
        if (!search_below(search, node->left))
            return false;
        if (node->interval.low >= search->high)
            break;
        if (node->interval.high > search->low && !search->visit(link - 1, search->context))
            return false;
        link = node->right;
    }
    return true;
}

bool interval_tree_visit(const struct interval_tree *tree, int64_t low, int64_t high, interval_visitor *visit,
                         void *context)
{
    return search_below(&(struct search){tree, low, high, visit, context}, tree->root);
}

void interval_tree_clear(struct interval_tree *tree)
{
    ARRAY_CLEAR(tree->nodes);
    tree->root = NO_LINK;
}

void interval_tree_free(struct interval_tree *tree)
{
    arrfree(tree->nodes);
    tree->root = NO_LINK;
}

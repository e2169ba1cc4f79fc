/* Call stacks merged into a prefix tree. Adding and folding take time in proportion to what is added, and the
 * settled tree does not depend on their order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum frame_kind {
    FRAME_PROGRAM, /* the user's own code */
    FRAME_LIBRARY, /* installed code */
    FRAME_MPI,     /* the MPI function that the program called */
    FRAME_DETAIL,  /* shown only on request, and never a reason to tell ranks apart */
    FRAME_REMARK,  /* no frame: `function` is a phrase */
    FRAME_HELD,    /* a remark on why the rank cannot run */
    FRAME_KINDS
};

extern const char *const FRAME_KIND_NAMES[FRAME_KINDS];

/* Each string is printable or NULL. */
struct stack_frame {
    enum frame_kind kind;
    char *function;
    char *file;
    int line;
    char *text;
    char *module;    /* its name without the folder, which may differ between nodes */
    uint64_t offset; /* tells the calls of a function without lines apart; else 0 */
};

enum {
    STACK_ROOT = 0,
    MAX_TREE_DEPTH = 256
};

struct stack_node {
    struct stack_frame frame;
    size_t parent; /* lower than the node's own index */
    int depth;
    int *usual; /* the ranks whose most frequent stack ends here */
    int *seen;  /* the ranks with any sample that ends here */
    /* Set by stack_tree_settle(). */
    int *ranks;       /* the ranks whose most frequent stack passes through here */
    size_t *children; /* those that have such ranks, the fewest first */
};

struct stack_tree {
    struct stack_node *nodes; /* the root has no frame */
    struct node_by_key *index;
};

struct stack_tree stack_tree_create(void);
void stack_tree_free(struct stack_tree *tree);

/* Finds or adds a node. It copies the frame. */
size_t stack_tree_child(struct stack_tree *tree, size_t parent, const struct stack_frame *frame);

void stack_tree_fold(struct stack_tree *tree, const struct stack_tree *other);

/* Turns the vectors of ranks into rank sets. Call it once, after the last change. */
void stack_tree_settle(struct stack_tree *tree);

/* A vector of a settled tree's root and the nodes that have ranks, each before its children. */
size_t *stack_tree_walk(const struct stack_tree *tree);

/* The node itself, or its nearest ancestor that is no detail. */
size_t stack_tree_without_details(const struct stack_tree *tree, size_t node);

/* Orders nodes by their stacks alone. */
int stack_tree_compare(const struct stack_tree *tree, size_t first, size_t second);

bool stack_frames_equal(const struct stack_frame *first, const struct stack_frame *second);
void stack_frame_free(struct stack_frame *frame);

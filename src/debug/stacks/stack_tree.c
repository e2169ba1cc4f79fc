#include "debug/stacks/stack_tree.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

const char *const FRAME_KIND_NAMES[FRAME_KINDS] = {
    [FRAME_PROGRAM] = "program", [FRAME_LIBRARY] = "library", [FRAME_MPI] = "mpi",
    [FRAME_DETAIL] = "detail",   [FRAME_REMARK] = "remark",   [FRAME_HELD] = "held",
};

struct node_by_key {
    char *key;
    size_t value;
};

bool stack_frames_equal(const struct stack_frame *first, const struct stack_frame *second)
{
    return first->kind == second->kind && first->line == second->line && first->offset == second->offset &&
           text_equal(first->function, second->function) && text_equal(first->file, second->file) &&
           text_equal(first->module, second->module);
}

void stack_frame_free(struct stack_frame *frame)
{
    free(frame->function);
    free(frame->file);
    free(frame->text);
    free(frame->module);
}

struct stack_tree stack_tree_create(void)
{
    struct stack_tree tree = {0};
    arrput(tree.nodes, (struct stack_node){.frame.kind = FRAME_REMARK});
    sh_new_strdup(tree.index);
    return tree;
}

void stack_tree_free(struct stack_tree *tree)
{
    FOR_EACH (node, tree->nodes) {
        stack_frame_free(&node->frame);
        arrfree(node->usual);
        arrfree(node->seen);
        arrfree(node->ranks);
        arrfree(node->children);
    }
    arrfree(tree->nodes);
    shfree(tree->index);
}

/* Printable text has no line break. */
static char *key_of(size_t parent, const struct stack_frame *frame)
{
    return text_format("%zu %d %d %" PRIx64 "\n%s\n%s\n%s", parent, frame->kind, frame->line, frame->offset,
                       frame->function ? frame->function : "", frame->file ? frame->file : "",
                       frame->module ? frame->module : "");
}

/* A source file may be missing on one node, or differ. The choice must not depend on who answered first. */
static void offer_text(struct stack_frame *frame, const char *text)
{
    if (!text || (frame->text && strcmp(frame->text, text) <= 0))
        return;
    free(frame->text);
    frame->text = text_copy(text);
}

size_t stack_tree_child(struct stack_tree *tree, size_t parent, const struct stack_frame *frame)
{
    char *key = key_of(parent, frame);
    if (shgeti(tree->index, key) < 0) {
        struct stack_node node = {.frame = {.kind = frame->kind,
                                            .function = text_copy(frame->function),
                                            .file = text_copy(frame->file),
                                            .line = frame->line,
                                            .module = text_copy(frame->module),
                                            .offset = frame->offset},
                                  .parent = parent,
                                  .depth = tree->nodes[parent].depth + 1};
        shput(tree->index, key, arrlenu(tree->nodes));
        arrput(tree->nodes, node);
    }
    size_t child = shget(tree->index, key);
    free(key);
    offer_text(&tree->nodes[child].frame, frame->text);
    return child;
}

void stack_tree_fold(struct stack_tree *tree, const struct stack_tree *other)
{
    size_t *counterparts = allocate(arrlenu(other->nodes), sizeof *counterparts);
    for (size_t i = STACK_ROOT + 1; i < arrlenu(other->nodes); i++) {
        const struct stack_node *node = &other->nodes[i];
        counterparts[i] = stack_tree_child(tree, counterparts[node->parent], &node->frame);
        ranks_gather(&tree->nodes[counterparts[i]].usual, node->usual);
        ranks_gather(&tree->nodes[counterparts[i]].seen, node->seen);
    }
    free(counterparts);
}

int stack_tree_compare(const struct stack_tree *tree, size_t first, size_t second)
{
    int order = 0;
    for (; order == 0 && first != second;
         first = tree->nodes[first].parent, second = tree->nodes[second].parent) {
        char *first_key = key_of(STACK_ROOT, &tree->nodes[first].frame);
        char *second_key = key_of(STACK_ROOT, &tree->nodes[second].frame);
        order = strverscmp(first_key, second_key);
        free(first_key);
        free(second_key);
    }
    return order;
}

static int compare_siblings(const void *first_node, const void *second_node, void *context)
{
    const struct stack_tree *tree = context;
    size_t first = *(const size_t *)first_node;
    size_t second = *(const size_t *)second_node;
    const int *first_ranks = tree->nodes[first].ranks;
    const int *second_ranks = tree->nodes[second].ranks;
    if (arrlen(first_ranks) != arrlen(second_ranks))
        return arrlen(first_ranks) < arrlen(second_ranks) ? -1 : 1;
    if (first_ranks[0] != second_ranks[0])
        return first_ranks[0] - second_ranks[0];
    return stack_tree_compare(tree, first, second);
}

void stack_tree_settle(struct stack_tree *tree)
{
    for (size_t i = arrlenu(tree->nodes); i-- > 0;) {
        struct stack_node *node = &tree->nodes[i];
        ranks_settle(&node->usual);
        ranks_settle(&node->seen);
        ranks_gather(&node->ranks, node->usual);
        ranks_settle(&node->ranks);
        if (node->children)
            qsort_r(node->children, arrlenu(node->children), sizeof *node->children, compare_siblings, tree);
        if (i != STACK_ROOT && node->ranks) {
            ranks_gather(&tree->nodes[node->parent].ranks, node->ranks);
            arrput(tree->nodes[node->parent].children, i);
        }
    }
}

size_t *stack_tree_walk(const struct stack_tree *tree)
{
    size_t *order = NULL;
    size_t *waiting = NULL;
    arrput(waiting, STACK_ROOT);
    while (arrlen(waiting) > 0) {
        size_t node = arrpop(waiting);
        arrput(order, node);
        for (ptrdiff_t i = arrlen(tree->nodes[node].children) - 1; i >= 0; i--)
            arrput(waiting, tree->nodes[node].children[i]);
    }
    arrfree(waiting);
    return order;
}

size_t stack_tree_without_details(const struct stack_tree *tree, size_t node)
{
    while (tree->nodes[node].frame.kind == FRAME_DETAIL)
        node = tree->nodes[node].parent;
    return node;
}

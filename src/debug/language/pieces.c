#include "debug/language/pieces.h"

#include "debug/language/expression_tree.h"

/* As bits. */
enum names_used {
    USES_CHOSEN = 1,
    USES_OTHERS = 2
};

struct cutting {
    const struct expression *expression;
    const bool *is_chosen;
    int *pieces;
};

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds the height of the tree
static unsigned cut(struct cutting *cutting, int place)
{
    if (place == NO_NODE)
        return 0;
    const struct expression_node *node = &cutting->expression->nodes[place];
    size_t earlier_pieces = arrlenu(cutting->pieces);
    unsigned used = 0;
    if (node->operation == OP_NAME)
        used = cutting->is_chosen[node->name] ? USES_CHOSEN : USES_OTHERS;
    for (int i = 0; i < MOST_OPERANDS; i++)
        used |= cut(cutting, node->operands[i]);
    FOR_EACH (item, node->items)
        used |= cut(cutting, *item);
    if (used == USES_CHOSEN) {
        /* It takes the place of the pieces inside it. */
        arrsetlen(cutting->pieces, earlier_pieces);
        arrput(cutting->pieces, place);
    }
    return used;
}

int *expression_pieces(const struct expression *expression, const bool *is_chosen)
{
    struct cutting cutting = {expression, is_chosen, NULL};
    cut(&cutting, expression->root);
    return cutting.pieces;
}

bool expression_piece_is_whole(const struct expression *expression, int piece)
{
    return piece == expression->root;
}

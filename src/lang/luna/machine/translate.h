/* Turns the expressions of one step into nodes, and collects the fragments that they read. */
#pragma once

#include "lang/luna/machine/code.h"

/* A symbol that stands for a node, as a locator's pattern variable does. */
struct substitution {
    const struct luna_symbol *symbol;
    const struct node *node;
};

struct translator {
    const struct code *code;
    struct read **reads;
    struct substitution *substitutions;
    const struct output *written; /* if set, a ref to one of these is no read */
    bool may_divide_by_zero;
};

const struct node *translate(struct translator *translator, const struct luna_expression *expression);
struct key_code translate_key(struct translator *translator, const struct luna_expression *ref);

/* Whether two expanded refs are sure to name one fragment. */
bool is_same_key(const struct luna_expression *first, const struct luna_expression *second);

const struct node *constant_node(struct operand value);
const struct node *variable_node(const struct luna_symbol *symbol, unsigned slot);

/* Marks the reads in it as addressing, and returns the first stage in which it can be worked out. */
unsigned stage_of_node(const struct node *node);
unsigned stage_of_key(const struct key_code *key);

/* How many of `operands` it has. */
unsigned node_arity(const struct node *node);

#pragma once

#include "lang/luna/syntax/ast.h"

/* From the weakest. Every level groups to the left. */
enum luna_precedence {
    LUNA_PRECEDENCE_CONDITIONAL,
    LUNA_PRECEDENCE_OR,
    LUNA_PRECEDENCE_AND,
    LUNA_PRECEDENCE_COMPARISON,
    LUNA_PRECEDENCE_SUM,
    LUNA_PRECEDENCE_PRODUCT,
    LUNA_PRECEDENCE_PRIMARY,
};

enum luna_precedence luna_operator_precedence(enum luna_operator operation);

/* `operation` is one of the six comparisons. */
static inline bool luna_compare(enum luna_operator operation, double left, double right)
{
    switch (operation) {
    case LUNA_EQUAL:
        return left == right;
    case LUNA_NOT_EQUAL:
        return left != right;
    case LUNA_LESS:
        return left < right;
    case LUNA_LESS_OR_EQUAL:
        return left <= right;
    case LUNA_GREATER:
        return left > right;
    default:
        return left >= right;
    }
}

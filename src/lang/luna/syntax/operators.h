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

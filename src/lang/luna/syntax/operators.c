#include "lang/luna/syntax/operators.h"

#include "lang/luna/syntax/tree.h"

static const struct {
    const char *text;
    enum luna_precedence precedence;
} OPERATORS[] = {
    [LUNA_OR] = {"||", LUNA_PRECEDENCE_OR},
    [LUNA_AND] = {"&&", LUNA_PRECEDENCE_AND},
    [LUNA_EQUAL] = {"==", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_NOT_EQUAL] = {"!=", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_LESS] = {"<", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_LESS_OR_EQUAL] = {"<=", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_GREATER] = {">", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_GREATER_OR_EQUAL] = {">=", LUNA_PRECEDENCE_COMPARISON},
    [LUNA_ADD] = {"+", LUNA_PRECEDENCE_SUM},
    [LUNA_CONCATENATE] = {"+", LUNA_PRECEDENCE_SUM},
    [LUNA_SUBTRACT] = {"-", LUNA_PRECEDENCE_SUM},
    [LUNA_MULTIPLY] = {"*", LUNA_PRECEDENCE_PRODUCT},
    [LUNA_DIVIDE] = {"/", LUNA_PRECEDENCE_PRODUCT},
    [LUNA_REMAINDER] = {"%", LUNA_PRECEDENCE_PRODUCT},
};

const char *luna_operator_text(enum luna_operator operation)
{
    return OPERATORS[operation].text;
}

enum luna_precedence luna_operator_precedence(enum luna_operator operation)
{
    return OPERATORS[operation].precedence;
}

#include "lang/luna/syntax/tree.h"

#include <string.h>

#include "base/containers.h"

// NOLINTBEGIN(misc-no-recursion): bounds.h limits the depth

bool luna_is_fragment(const struct luna_expression *expression)
{
    const struct luna_symbol *symbol = expression->expanded->symbol;
    return symbol && (symbol->kind == LUNA_SYMBOL_DF || symbol->kind == LUNA_SYMBOL_NAME_PARAMETER);
}

static bool nodes_equal(const struct luna_expression *first, const struct luna_expression *second)
{
    if (first->kind != second->kind || arrlen(first->operands) != arrlen(second->operands))
        return false;
    switch (first->kind) {
    case LUNA_INT_LITERAL:
        return first->integer == second->integer;
    case LUNA_REAL_LITERAL:
        return first->real == second->real;
    case LUNA_STRING_LITERAL:
        return strcmp(first->text, second->text) == 0;
    case LUNA_REF:
        return first->symbol == second->symbol;
    case LUNA_CAST:
        return first->type == second->type;
    case LUNA_BINARY:
        return first->operation == second->operation;
    default:
        return true;
    }
}

bool luna_expressions_equal(const struct luna_expression *first, const struct luna_expression *second)
{
    if (first == second)
        return true;
    if (!nodes_equal(first, second))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(first->operands); i++) {
        if (!luna_expressions_equal(first->operands[i], second->operands[i]))
            return false;
    }
    return true;
}

void luna_walk_expression(const struct luna_expression *expression, luna_expression_visitor *visit,
                          void *context)
{
    if (!expression || !visit(expression, context))
        return;
    FOR_EACH (operand, expression->operands)
        luna_walk_expression(*operand, visit, context);
}

void luna_walk_body(const struct luna_body *body, luna_statement_visitor *visit, void *context)
{
    FOR_EACH (statement, body->statements) {
        if (visit(*statement, context) && (*statement)->body)
            luna_walk_body((*statement)->body, visit, context);
    }
}

// NOLINTEND(misc-no-recursion)

void luna_walk_statement(const struct luna_statement *statement, luna_expression_visitor *visit,
                         void *context)
{
    const struct luna_expression *parts[] = {statement->label, statement->condition, statement->first,
                                             statement->last, statement->out};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        luna_walk_expression(parts[i], visit, context);
    FOR_EACH (argument, statement->arguments)
        luna_walk_expression(*argument, visit, context);
    FOR_EACH (signal, statement->signals)
        luna_walk_expression(*signal, visit, context);
    FOR_EACH (binding, statement->bindings)
        luna_walk_expression((*binding)->value, visit, context);
    FOR_EACH (rule, statement->rules) {
        luna_walk_expression((*rule)->ref, visit, context);
        luna_walk_expression((*rule)->value, visit, context);
    }
}

bool luna_have_same_parameters(const struct luna_sub *first, const struct luna_sub *second)
{
    if (arrlen(first->parameters) != arrlen(second->parameters))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(first->parameters); i++) {
        if (first->parameters[i].type != second->parameters[i].type)
            return false;
    }
    return true;
}

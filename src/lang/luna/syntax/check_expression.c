#include <string.h>

#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/checker.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/store.h"
#include "lang/luna/syntax/tree.h"

// NOLINTBEGIN(misc-no-recursion): the parser and measure() limit the depth

static void check(struct luna_scope *scope, struct luna_expression *node);

bool luna_is_unknown(const struct luna_expression *expression)
{
    return expression->expanded->kind == LUNA_REF && !expression->expanded->symbol;
}

/* Expansions */

static struct luna_expression *copy_without_operands(struct luna_scope *scope,
                                                     const struct luna_expression *node)
{
    struct luna_expression *copy = LUNA_NEW(scope->program, struct luna_expression);
    *copy = *node;
    copy->operands = NULL;
    copy->expanded = copy;
    return copy;
}

static void append_expansions(struct luna_scope *scope, struct luna_expression *node,
                              struct luna_expression **operands)
{
    FOR_EACH (operand, operands)
        LUNA_APPEND(scope->program, node->operands, (*operand)->expanded);
}

static void measure(struct luna_scope *scope, struct luna_expression *node)
{
    struct luna_expression *expanded = node->expanded;
    size_t size = 1;
    unsigned depth = 1;
    FOR_EACH (operand, expanded->operands) {
        size += (*operand)->size;
        if ((*operand)->depth >= depth)
            depth = (*operand)->depth + 1;
    }
    node->size = expanded->size = (unsigned)size;
    node->depth = expanded->depth = depth;
    const char *cause = expanded == node ? "" : ", once its let names are replaced";
    if (expanded->kind == LUNA_REF && arrlen(expanded->operands) > LUNA_MAX_INDICES)
        luna_complain(scope, LUNA_ERROR_SYNTAX, node->position, "'%s' has more than %d indices%s", node->text,
                      LUNA_MAX_INDICES, cause);
    else if (depth > LUNA_MAX_EXPRESSION_DEPTH)
        luna_complain(scope, LUNA_ERROR_SYNTAX, node->position,
                      "the expression is nested more than %d deep%s", LUNA_MAX_EXPRESSION_DEPTH, cause);
    else if (size > LUNA_MAX_EXPRESSION_SIZE)
        luna_complain(scope, LUNA_ERROR_SYNTAX, node->position, "the expression has more than %d parts%s",
                      LUNA_MAX_EXPRESSION_SIZE, cause);
}

static bool has_let_name(struct luna_expression **operands)
{
    FOR_EACH (operand, operands) {
        if ((*operand)->expanded != *operand)
            return true;
    }
    return false;
}

/* Its operands are expanded already. */
static void expand(struct luna_scope *scope, struct luna_expression *node)
{
    if (scope->passed_limit)
        return;
    if (node->symbol && node->symbol->kind == LUNA_SYMBOL_LET) {
        struct luna_expression *value = node->symbol->value->expanded;
        node->expanded = copy_without_operands(scope, value);
        node->expanded->position = node->position;
        append_expansions(scope, node->expanded, value->operands);
        if (value->kind == LUNA_REF)
            append_expansions(scope, node->expanded, node->operands);
    } else if (has_let_name(node->operands)) {
        node->expanded = copy_without_operands(scope, node);
        append_expansions(scope, node->expanded, node->operands);
    }
    measure(scope, node);
}

/* Strings. Where one is wanted, each + joins texts, down through other sums and the arms of conditionals. */

static bool would_join(const struct luna_expression *node)
{
    if (node->type == LUNA_TYPE_STRING)
        return false;
    return node->kind == LUNA_CONDITIONAL || (node->kind == LUNA_BINARY && node->operation == LUNA_ADD);
}

static void make_string(struct luna_expression *node)
{
    node->type = LUNA_TYPE_STRING;
    if (node->kind == LUNA_BINARY)
        node->operation = LUNA_CONCATENATE;
}

static ptrdiff_t first_joined(const struct luna_expression *node)
{
    return node->kind == LUNA_CONDITIONAL ? 1 : 0;
}

/* Other uses of the same `let` name may want a number, so this copies. */
static struct luna_expression *joined_copy(struct luna_scope *scope, struct luna_expression *expansion)
{
    if (!would_join(expansion) || scope->passed_limit)
        return expansion;
    luna_count_nodes(scope, 1, expansion->position);
    struct luna_expression *copy = copy_without_operands(scope, expansion);
    append_expansions(scope, copy, expansion->operands);
    make_string(copy);
    for (ptrdiff_t i = first_joined(copy); i < arrlen(copy->operands); i++)
        copy->operands[i] = joined_copy(scope, copy->operands[i]);
    return copy;
}

static void want_string(struct luna_scope *scope, struct luna_expression *node)
{
    if (would_join(node)) {
        make_string(node);
        for (ptrdiff_t i = first_joined(node); i < arrlen(node->operands); i++)
            want_string(scope, node->operands[i]);
        expand(scope, node);
    } else if (node->kind == LUNA_REF) {
        node->expanded = joined_copy(scope, node->expanded);
        node->type = node->expanded->type;
    }
}

/* Types */

static void want_number(struct luna_scope *scope, const struct luna_expression *node, const char *role)
{
    if (node->type == LUNA_TYPE_STRING)
        luna_complain(scope, LUNA_ERROR_TYPE, node->position, "%s must be a number, but this is a string",
                      role);
}

static enum luna_type common_type(const struct luna_expression *first, const struct luna_expression *second)
{
    if (first->type == LUNA_TYPE_REAL || second->type == LUNA_TYPE_REAL)
        return LUNA_TYPE_REAL;
    bool are_ints = first->type == LUNA_TYPE_INT && second->type == LUNA_TYPE_INT;
    return are_ints ? LUNA_TYPE_INT : LUNA_TYPE_DYNAMIC;
}

/* If one is a string, both are wanted as strings. */
static bool pair_as_strings(struct luna_scope *scope, struct luna_expression *first,
                            struct luna_expression *second)
{
    if (first->type != LUNA_TYPE_STRING && second->type != LUNA_TYPE_STRING)
        return false;
    want_string(scope, first);
    want_string(scope, second);
    return true;
}

static void type_binary(struct luna_scope *scope, struct luna_expression *node)
{
    struct luna_expression *left = node->operands[0];
    struct luna_expression *right = node->operands[1];
    enum luna_operator operation = node->operation;
    bool is_arithmetic = operation >= LUNA_ADD && operation != LUNA_REMAINDER;
    node->type = is_arithmetic ? common_type(left, right) : LUNA_TYPE_INT;
    if (pair_as_strings(scope, left, right)) {
        if (operation == LUNA_ADD)
            make_string(node);
        else if (operation != LUNA_EQUAL && operation != LUNA_NOT_EQUAL)
            luna_advise(scope->program,
                        luna_complain(scope, LUNA_ERROR_TYPE, node->position,
                                      "'%s' does not work on a string", luna_operator_text(operation)),
                        "strings are joined with + and compared with == and !=");
    } else if (operation == LUNA_REMAINDER && common_type(left, right) == LUNA_TYPE_REAL) {
        luna_advise(scope->program,
                    luna_complain(scope, LUNA_ERROR_TYPE, node->position,
                                  "'%%' needs ints, but its %s side is a real",
                                  left->type == LUNA_TYPE_REAL ? "left" : "right"),
                    "int(...) cuts off a real's fraction");
    }
}

static void type_conditional(struct luna_scope *scope, struct luna_expression *node)
{
    want_number(scope, node->operands[0], "a condition");
    struct luna_expression *then = node->operands[1];
    struct luna_expression *otherwise = node->operands[2];
    node->type = pair_as_strings(scope, then, otherwise) ? LUNA_TYPE_STRING : common_type(then, otherwise);
}

static const char *noun_of(const struct luna_symbol *symbol)
{
    switch (symbol->kind) {
    case LUNA_SYMBOL_COUNTER:
        return "a loop's counter";
    case LUNA_SYMBOL_LET:
        return "a let name for a plain value";
    case LUNA_SYMBOL_NFPARAM:
        return "an nfparam";
    case LUNA_SYMBOL_PATTERN:
        return "an index of the locator";
    case LUNA_SYMBOL_VALUE_PARAMETER:
        return "a value parameter";
    default:
        if (symbol->type == LUNA_TYPE_INT)
            return "an int parameter";
        return symbol->type == LUNA_TYPE_REAL ? "a real parameter" : "a string parameter";
    }
}

static void advise_name_parameter(struct luna_scope *scope, struct luna_error *error,
                                  const struct luna_symbol *symbol)
{
    if (symbol->kind == LUNA_SYMBOL_SCALAR_PARAMETER || symbol->kind == LUNA_SYMBOL_VALUE_PARAMETER)
        luna_advise(scope->program, error, "to pass fragments, declare the parameter as 'name %s'",
                    symbol->name);
}

static bool takes_indices(const struct luna_symbol *symbol)
{
    if (symbol->kind == LUNA_SYMBOL_LET)
        return luna_is_fragment(symbol->value) || luna_is_unknown(symbol->value);
    return symbol->kind == LUNA_SYMBOL_DF || symbol->kind == LUNA_SYMBOL_NAME_PARAMETER;
}

static void resolve(struct luna_scope *scope, struct luna_expression *ref)
{
    const struct luna_symbol *symbol = luna_meaning_of(scope, ref->text)->visible;
    if (!symbol && !ref->operands && strcmp(ref->text, "all") == 0) {
        ref->kind = LUNA_INT_LITERAL;
        ref->integer = -1;
        ref->text = NULL;
        return;
    }
    ref->type = LUNA_TYPE_DYNAMIC;
    if (!symbol) {
        luna_report_unknown_value(scope, ref);
    } else if (symbol->kind == LUNA_SYMBOL_NFPARAM && !scope->is_placing) {
        struct luna_error *error =
            luna_complain(scope, LUNA_ERROR_NAME, ref->position,
                          "'%s' is an nfparam, which only a locator may read", ref->text);
        luna_advise(scope->program, error, "to compute with it, make it an int parameter");
    } else if (ref->operands && !takes_indices(symbol)) {
        struct luna_error *error =
            luna_complain(scope, LUNA_ERROR_TYPE, ref->position, "'%s' is %s, so it takes no index",
                          ref->text, noun_of(symbol));
        advise_name_parameter(scope, error, symbol);
    } else {
        ref->symbol = symbol;
        ref->type = symbol->type;
    }
}

static void check_indices(struct luna_scope *scope, struct luna_expression *ref)
{
    FOR_EACH (index, ref->operands) {
        check(scope, *index);
        want_number(scope, *index, "an index");
    }
}

static void check_operation(struct luna_scope *scope, struct luna_expression *node)
{
    FOR_EACH (operand, node->operands)
        check(scope, *operand);
    if (node->kind == LUNA_BINARY) {
        type_binary(scope, node);
    } else if (node->kind == LUNA_CONDITIONAL) {
        type_conditional(scope, node);
    } else if (node->kind == LUNA_NEGATION) {
        want_number(scope, node->operands[0], "what '-' negates");
        node->type = common_type(node->operands[0], node->operands[0]);
    } else if (node->type != LUNA_TYPE_STRING) {
        want_number(scope, node->operands[0],
                    node->type == LUNA_TYPE_INT ? "what int() converts" : "what real() converts");
    }
}

static void check(struct luna_scope *scope, struct luna_expression *node)
{
    if (node->kind == LUNA_REF) {
        resolve(scope, node);
        check_indices(scope, node);
    } else if (node->operands) {
        check_operation(scope, node);
    }
    expand(scope, node);
}

// NOLINTEND(misc-no-recursion)

void luna_check_any(struct luna_scope *scope, struct luna_expression *expression)
{
    check(scope, expression);
    luna_count_nodes(scope, expression->size, expression->position);
}

void luna_check_number(struct luna_scope *scope, struct luna_expression *expression, const char *role)
{
    luna_check_any(scope, expression);
    want_number(scope, expression, role);
}

void luna_check_string(struct luna_scope *scope, struct luna_expression *expression)
{
    luna_check_any(scope, expression);
    want_string(scope, expression);
}

void luna_check_fragment(struct luna_scope *scope, struct luna_expression *expression, const char *role)
{
    luna_check_any(scope, expression);
    if (luna_is_fragment(expression) || luna_is_unknown(expression))
        return;
    const struct luna_symbol *symbol = expression->symbol;
    if (!symbol) {
        luna_complain(scope, LUNA_ERROR_TYPE, expression->position, "%s must be a fragment, but this is a %s",
                      role, expression->operands ? "computed value" : "constant");
        return;
    }
    struct luna_error *error =
        luna_complain(scope, LUNA_ERROR_TYPE, expression->position, "%s must be a fragment, but '%s' is %s",
                      role, symbol->name, noun_of(symbol));
    advise_name_parameter(scope, error, symbol);
}

void luna_check_label(struct luna_scope *scope, struct luna_expression *ref)
{
    if (ref->kind != LUNA_REF) {
        luna_complain(scope, LUNA_ERROR_TYPE, ref->position,
                      "afterpush needs the label of a call after '=>'");
        return;
    }
    ref->symbol = luna_find_label(scope, ref->text);
    if (!ref->symbol)
        luna_report_unknown_label(scope, ref);
    check_indices(scope, ref);
    expand(scope, ref);
    luna_count_nodes(scope, ref->size, ref->position);
}

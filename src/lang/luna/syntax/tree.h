/* Questions about a checked program. Pass an expression's `expanded` to see through `let` names. */
#pragma once

#include "lang/luna/syntax/ast.h"

/* Whether it is a ref to a df or a name parameter, perhaps through a `let`. */
bool luna_is_fragment(const struct luna_expression *expression);

/* The same tree, with the same symbols. */
bool luna_expressions_equal(const struct luna_expression *first, const struct luna_expression *second);

/* As source text, with the parentheses that it needs: x[i - 1][j]. Past 1 MiB, operands are left out.
 * The caller frees it. */
char *luna_expression_text(const struct luna_expression *expression);

const char *luna_operator_text(enum luna_operator operation);
const char *luna_parameter_type_text(enum luna_parameter_type type);

/* A visitor sees a node before its children, and returns whether to see those. */
typedef bool luna_expression_visitor(const struct luna_expression *expression, void *context);
typedef bool luna_statement_visitor(const struct luna_statement *statement, void *context);

void luna_walk_expression(const struct luna_expression *expression, luna_expression_visitor *visit,
                          void *context);
void luna_walk_body(const struct luna_body *body, luna_statement_visitor *visit, void *context);

/* Walks every expression that is written in the statement, its bindings and its rules, but not its body. */
void luna_walk_statement(const struct luna_statement *statement, luna_expression_visitor *visit,
                         void *context);

struct luna_number {
    bool is_real;
    int32_t integer;
    double real;
};

/* Gives the value of a ref, if it is known. */
typedef bool luna_ref_lookup(const struct luna_expression *ref, struct luna_number *value, void *context);

/* The value of a numeric expression, seen through `let` names. Ints wrap around. False if it is a string,
 * needs a ref that `lookup` (which may be NULL) does not know, divides an int by zero, or truncates a real
 * that no int holds. An arm of ?:, && or || that cannot matter need not be known. */
bool luna_fold(const struct luna_expression *expression, luna_ref_lookup *lookup, void *context,
               struct luna_number *value);

/* The same without refs, truncated to an int. */
bool luna_fold_int(const struct luna_expression *expression, int32_t *value);

/* By their types alone, so that one can be called in place of the other. */
bool luna_have_same_parameters(const struct luna_sub *first, const struct luna_sub *second);

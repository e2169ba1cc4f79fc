/* Resolves the names of a parsed program and checks its types. It goes on after an error. */
#pragma once

#include "lang/luna/syntax/scope.h"

/* The macros serve only for advice. */
void luna_check(struct luna_program *program, struct luna_macros *macros);

/* The checker's parts. Each takes a whole expression; `role` is its subject in an error, as "an index". */

void luna_check_any(struct luna_scope *scope, struct luna_expression *expression);
void luna_check_number(struct luna_scope *scope, struct luna_expression *expression, const char *role);
void luna_check_string(struct luna_scope *scope, struct luna_expression *expression);
void luna_check_fragment(struct luna_scope *scope, struct luna_expression *expression, const char *role);
void luna_check_label(struct luna_scope *scope, struct luna_expression *ref);

/* Whether it is a ref whose name has been reported as unknown, so that no more should be said. */
bool luna_is_unknown(const struct luna_expression *expression);

/* Before any call is checked. */
void luna_collect_nfparams(struct luna_scope *scope, struct luna_sub *sub);

/* All but the maps. `statement` is NULL for a sub's own rules. */
void luna_check_rules(struct luna_scope *scope, struct luna_rule **rules,
                      const struct luna_statement *statement);

/* After the body that they follow, while its names are visible. Symbols from `first_inner` on lie in it. */
void luna_check_maps(struct luna_scope *scope, struct luna_rule **rules, const struct luna_body *body,
                     unsigned first_inner);

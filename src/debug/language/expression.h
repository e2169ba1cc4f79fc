/* Conditions and the operands of print and set: C's operators on 64-bit ints, reals and strings.
 *
 *   x[3] + 1   err[*] >= 0   peer == 2 && tag != 7    a name is a pattern, whose meaning the caller gives
 *   x[3] as double   x[3] as int[10..19]   (...)[4]   a block as a typed array, a slice, an element
 *   {1, 2.5} as double                                a block of those elements
 *   abs isnan size count min max sum                  the last four take arrays; size is in bytes
 *   min(a, b)   max(a, b)   'c'   nan   inf
 *
 * Arithmetic on arrays goes element by element. A comparison with an array holds if it holds for every
 * element, != is the opposite of ==, and isnan asks whether any element is a NaN. Ints wrap. An expression
 * never changes, so any number of threads may evaluate it. */
#pragma once

#include <jansson.h>

#include "debug/language/pattern.h"

struct expression;

struct expression_scope {
    /* Gives the value of the name at that place in expression_names(), which stays borrowed until the
     * evaluation returns. A name's last indices may be into its block, as in payload[3]: then it says in
     * `indices_used` how many belong to the name. It starts as all of them.
     * Returns -1 if there is no value. May be NULL if there are no names. */
    int (*resolve)(void *context, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err);
    void *context;
};

/* The whole text must be one. */
struct expression *expression_parse(const char *text, struct error *err);
/* Reads one from the start of the text, and moves past it and the blanks after it. */
struct expression *expression_read(const char **text, struct error *err);
void expression_destroy(struct expression *expression);

/* A vector of the distinct names in it, which is the expression's. */
const struct pattern *const *expression_names(const struct expression *expression);

/* The name, if the expression is nothing else; or NULL. */
const struct pattern *expression_sole_name(const struct expression *expression);

/* The caller passes the result to value_free(). On numbers it allocates nothing. */
int expression_evaluate(const struct expression *expression, struct expression_scope scope,
                        struct gate_value *result, struct error *err);

/* 1, 0 or -1. */
int expression_holds(const struct expression *expression, struct expression_scope scope, struct error *err);

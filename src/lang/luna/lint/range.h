/* What lint knows of an int: two bounds, each a constant or an unknown int plus a constant. Sums with an
 * unknown or without a bound are taken not to overflow. */
#pragma once

#include "lang/luna/syntax/ast.h"

enum {
    BASE_ZERO = 0, /* the bound is a constant */
    BASE_NONE = 1, /* there is no bound */
    BASE_FIRST_UNKNOWN = 2
};

struct bound {
    uint32_t base;
    int32_t offset;
};

struct range {
    struct bound low;
    struct bound high;
    /* If not 0: it is the counter of the loop pass with this number, plus a constant, so it takes every value
     * between its bounds. */
    uint32_t sweep;
};

enum truth {
    ALWAYS_FALSE,
    ALWAYS_TRUE,
    UNDECIDED
};

extern const struct range ANY_INT;

struct range range_constant(int32_t value);
struct range range_unknown(uint32_t base);
struct range range_from_truth(enum truth truth);

bool range_is_exact(struct range range);
bool range_is_constant(struct range range);
enum truth range_truth(struct range range);

/* These are true only where it is proven. */
bool bound_is_below(struct bound first, struct bound second);
bool bound_is_at_most(struct bound first, struct bound second);
bool ranges_are_apart(struct range first, struct range second);
bool range_holds(struct range outer, struct range inner);

/* Holds both. */
struct range range_join(struct range first, struct range second);

struct range range_plus(struct range range, int32_t addend);
struct range range_apply(enum luna_operator operation, struct range left, struct range right);

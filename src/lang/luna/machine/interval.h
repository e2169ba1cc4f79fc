/* What is known of a value that cannot be worked out yet. Every result holds all that the operation can
 * yield, with one exception, which `is_endless` describes. */
#pragma once

#include "lang/luna/syntax/ast.h"

struct interval {
    int32_t first;
    int32_t last;
    bool is_int; /* otherwise it may be anything, and the bounds are those of an int */
    /* It follows the counter of a loop that has no known end. Such a loop is taken to end before a small
     * offset or factor makes the value wrap around, or else x[i + 1] would stand for x[0] too. */
    bool is_endless;
};

static const struct interval ANY_INT = {INT32_MIN, INT32_MAX, true, false};
static const struct interval ANY_VALUE = {INT32_MIN, INT32_MAX, false, false};

static inline struct interval interval_of(int32_t integer)
{
    return (struct interval){integer, integer, true, false};
}

static inline bool interval_is_zero(struct interval value)
{
    return value.first == 0 && value.last == 0;
}

static inline bool interval_has_zero(struct interval value)
{
    return value.first <= 0 && value.last >= 0;
}

struct interval interval_hull(struct interval left, struct interval right);
struct interval interval_combine(enum luna_operator operation, struct interval left, struct interval right);

/* What is known of a value that cannot be worked out yet. Every result holds all that the operation can
 * yield, with one exception, which `reach` describes. */
#pragma once

#include "lang/luna/syntax/ast.h"

struct interval {
    int32_t first;
    int32_t last;
    bool is_int; /* otherwise it may be anything, and the bounds are those of an int */
    /* If it follows the counter of a loop with no known end: its greatest magnitude in the next million
     * iterations. Otherwise 0. What would wrap around only later is taken not to, or else x[i + 1] would
     * stand for x[0] too. */
    int32_t reach;
};

static const struct interval ANY_INT = {INT32_MIN, INT32_MAX, true, 0};
static const struct interval ANY_VALUE = {INT32_MIN, INT32_MAX, false, 0};

static inline struct interval interval_of(int32_t integer)
{
    return (struct interval){integer, integer, true, 0};
}

static inline bool interval_is_zero(struct interval value)
{
    return value.first == 0 && value.last == 0;
}

static inline bool interval_has_zero(struct interval value)
{
    return value.first <= 0 && value.last >= 0;
}

/* The counter of a loop that starts at `first` and has no known end. */
struct interval interval_onwards(struct interval first);

struct interval interval_hull(struct interval left, struct interval right);
struct interval interval_combine(enum luna_operator operation, struct interval left, struct interval right);

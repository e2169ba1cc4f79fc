#include "lang/luna/machine/interval.h"

#include <stdlib.h>

enum {
    FORESEEN_ITERATIONS = 1 << 20
};

static int64_t lesser(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static int64_t greater(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

static int64_t magnitude(struct interval value)
{
    return greater(llabs(value.first), llabs(value.last));
}

static int64_t reach_of(struct interval value)
{
    return value.reach > 0 ? value.reach : magnitude(value);
}

static struct interval fit(int64_t first, int64_t last, int64_t reach)
{
    if (first == last)
        return interval_of((int32_t)first);
    bool fits = first >= INT32_MIN && last <= INT32_MAX;
    if (reach == 0 || reach > INT32_MAX)
        return fits ? (struct interval){(int32_t)first, (int32_t)last, true, 0} : ANY_INT;
    return (struct interval){(int32_t)greater(first, INT32_MIN), (int32_t)lesser(last, INT32_MAX), true,
                             (int32_t)reach};
}

static int64_t if_endless(struct interval left, struct interval right, int64_t reach)
{
    return left.reach > 0 || right.reach > 0 ? reach : 0;
}

struct interval interval_onwards(struct interval first)
{
    return fit(first.first, INT32_MAX, reach_of(first) + FORESEEN_ITERATIONS);
}

struct interval interval_hull(struct interval left, struct interval right)
{
    if (!left.is_int || !right.is_int)
        return ANY_VALUE;
    return fit(lesser(left.first, right.first), greater(left.last, right.last),
               if_endless(left, right, greater(reach_of(left), reach_of(right))));
}

static struct interval fit_corners(int64_t one, int64_t two, int64_t three, int64_t four, int64_t reach)
{
    return fit(lesser(lesser(one, two), lesser(three, four)),
               greater(greater(one, two), greater(three, four)), reach);
}

static struct interval multiply(struct interval left, struct interval right)
{
    int64_t first = left.first;
    int64_t last = left.last;
    return fit_corners(first * right.first, first * right.last, last * right.first, last * right.last,
                       if_endless(left, right, reach_of(left) * reach_of(right)));
}

static struct interval divide(struct interval left, struct interval right)
{
    if (interval_has_zero(right))
        return fit(-magnitude(left), magnitude(left), 0);
    int64_t first = left.first;
    int64_t last = left.last;
    return fit_corners(first / right.first, first / right.last, last / right.first, last / right.last, 0);
}

/* The operands are truncated to ints, and the result has the sign of the first. */
static struct interval take_remainder(struct interval left, struct interval right)
{
    int64_t divisor = magnitude(right);
    if (divisor == 0)
        return ANY_INT;
    bool is_monotonic = right.first == right.last && left.first / divisor == left.last / divisor;
    if (is_monotonic)
        return fit(left.first % divisor, left.last % divisor, 0);
    return fit(greater(lesser(left.first, 0), 1 - divisor), lesser(greater(left.last, 0), divisor - 1), 0);
}

static struct interval truth(bool may_be_false, bool may_be_true)
{
    return (struct interval){!may_be_false, may_be_true, true, 0};
}

static struct interval compare(enum luna_operator operation, struct interval left, struct interval right)
{
    if (!left.is_int || !right.is_int)
        return truth(true, true);
    bool may_be_less = left.first < right.last;
    bool may_be_greater = left.last > right.first;
    bool may_be_equal = left.first <= right.last && right.first <= left.last;
    switch (operation) {
    case LUNA_EQUAL:
        return truth(may_be_less || may_be_greater, may_be_equal);
    case LUNA_NOT_EQUAL:
        return truth(may_be_equal, may_be_less || may_be_greater);
    case LUNA_LESS:
        return truth(may_be_equal || may_be_greater, may_be_less);
    case LUNA_LESS_OR_EQUAL:
        return truth(may_be_greater, may_be_less || may_be_equal);
    case LUNA_GREATER:
        return truth(may_be_equal || may_be_less, may_be_greater);
    default:
        return truth(may_be_less, may_be_greater || may_be_equal);
    }
}

static struct interval calculate(enum luna_operator operation, struct interval left, struct interval right)
{
    if (!left.is_int || !right.is_int)
        return ANY_VALUE;
    int64_t reach = if_endless(left, right, reach_of(left) + reach_of(right));
    if (operation == LUNA_ADD)
        return fit((int64_t)left.first + right.first, (int64_t)left.last + right.last, reach);
    if (operation == LUNA_SUBTRACT)
        return fit((int64_t)left.first - right.last, (int64_t)left.last - right.first, reach);
    return operation == LUNA_MULTIPLY ? multiply(left, right) : divide(left, right);
}

struct interval interval_combine(enum luna_operator operation, struct interval left, struct interval right)
{
    switch (operation) {
    case LUNA_OR:
        return truth(interval_has_zero(left) && interval_has_zero(right),
                     !interval_is_zero(left) || !interval_is_zero(right));
    case LUNA_AND:
        return truth(interval_has_zero(left) || interval_has_zero(right),
                     !interval_is_zero(left) && !interval_is_zero(right));
    case LUNA_CONCATENATE:
        return ANY_VALUE;
    case LUNA_REMAINDER:
        return take_remainder(left, right);
    case LUNA_ADD:
    case LUNA_SUBTRACT:
    case LUNA_MULTIPLY:
    case LUNA_DIVIDE:
        return calculate(operation, left, right);
    default:
        return compare(operation, left, right);
    }
}

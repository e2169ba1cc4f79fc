#include "lang/luna/machine/interval.h"

#include <stdlib.h>

/* With either, a loop that starts near zero makes about a million iterations or more before it wraps. */
enum {
    SMALL_OFFSET = 1 << 20,
    SMALL_FACTOR = 1 << 10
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

struct interval interval_hull(struct interval left, struct interval right)
{
    if (!left.is_int || !right.is_int)
        return ANY_VALUE;
    return (struct interval){(int32_t)lesser(left.first, right.first),
                             (int32_t)greater(left.last, right.last), true,
                             left.is_endless && right.is_endless};
}

static struct interval fit(int64_t first, int64_t last, bool is_endless)
{
    if (first >= INT32_MIN && last <= INT32_MAX)
        return (struct interval){(int32_t)first, (int32_t)last, true, is_endless};
    if (first == last)
        return interval_of((int32_t)first);
    /* Only the far end of an endless range may be cut off. */
    if (is_endless && llabs(first) < INT32_MAX / 2)
        return (struct interval){(int32_t)first, INT32_MAX, true, true};
    if (is_endless && llabs(last) < INT32_MAX / 2)
        return (struct interval){INT32_MIN, (int32_t)last, true, true};
    return ANY_INT;
}

static bool stays_endless(struct interval left, struct interval right, int64_t small)
{
    return (left.is_endless && magnitude(right) <= small) || (right.is_endless && magnitude(left) <= small);
}

static struct interval fit_corners(int64_t one, int64_t two, int64_t three, int64_t four, bool is_endless)
{
    return fit(lesser(lesser(one, two), lesser(three, four)),
               greater(greater(one, two), greater(three, four)), is_endless);
}

static struct interval multiply(struct interval left, struct interval right)
{
    int64_t first = left.first;
    int64_t last = left.last;
    return fit_corners(first * right.first, first * right.last, last * right.first, last * right.last,
                       stays_endless(left, right, SMALL_FACTOR));
}

static struct interval divide(struct interval left, struct interval right)
{
    if (interval_has_zero(right))
        return fit(-magnitude(left), magnitude(left), false);
    int64_t first = left.first;
    int64_t last = left.last;
    return fit_corners(first / right.first, first / right.last, last / right.first, last / right.last, false);
}

/* The operands are truncated to ints, and the result has the sign of the first. */
static struct interval take_remainder(struct interval left, struct interval right)
{
    int64_t divisor = magnitude(right);
    if (divisor == 0)
        return ANY_INT;
    bool is_monotonic = right.first == right.last && left.first / divisor == left.last / divisor;
    if (is_monotonic)
        return fit(left.first % divisor, left.last % divisor, false);
    return fit(greater(lesser(left.first, 0), 1 - divisor), lesser(greater(left.last, 0), divisor - 1),
               false);
}

static struct interval truth(bool may_be_false, bool may_be_true)
{
    return (struct interval){!may_be_false, may_be_true, true, false};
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
    bool is_endless = stays_endless(left, right, SMALL_OFFSET);
    if (operation == LUNA_ADD)
        return fit((int64_t)left.first + right.first, (int64_t)left.last + right.last, is_endless);
    if (operation == LUNA_SUBTRACT)
        return fit((int64_t)left.first - right.last, (int64_t)left.last - right.first, is_endless);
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

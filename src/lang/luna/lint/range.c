#include "lang/luna/lint/range.h"

#include "base/memory.h"

static const struct bound NO_BOUND = {BASE_NONE, 0};
const struct range ANY_INT = {{BASE_NONE, 0}, {BASE_NONE, 0}, 0};

static struct range between(struct bound low, struct bound high)
{
    return (struct range){low, high, 0};
}

static bool fits(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

static struct range between_constants(int64_t low, int64_t high)
{
    if (!fits(low) || !fits(high))
        return ANY_INT;
    return between((struct bound){BASE_ZERO, (int32_t)low}, (struct bound){BASE_ZERO, (int32_t)high});
}

struct range range_constant(int32_t value)
{
    return between_constants(value, value);
}

struct range range_unknown(uint32_t base)
{
    return between((struct bound){base, 0}, (struct bound){base, 0});
}

struct range range_from_truth(enum truth truth)
{
    return between_constants(truth == ALWAYS_TRUE, truth != ALWAYS_FALSE);
}

static bool are_comparable(struct bound first, struct bound second)
{
    return first.base == second.base && first.base != BASE_NONE;
}

bool range_is_exact(struct range range)
{
    return are_comparable(range.low, range.high) && range.low.offset == range.high.offset;
}

bool range_is_constant(struct range range)
{
    return range_is_exact(range) && range.low.base == BASE_ZERO;
}

bool bound_is_below(struct bound first, struct bound second)
{
    return are_comparable(first, second) && first.offset < second.offset;
}

bool bound_is_at_most(struct bound first, struct bound second)
{
    return are_comparable(first, second) && first.offset <= second.offset;
}

bool ranges_are_apart(struct range first, struct range second)
{
    return bound_is_below(first.high, second.low) || bound_is_below(second.high, first.low);
}

bool range_holds(struct range outer, struct range inner)
{
    return bound_is_at_most(outer.low, inner.low) && bound_is_at_most(inner.high, outer.high);
}

static enum truth decide(bool is_true, bool is_false)
{
    if (is_true)
        return ALWAYS_TRUE;
    return is_false ? ALWAYS_FALSE : UNDECIDED;
}

static enum truth opposite(enum truth truth)
{
    return decide(truth == ALWAYS_FALSE, truth == ALWAYS_TRUE);
}

static enum truth are_equal(struct range left, struct range right)
{
    return decide(range_is_exact(left) && range_holds(left, right), ranges_are_apart(left, right));
}

static enum truth is_less(struct range first, struct range second)
{
    return decide(bound_is_below(first.high, second.low), bound_is_at_most(second.high, first.low));
}

enum truth range_truth(struct range range)
{
    return opposite(are_equal(range, range_constant(0)));
}

struct range range_join(struct range first, struct range second)
{
    struct range joined = ANY_INT;
    if (are_comparable(first.low, second.low))
        joined.low = bound_is_below(first.low, second.low) ? first.low : second.low;
    if (are_comparable(first.high, second.high))
        joined.high = bound_is_below(first.high, second.high) ? second.high : first.high;
    return joined;
}

/* Arithmetic */

/* The bound of `first + sign * second`. False if it overflows. */
static bool combine(struct bound first, int sign, struct bound second, struct bound *result)
{
    *result = NO_BOUND;
    if (first.base == BASE_NONE || second.base == BASE_NONE)
        return true;
    if (second.base == BASE_ZERO)
        result->base = first.base;
    else if (sign > 0 && first.base == BASE_ZERO)
        result->base = second.base;
    else if (sign < 0 && first.base == second.base)
        result->base = BASE_ZERO;
    else
        return true;
    int64_t offset = first.offset + (int64_t)sign * second.offset;
    result->offset = (int32_t)offset;
    return fits(offset);
}

static struct range sum(struct range left, int sign, struct range right)
{
    struct range result = ANY_INT;
    if (!combine(left.low, sign, sign > 0 ? right.low : right.high, &result.low) ||
        !combine(left.high, sign, sign > 0 ? right.high : right.low, &result.high))
        return ANY_INT;
    if (range_is_exact(right))
        result.sweep = left.sweep;
    else if (range_is_exact(left))
        result.sweep = right.sweep;
    return result;
}

struct range range_plus(struct range range, int32_t addend)
{
    return sum(range, 1, range_constant(addend));
}

static bool has_constant_bounds(struct range range)
{
    return range.low.base == BASE_ZERO && range.high.base == BASE_ZERO;
}

/* A product or a quotient is least and greatest at the corners. */
static struct range at_corners(enum luna_operator operation, struct range left, struct range right)
{
    if (!has_constant_bounds(left) || !has_constant_bounds(right) ||
        (operation == LUNA_DIVIDE && range_truth(right) != ALWAYS_TRUE))
        return ANY_INT;
    const int64_t lefts[] = {left.low.offset, left.high.offset};
    const int64_t rights[] = {right.low.offset, right.high.offset};
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (size_t i = 0; i < COUNT_OF(lefts); i++) {
        for (size_t k = 0; k < COUNT_OF(rights); k++) {
            int64_t corner = operation == LUNA_DIVIDE ? lefts[i] / rights[k] : lefts[i] * rights[k];
            least = corner < least ? corner : least;
            greatest = corner > greatest ? corner : greatest;
        }
    }
    return between_constants(least, greatest);
}

static struct range remainder_of(struct range left, struct range right)
{
    if (!range_is_constant(right) || right.low.offset <= 0)
        return ANY_INT;
    int32_t divisor = right.low.offset;
    if (range_is_constant(left))
        return range_constant(left.low.offset % divisor);
    bool may_be_negative = !bound_is_at_most((struct bound){BASE_ZERO, 0}, left.low);
    return between_constants(may_be_negative ? 1 - divisor : 0, divisor - 1);
}

static enum truth both(enum truth left, enum truth right)
{
    return decide(left == ALWAYS_TRUE && right == ALWAYS_TRUE, left == ALWAYS_FALSE || right == ALWAYS_FALSE);
}

static enum truth judge(enum luna_operator operation, struct range first, struct range second)
{
    switch (operation) {
    case LUNA_OR:
        return opposite(both(opposite(range_truth(first)), opposite(range_truth(second))));
    case LUNA_AND:
        return both(range_truth(first), range_truth(second));
    case LUNA_EQUAL:
        return are_equal(first, second);
    case LUNA_NOT_EQUAL:
        return opposite(are_equal(first, second));
    case LUNA_LESS:
        return is_less(first, second);
    case LUNA_LESS_OR_EQUAL:
        return opposite(is_less(second, first)); // NOLINT(readability-suspicious-call-argument)
    case LUNA_GREATER:
        return is_less(second, first); // NOLINT(readability-suspicious-call-argument)
    default:
        return opposite(is_less(first, second));
    }
}

struct range range_apply(enum luna_operator operation, struct range left, struct range right)
{
    switch (operation) {
    case LUNA_ADD:
        return sum(left, 1, right);
    case LUNA_SUBTRACT:
        return sum(left, -1, right);
    case LUNA_MULTIPLY:
    case LUNA_DIVIDE:
        return at_corners(operation, left, right);
    case LUNA_REMAINDER:
        return remainder_of(left, right);
    case LUNA_CONCATENATE:
        return ANY_INT;
    default:
        return range_from_truth(judge(operation, left, right));
    }
}

#include "debug/language/arithmetic.h"

#include <math.h>

#include "debug/language/value.h"

enum {
    INT_BITS = 64
};

static size_t count_of(const struct gate_value *value)
{
    return value_is_number(value) ? 1 : element_count(value);
}

/* A number stands for each element. */
static struct gate_value number_at(const struct gate_value *value, size_t place)
{
    return value_is_number(value) ? *value : element_at(value, place);
}

static bool has_reals(const struct gate_value *value)
{
    return value->type == GATE_REAL || (value->type == GATE_BLOCK && element_is_real(value->element));
}

static bool is_untyped(const struct gate_value *value)
{
    return value->type == GATE_BLOCK && value->element == ELEMENT_UNKNOWN;
}

static bool is_text(const struct gate_value *value)
{
    return value->type == GATE_STRING || (value->type == GATE_BLOCK && value->element == ELEMENT_CHAR);
}

static int require_bytes(const struct gate_value *value, struct error *err)
{
    if (!value_is_number(value) && !value->bytes && value->size > 0)
        return fail(err, "only the size of the block is known on this rank");
    return 0;
}

int require_elements(const struct gate_value *value, struct error *err)
{
    if (is_untyped(value)) {
        return fail(
            err,
            "the elements of a block of %zu bytes are not known; name their type, as in `x[0] as double`",
            value->size);
    }
    return require_bytes(value, err);
}

static int require_numbers(const struct gate_value *value, struct error *err)
{
    if (value->type == GATE_STRING)
        return fail(err, "a string can only be compared with a string");
    return require_elements(value, err);
}

static int common_count(const struct gate_value *left, const struct gate_value *right, size_t *count,
                        struct error *err)
{
    if (require_numbers(left, err) < 0 || require_numbers(right, err) < 0)
        return -1;
    *count = count_of(value_is_number(left) ? right : left);
    if (!value_is_number(right) && count_of(right) != *count)
        return fail(err, "one array has %zu elements, and the other %zu", *count, count_of(right));
    return 0;
}

/* Comparisons */

static bool order_holds(enum operation operation, int order)
{
    switch (operation) {
    case OP_LESS:
        return order < 0;
    case OP_AT_MOST:
        return order <= 0;
    case OP_GREATER:
        return order > 0;
    case OP_AT_LEAST:
        return order >= 0;
    default:
        return order == 0;
    }
}

static bool numbers_hold(enum operation operation, struct gate_value left, struct gate_value right)
{
    if (left.type == GATE_INT && right.type == GATE_INT)
        return order_holds(operation, (left.integer > right.integer) - (left.integer < right.integer));
    double first = value_as_real(&left);
    double second = value_as_real(&right);
    return !isunordered(first, second) && order_holds(operation, (first > second) - (first < second));
}

/* Beside a string, an array of chars ends at its first zero, as in C. */
static size_t compared_size(const struct gate_value *value, const struct gate_value *other)
{
    bool ends_at_zero = value->type == GATE_BLOCK && other->type == GATE_STRING && value->size > 0;
    return ends_at_zero ? strnlen(value->bytes, value->size) : value->size;
}

static int compare_bytes(enum operation operation, const struct gate_value *left,
                         const struct gate_value *right, struct error *err)
{
    if (require_bytes(left, err) < 0 || require_bytes(right, err) < 0)
        return -1;
    size_t left_size = compared_size(left, right);
    size_t right_size = compared_size(right, left);
    size_t shared = left_size < right_size ? left_size : right_size;
    int order = shared ? memcmp(left->bytes, right->bytes, shared) : 0;
    return order_holds(operation, order ? order : (left_size > right_size) - (left_size < right_size));
}

static int holds_for_all(enum operation operation, const struct gate_value *left,
                         const struct gate_value *right, struct error *err)
{
    if (value_is_number(left) && value_is_number(right))
        return numbers_hold(operation, *left, *right);
    bool are_arrays = left->type == GATE_BLOCK && right->type == GATE_BLOCK;
    bool has_untyped = is_untyped(left) || is_untyped(right);
    if ((is_text(left) && is_text(right)) || (are_arrays && has_untyped && operation == OP_EQUAL))
        return compare_bytes(operation, left, right, err);
    if (are_arrays && operation == OP_EQUAL && count_of(left) != count_of(right))
        return 0;
    size_t count = 0;
    if (common_count(left, right, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!numbers_hold(operation, number_at(left, i), number_at(right, i)))
            return 0;
    }
    return 1;
}

int compare_values(enum operation operation, const struct gate_value *left, const struct gate_value *right,
                   struct error *err)
{
    if (operation != OP_UNEQUAL)
        return holds_for_all(operation, left, right, err);
    int is_equal = holds_for_all(OP_EQUAL, left, right, err);
    return is_equal < 0 ? -1 : !is_equal;
}

int value_truth(const struct gate_value *value, struct error *err)
{
    if (value_is_number(value))
        return value_as_real(value) != 0;
    return fail(err, "%s is neither true nor false; compare it with something",
                value->type == GATE_STRING ? "a string" : "an array");
}

/* Arithmetic */

/* A NaN spreads through min and max too, so that no test passes over it. */
static double combine_reals(enum operation operation, double left, double right)
{
    switch (operation) {
    case OP_NEGATE:
        return -left;
    case OP_ABS:
        return fabs(left);
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_MULTIPLY:
        return left * right;
    case OP_DIVIDE:
        return left / right;
    case OP_MIN:
        return left < right || isnan(left) ? left : right;
    default:
        return left > right || isnan(left) ? left : right;
    }
}

static uint64_t combine_ints(enum operation operation, int64_t left, int64_t right)
{
    uint64_t first = (uint64_t)left;
    uint64_t second = (uint64_t)right;
    switch (operation) {
    case OP_NEGATE:
        return -first;
    case OP_ABS:
        return left < 0 ? -first : first;
    case OP_ADD:
        return first + second;
    case OP_SUBTRACT:
        return first - second;
    case OP_MULTIPLY:
        return first * second;
    case OP_DIVIDE:
        return right == -1 ? -first : (uint64_t)(left / right);
    case OP_REMAINDER:
        return right == -1 ? 0 : (uint64_t)(left % right);
    case OP_MIN:
        return left < right ? first : second;
    case OP_MAX:
        return left > right ? first : second;
    case OP_COMPLEMENT:
        return ~first;
    case OP_BIT_OR:
        return first | second;
    case OP_BIT_XOR:
        return first ^ second;
    case OP_BIT_AND:
        return first & second;
    case OP_SHIFT_LEFT:
        return first << second;
    default:
        return (uint64_t)(left >> right);
    }
}

static int combine_numbers(enum operation operation, struct gate_value left, struct gate_value right,
                           struct gate_value *result, struct error *err)
{
    if (left.type == GATE_REAL || right.type == GATE_REAL) {
        if (operation == OP_REMAINDER || operation >= OP_COMPLEMENT)
            return fail(err, "%% and the operators on bits take ints, not reals");
        *result = value_of_real(combine_reals(operation, value_as_real(&left), value_as_real(&right)));
        return 0;
    }
    if ((operation == OP_DIVIDE || operation == OP_REMAINDER) && right.integer == 0)
        return fail(err, "division by zero");
    if (operation >= OP_SHIFT_LEFT && (right.integer < 0 || right.integer >= INT_BITS))
        return fail(err, "a shift must be by 0 to %d bits", INT_BITS - 1);
    *result = value_of_int((int64_t)combine_ints(operation, left.integer, right.integer));
    return 0;
}

int combine_values(enum operation operation, const struct gate_value *left, const struct gate_value *right,
                   struct operand *result, struct error *err)
{
    if (value_is_number(left) && value_is_number(right))
        return combine_numbers(operation, *left, *right, &result->value, err);
    size_t count = 0;
    if (common_count(left, right, &count, err) < 0)
        return -1;
    enum gate_element element = has_reals(left) || has_reals(right) ? ELEMENT_DOUBLE : ELEMENT_INT64;
    result->owned = allocate(count + 1, element_size(element));
    result->value = (struct gate_value){.type = GATE_BLOCK,
                                        .element = element,
                                        .bytes = result->owned,
                                        .size = count * element_size(element)};
    for (size_t i = 0; i < count; i++) {
        struct gate_value number = {0};
        if (combine_numbers(operation, number_at(left, i), number_at(right, i), &number, err) < 0)
            return -1;
        element_store(result->owned, element, i, &number);
    }
    return 0;
}

static bool has_nan(const struct gate_value *value)
{
    for (size_t i = 0; i < count_of(value); i++) {
        struct gate_value number = number_at(value, i);
        if (isnan(value_as_real(&number)))
            return true;
    }
    return false;
}

static int fold_elements(enum operation step, const struct gate_value *value, struct gate_value *result,
                         struct error *err)
{
    size_t count = count_of(value);
    if (count == 0 && step != OP_ADD)
        return fail(err, "an empty array has no min or max");
    *result = count ? number_at(value, 0) : value_of_int(0);
    for (size_t i = 1; i < count; i++) {
        if (combine_numbers(step, *result, number_at(value, i), result, err) < 0)
            return -1;
    }
    return 0;
}

int reduce_value(enum operation operation, const struct gate_value *value, struct gate_value *result,
                 struct error *err)
{
    if (operation == OP_SIZE) {
        *result = value_of_int((int64_t)(value_is_number(value) ? sizeof(int64_t) : value->size));
        return 0;
    }
    if (operation == OP_COUNT && !is_untyped(value)) {
        *result = value_of_int((int64_t)count_of(value));
        return 0;
    }
    if (require_numbers(value, err) < 0)
        return -1;
    if (operation == OP_ISNAN) {
        *result = value_of_int(has_nan(value));
        return 0;
    }
    if (operation == OP_SUM)
        return fold_elements(OP_ADD, value, result, err);
    return fold_elements(operation == OP_LEAST ? OP_MIN : OP_MAX, value, result, err);
}

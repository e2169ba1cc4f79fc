/* The values of expressions that need no run. */
#include "lang/luna/syntax/operators.h"
#include "lang/luna/syntax/tree.h"

struct folder {
    luna_ref_lookup *lookup;
    void *context;
};

static struct luna_number from_int(int64_t value)
{
    return (struct luna_number){.integer = (int32_t)(uint32_t)value};
}

static struct luna_number from_real(double value)
{
    return (struct luna_number){.is_real = true, .real = value};
}

static double as_real(struct luna_number number)
{
    return number.is_real ? number.real : number.integer;
}

static bool truncate_number(struct luna_number *number)
{
    if (!number->is_real)
        return true;
    if (!(number->real > INT32_MIN - 1.0 && number->real < INT32_MAX + 1.0))
        return false;
    *number = from_int((int32_t)number->real);
    return true;
}

static double compute_reals(enum luna_operator operation, double left, double right)
{
    switch (operation) {
    case LUNA_ADD:
        return left + right;
    case LUNA_SUBTRACT:
        return left - right;
    case LUNA_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

static int64_t compute_ints(enum luna_operator operation, int64_t left, int64_t right)
{
    switch (operation) {
    case LUNA_ADD:
        return left + right;
    case LUNA_SUBTRACT:
        return left - right;
    case LUNA_MULTIPLY:
        return left * right;
    case LUNA_DIVIDE:
        return left / right;
    default:
        return left % right;
    }
}

static bool compute(enum luna_operator operation, struct luna_number left, struct luna_number right,
                    struct luna_number *value)
{
    if (operation == LUNA_REMAINDER && (!truncate_number(&left) || !truncate_number(&right)))
        return false;
    if (operation < LUNA_ADD)
        *value = from_int(luna_compare(operation, as_real(left), as_real(right)));
    else if (left.is_real || right.is_real)
        *value = from_real(compute_reals(operation, as_real(left), as_real(right)));
    else if (right.integer == 0 && (operation == LUNA_DIVIDE || operation == LUNA_REMAINDER))
        return false;
    else
        *value = from_int(compute_ints(operation, left.integer, right.integer));
    return true;
}

// NOLINTBEGIN(misc-no-recursion): bounds.h limits the depth

static bool fold(const struct folder *folder, const struct luna_expression *node, struct luna_number *value);

/* Either side alone may decide. */
static bool fold_logic(const struct folder *folder, const struct luna_expression *node,
                       struct luna_number *value)
{
    bool deciding = node->operation == LUNA_OR;
    bool are_known = true;
    for (int i = 0; i < 2; i++) {
        struct luna_number side;
        if (!fold(folder, node->operands[i], &side)) {
            are_known = false;
        } else if ((as_real(side) != 0) == deciding) {
            *value = from_int(deciding);
            return true;
        }
    }
    *value = from_int(!deciding);
    return are_known;
}

static bool fold_binary(const struct folder *folder, const struct luna_expression *node,
                        struct luna_number *value)
{
    if (node->operation == LUNA_OR || node->operation == LUNA_AND)
        return fold_logic(folder, node, value);
    struct luna_number left;
    struct luna_number right;
    return fold(folder, node->operands[0], &left) && fold(folder, node->operands[1], &right) &&
           compute(node->operation, left, right, value);
}

static bool fold_untyped(const struct folder *folder, const struct luna_expression *node,
                         struct luna_number *value)
{
    switch (node->kind) {
    case LUNA_INT_LITERAL:
        *value = from_int(node->integer);
        return true;
    case LUNA_REAL_LITERAL:
        *value = from_real(node->real);
        return true;
    case LUNA_REF:
        return folder->lookup && folder->lookup(node, value, folder->context);
    case LUNA_NEGATION:
        if (!fold(folder, node->operands[0], value))
            return false;
        *value = value->is_real ? from_real(-value->real) : from_int(-(int64_t)value->integer);
        return true;
    case LUNA_CAST:
        return fold(folder, node->operands[0], value);
    case LUNA_BINARY:
        return fold_binary(folder, node, value);
    case LUNA_CONDITIONAL:
        return fold(folder, node->operands[0], value) && truncate_number(value) &&
               fold(folder, node->operands[value->integer ? 1 : 2], value);
    default:
        return false;
    }
}

static bool fold(const struct folder *folder, const struct luna_expression *node, struct luna_number *value)
{
    if (node->type == LUNA_TYPE_STRING || !fold_untyped(folder, node, value))
        return false;
    if (node->type == LUNA_TYPE_REAL)
        *value = from_real(as_real(*value));
    return node->type != LUNA_TYPE_INT || truncate_number(value);
}

// NOLINTEND(misc-no-recursion)

bool luna_fold(const struct luna_expression *expression, luna_ref_lookup *lookup, void *context,
               struct luna_number *value)
{
    return fold(&(struct folder){lookup, context}, expression->expanded, value);
}

bool luna_fold_int(const struct luna_expression *expression, int32_t *value)
{
    struct luna_number number;
    if (!luna_fold(expression, NULL, NULL, &number) || !truncate_number(&number))
        return false;
    *value = number.integer;
    return true;
}

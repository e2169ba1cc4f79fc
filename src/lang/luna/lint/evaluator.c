#include "lang/luna/lint/evaluator.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/tree.h"

enum {
    MOST_NODES_SHOWN = 40
};

enum {
    STEP_INSTANCE = LUNA_REMAINDER + 1,
    STEP_INDEX,
    STEP_DYNAMIC /* plus an operator: its operands may be reals */
};

void evaluator_free(struct evaluator *evaluator)
{
    arrfree(evaluator->unknowns);
    hmfree(evaluator->derived);
}

static uint32_t add_unknown(struct evaluator *evaluator, struct unknown unknown)
{
    arrput(evaluator->unknowns, unknown);
    return BASE_FIRST_UNKNOWN + (uint32_t)arrlen(evaluator->unknowns) - 1;
}

struct range evaluator_parameter(struct evaluator *evaluator, const struct luna_symbol *parameter)
{
    return range_unknown(add_unknown(evaluator, (struct unknown){.symbol = parameter}));
}

static struct range derive(struct evaluator *evaluator, struct derivation derivation,
                           const struct luna_expression *expression)
{
    uint32_t base = hmget(evaluator->derived, derivation);
    if (!base) {
        base = add_unknown(evaluator, (struct unknown){.expression = expression});
        hmput(evaluator->derived, derivation, base);
    }
    return range_unknown(base);
}

struct range evaluator_fragment(struct evaluator *evaluator, const struct luna_expression *ref,
                                uint32_t instance, const struct range *indices, size_t index_count)
{
    struct range value =
        derive(evaluator, (struct derivation){.step = STEP_INSTANCE, .left.base = instance}, ref);
    for (size_t i = 0; i < index_count; i++)
        value = derive(evaluator, (struct derivation){STEP_INDEX, value.low, indices[i].low}, ref);
    evaluator->unknowns[value.low.base - BASE_FIRST_UNKNOWN].expression = ref;
    return value;
}

static bool is_whole(const struct luna_expression *expression)
{
    return expression->type == LUNA_TYPE_INT || expression->type == LUNA_TYPE_DYNAMIC;
}

static bool has_whole_operands(const struct luna_expression *expression)
{
    FOR_EACH (operand, expression->operands) {
        if (!is_whole(*operand))
            return false;
    }
    return true;
}

static bool find_macro(const struct luna_expression *expression, void *context)
{
    bool *is_found = context;
    *is_found |= expression->position.macro != NULL;
    return !*is_found;
}

static bool look_up_constant(const struct luna_expression *ref, struct luna_number *value, void *context)
{
    struct evaluator *evaluator = context;
    if (ref->type != LUNA_TYPE_INT)
        return false;
    struct range range = evaluator->look_up(ref, evaluator->context);
    *value = (struct luna_number){.integer = range.low.offset};
    return range_is_constant(range);
}

/* Reals have no ranges: they are known exactly or not at all. */
static struct range fold(struct evaluator *evaluator, const struct luna_expression *expression)
{
    bool has_macro = false;
    if (evaluator->hides_macros)
        luna_walk_expression(expression, find_macro, &has_macro);
    struct luna_number number;
    if (has_macro || !luna_fold(expression, look_up_constant, evaluator, &number))
        return ANY_INT;
    if (!number.is_real)
        return range_constant(number.integer);
    return number.real >= INT32_MIN && number.real <= INT32_MAX ? range_constant((int32_t)number.real)
                                                                : ANY_INT;
}

// NOLINTBEGIN(misc-no-recursion): bounds.h limits the depth

static struct range evaluate_binary(struct evaluator *evaluator, const struct luna_expression *expression)
{
    enum luna_operator operation = expression->operation;
    struct range left = evaluate(evaluator, expression->operands[0]);
    struct range right = evaluate(evaluator, expression->operands[1]);
    bool may_be_real =
        expression->operands[0]->type != LUNA_TYPE_INT || expression->operands[1]->type != LUNA_TYPE_INT;
    bool is_logic = operation == LUNA_AND || operation == LUNA_OR;
    bool is_arithmetic = operation >= LUNA_ADD;
    /* Not even x == x holds for every real. */
    if (may_be_real && !is_logic && !is_arithmetic)
        return range_from_truth(UNDECIDED);
    struct range result = range_apply(operation, left, right);
    bool is_unbounded = result.low.base == BASE_NONE && result.high.base == BASE_NONE;
    if (!is_unbounded || !range_is_exact(left) || !range_is_exact(right))
        return result;
    uint32_t step = may_be_real ? STEP_DYNAMIC + operation : operation;
    return derive(evaluator, (struct derivation){step, left.low, right.low}, expression);
}

static struct range evaluate_conditional(struct evaluator *evaluator, struct luna_expression *const *operands)
{
    enum truth truth = range_truth(evaluate(evaluator, operands[0]));
    if (truth != UNDECIDED)
        return evaluate(evaluator, operands[truth == ALWAYS_TRUE ? 1 : 2]);
    return range_join(evaluate(evaluator, operands[1]), evaluate(evaluator, operands[2]));
}

struct range evaluate(struct evaluator *evaluator, const struct luna_expression *expression)
{
    if (evaluator->hides_macros && expression->position.macro)
        return ANY_INT;
    if (expression->expanded != expression)
        return evaluate(evaluator, expression->expanded);
    if (expression->kind == LUNA_REF && is_whole(expression))
        return evaluator->look_up(expression, evaluator->context);
    if (!is_whole(expression) || !has_whole_operands(expression))
        return fold(evaluator, expression);
    switch (expression->kind) {
    case LUNA_INT_LITERAL:
        return range_constant(expression->integer);
    case LUNA_NEGATION:
        return range_apply(LUNA_SUBTRACT, range_constant(0), evaluate(evaluator, expression->operands[0]));
    case LUNA_CAST:
        return evaluate(evaluator, expression->operands[0]);
    case LUNA_BINARY:
        return evaluate_binary(evaluator, expression);
    default:
        return evaluate_conditional(evaluator, expression->operands);
    }
}

// NOLINTEND(misc-no-recursion)

char *short_text(const struct luna_expression *expression)
{
    return expression->size > MOST_NODES_SHOWN ? text_copy("...") : luna_expression_text(expression);
}

static char *bound_text(const struct evaluator *evaluator, struct bound bound)
{
    if (bound.base == BASE_NONE)
        return text_copy("");
    if (bound.base == BASE_ZERO)
        return text_format("%" PRId32, bound.offset);
    const struct unknown *unknown = &evaluator->unknowns[bound.base - BASE_FIRST_UNKNOWN];
    char *text = unknown->symbol ? text_copy(unknown->symbol->name) : short_text(unknown->expression);
    if (bound.offset)
        text_append(&text, " %c %lld", bound.offset < 0 ? '-' : '+', llabs(bound.offset));
    return text;
}

char *evaluator_text(const struct evaluator *evaluator, struct range range)
{
    if (range.low.base == BASE_NONE && range.high.base == BASE_NONE)
        return text_copy("*");
    char *text = bound_text(evaluator, range.low);
    if (!range_is_exact(range)) {
        char *high = bound_text(evaluator, range.high);
        text_append(&text, "..%s", high);
        free(high);
    }
    return text;
}

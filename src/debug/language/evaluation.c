/* Walks an expression. Whether a function fails or not, its caller frees what the result owns. */
#include <inttypes.h>

#include "debug/language/arithmetic.h"
#include "debug/language/pieces.h"
#include "debug/language/value.h"

struct evaluation {
    const struct expression *expression;
    struct expression_scope scope;
    const struct piece_value *pieces; /* a vector of those that were evaluated elsewhere */
    struct error *err;
};

static const int64_t TO_THE_END = INT64_MAX;

static void replace_by_number(struct operand *operand, struct gate_value number)
{
    free(operand->owned);
    *operand = (struct operand){.value = number};
}

/* Narrows an array to a slice, or to one element. */
static int select_elements(struct operand *array, int64_t first, int64_t last, bool is_slice,
                           struct error *err)
{
    struct gate_value *value = &array->value;
    if (value_is_number(value))
        return fail(err, "a number has no elements, and the indices of a name must be constant");
    if (require_elements(value, err) < 0)
        return -1;
    int64_t count = (int64_t)element_count(value);
    if (is_slice && last == TO_THE_END)
        last = count - 1;
    else if (first > last)
        return fail(err, "the range %" PRId64 "..%" PRId64 " is empty; put the smaller end first", first,
                    last);
    if (first < 0 || first > count || last >= count) {
        return fail(err, "there is no element %" PRId64 " in an array of %" PRId64,
                    first < 0 || first > count ? first : last, count);
    }
    if (!is_slice) {
        replace_by_number(array, element_at(value, (size_t)first));
        return 0;
    }
    size_t size = value->type == GATE_STRING ? 1 : element_size(value->element);
    if (first > 0)
        value->bytes = (const char *)value->bytes + (size_t)first * size;
    value->size = (size_t)(last - first + 1) * size;
    return 0;
}

static int fail_without_value(const struct pattern *name, struct error *err)
{
    char *words = pattern_words(name);
    fail(err, "%s has no value here", words);
    free(words);
    return -1;
}

static int evaluate_name(const struct evaluation *evaluation, size_t place, struct operand *result)
{
    const struct pattern *name = evaluation->expression->names[place];
    const struct expression_scope *scope = &evaluation->scope;
    size_t used = arrlenu(name->ranges);
    if (scope->resolve &&
        scope->resolve(scope->context, place, name, &result->value, &used, evaluation->err) < 0)
        return -1;
    if (result->value.type == GATE_UNSET)
        return fail_without_value(name, evaluation->err);
    for (; used < arrlenu(name->ranges); used++) {
        struct index_range range = name->ranges[used];
        int64_t first = range.first == INT32_MIN ? 0 : range.first;
        int64_t last = range.last == INT32_MAX ? TO_THE_END : range.last;
        if (select_elements(result, first, last, range.first != range.last, evaluation->err) < 0)
            return -1;
    }
    return 0;
}

/* A number is converted, and bytes are read anew. */
static void cast(struct gate_value *value, enum gate_element element)
{
    if (!value_is_number(value)) {
        value->type = GATE_BLOCK;
        value->element = element;
        value->size -= value->size % element_size(element);
        return;
    }
    uint64_t converted = 0;
    element_store(&converted, element, 0, value);
    *value = element_at(&(struct gate_value){.type = GATE_BLOCK, .element = element, .bytes = &converted}, 0);
}

// NOLINTBEGIN(misc-no-recursion): the reader bounds the height of the tree
static int evaluate(const struct evaluation *evaluation, int place, struct operand *result);

static int evaluate_truth(const struct evaluation *evaluation, int place)
{
    struct operand operand = {0};
    int truth = evaluate(evaluation, place, &operand) < 0 ? -1 : value_truth(&operand.value, evaluation->err);
    free(operand.owned);
    return truth;
}

static int evaluate_number(const struct evaluation *evaluation, int place, struct gate_value *number)
{
    struct operand operand = {0};
    int status = evaluate(evaluation, place, &operand);
    free(operand.owned);
    if (status == 0 && !value_is_number(&operand.value))
        return fail(evaluation->err, "an index, and an item between braces, must be a number");
    *number = operand.value;
    return status;
}

static int evaluate_list(const struct evaluation *evaluation, const struct expression_node *node,
                         struct operand *result)
{
    size_t count = arrlenu(node->items);
    struct gate_value *numbers = allocate(count + 1, sizeof *numbers);
    enum gate_element element = ELEMENT_INT64;
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        status = evaluate_number(evaluation, node->items[i], &numbers[i]);
        if (numbers[i].type == GATE_REAL)
            element = ELEMENT_DOUBLE;
    }
    if (node->element != ELEMENT_UNKNOWN)
        element = node->element;
    result->owned = allocate(count + 1, element_size(element));
    for (size_t i = 0; i < count && status == 0; i++)
        element_store(result->owned, element, i, &numbers[i]);
    result->value = (struct gate_value){.type = GATE_BLOCK,
                                        .element = element,
                                        .bytes = result->owned,
                                        .size = count * element_size(element)};
    free(numbers);
    return status;
}

static int evaluate_subscript(const struct evaluation *evaluation, const struct expression_node *node,
                              struct operand *result)
{
    struct gate_value ends[] = {value_of_int(0), value_of_int(TO_THE_END)};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (node->operands[i + 1] != NO_NODE &&
            evaluate_number(evaluation, node->operands[i + 1], &ends[i]) < 0)
            return -1;
        if (ends[i].type != GATE_INT)
            return fail(evaluation->err, "an index must be an int");
    }
    if (evaluate(evaluation, node->operands[0], result) < 0)
        return -1;
    bool is_slice = node->operation == OP_SLICE;
    return select_elements(result, ends[0].integer, ends[is_slice].integer, is_slice, evaluation->err);
}

static int evaluate_logic(const struct evaluation *evaluation, const struct expression_node *node,
                          struct operand *result)
{
    int truth = evaluate_truth(evaluation, node->operands[0]);
    if (truth < 0)
        return -1;
    if (node->operation == OP_CHOICE)
        return evaluate(evaluation, node->operands[truth ? 1 : 2], result);
    if (node->operation == OP_NOT)
        truth = !truth;
    else if (truth == (node->operation == OP_AND))
        truth = evaluate_truth(evaluation, node->operands[1]);
    result->value = value_of_int(truth);
    return truth < 0 ? -1 : 0;
}

static int apply(enum operation operation, const struct gate_value *left, const struct gate_value *right,
                 struct operand *result, struct error *err)
{
    if (operation < OP_EQUAL)
        return reduce_value(operation, left, &result->value, err);
    if (operation > OP_AT_LEAST)
        return combine_values(operation, left, right, result, err);
    result->value = value_of_int(compare_values(operation, left, right, err));
    return result->value.integer < 0 ? -1 : 0;
}

static int evaluate_operator(const struct evaluation *evaluation, const struct expression_node *node,
                             struct operand *result)
{
    struct operand left = {0};
    struct operand right = {0};
    int status = evaluate(evaluation, node->operands[0], &left);
    if (node->operands[1] == NO_NODE)
        right.value = value_of_int(0);
    else if (status == 0)
        status = evaluate(evaluation, node->operands[1], &right);
    if (status == 0)
        status = apply(node->operation, &left.value, &right.value, result, evaluation->err);
    free(left.owned);
    free(right.owned);
    return status;
}

static int evaluate(const struct evaluation *evaluation, int place, struct operand *result)
{
    FOR_EACH (known, evaluation->pieces) {
        if (known->piece != place)
            continue;
        result->value = known->value;
        return known->problem ? fail(evaluation->err, "%s", known->problem) : 0;
    }
    const struct expression_node *node = &evaluation->expression->nodes[place];
    switch (node->operation) {
    case OP_CONSTANT:
        result->value = node->constant;
        return 0;
    case OP_NAME:
        return evaluate_name(evaluation, node->name, result);
    case OP_LIST:
        return evaluate_list(evaluation, node, result);
    case OP_CAST:
        if (evaluate(evaluation, node->operands[0], result) < 0)
            return -1;
        cast(&result->value, node->element);
        return 0;
    case OP_ELEMENT:
    case OP_SLICE:
        return evaluate_subscript(evaluation, node, result);
    case OP_CHOICE:
    case OP_OR:
    case OP_AND:
    case OP_NOT:
        return evaluate_logic(evaluation, node, result);
    default:
        return evaluate_operator(evaluation, node, result);
    }
}
// NOLINTEND(misc-no-recursion)

static int evaluate_to_copy(const struct evaluation *evaluation, int place, struct gate_value *result)
{
    struct operand operand = {0};
    int status = evaluate(evaluation, place, &operand);
    *result = status < 0 ? (struct gate_value){0} : value_copy(&operand.value);
    free(operand.owned);
    return status;
}

int expression_evaluate(const struct expression *expression, struct expression_scope scope,
                        struct gate_value *result, struct error *err)
{
    return expression_evaluate_piece(expression, expression->root, scope, result, err);
}

int expression_evaluate_piece(const struct expression *expression, int piece, struct expression_scope scope,
                              struct gate_value *result, struct error *err)
{
    *result = (struct gate_value){0};
    if (piece < 0 || piece >= arrlen(expression->nodes))
        return fail(err, "the expression has no piece %d", piece);
    return evaluate_to_copy(&(struct evaluation){expression, scope, NULL, err}, piece, result);
}

int expression_assemble(const struct expression *expression, const struct piece_value *pieces,
                        struct gate_value *result, struct error *err)
{
    struct evaluation evaluation = {.expression = expression, .pieces = pieces, .err = err};
    return evaluate_to_copy(&evaluation, expression->root, result);
}

static bool compares_name_with_constant(const struct expression *expression)
{
    const struct expression_node *root = &expression->nodes[expression->root];
    return root->operation >= OP_EQUAL && root->operation <= OP_AT_LEAST &&
           expression->nodes[root->operands[0]].operation == OP_NAME &&
           expression->nodes[root->operands[1]].operation == OP_CONSTANT;
}

int expression_holds(const struct expression *expression, struct expression_scope scope, struct error *err)
{
    struct evaluation evaluation = {expression, scope, NULL, err};
    if (!compares_name_with_constant(expression))
        return evaluate_truth(&evaluation, expression->root);

    /* The commonest condition, which may be tested at every fragment, takes no walk. A name owns nothing. */
    const struct expression_node *root = &expression->nodes[expression->root];
    struct operand left = {0};
    if (evaluate_name(&evaluation, expression->nodes[root->operands[0]].name, &left) < 0)
        return -1;
    return compare_values(root->operation, &left.value, &expression->nodes[root->operands[1]].constant, err);
}

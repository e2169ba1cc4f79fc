#include "lang/luna/machine/evaluate.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "lang/luna/syntax/operators.h"
#include "lang/luna/syntax/tree.h"

enum {
    NUMBER_TEXT_SIZE = DBL_MAX_10_EXP + 16, /* with a sign and six decimals */
    QUOTED_STRING_LENGTH = 40
};

struct operand string_operand(const char *text)
{
    return (struct operand){.type = PARLENS_FLOW_STRING, .size = (uint32_t)strlen(text) + 1, .bytes = text};
}

void frame_complain(struct frame *frame, const struct luna_expression *source, const char *format, ...)
{
    if (frame->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_format_list(format, arguments);
    va_end(arguments);
    char *text = luna_expression_text(source);
    frame->error = text_format("`%s` %s (%s:%d:%d)", text, cause, path_leaf(source->position.file->name),
                               source->position.line, source->position.column);
    free(text);
    free(cause);
}

static void complain_of_type(struct frame *frame, const struct node *node, struct operand value,
                             const char *wanted)
{
    if (value.type == PARLENS_FLOW_STRING)
        frame_complain(frame, node->source, "is the string \"%.*s%s\", but %s is needed",
                       QUOTED_STRING_LENGTH, value.bytes, value.size > QUOTED_STRING_LENGTH + 1 ? "..." : "",
                       wanted);
    else
        frame_complain(frame, node->source, "is a block of %u bytes, but %s is needed", value.size, wanted);
}

static double to_real(struct frame *frame, const struct node *node, struct operand value)
{
    if (value.type == PARLENS_FLOW_REAL)
        return value.real;
    if (value.type == PARLENS_FLOW_INT)
        return value.integer;
    complain_of_type(frame, node, value, "a number");
    return 0;
}

static int32_t to_int(struct frame *frame, const struct node *node, struct operand value)
{
    if (value.type == PARLENS_FLOW_INT)
        return value.integer;
    double real = to_real(frame, node, value);
    if (real > INT32_MIN - 1.0 && real < INT32_MAX + 1.0)
        return (int32_t)real;
    frame_complain(frame, node->source, "is %g, which is out of the range of an int", real);
    return 0;
}

static struct operand to_string(struct frame *frame, const struct node *node, struct operand value)
{
    if (value.type == PARLENS_FLOW_STRING)
        return value;
    if (value.type == PARLENS_FLOW_BLOCK) {
        complain_of_type(frame, node, value, "a string");
        return string_operand("");
    }
    char *text = scratch_take(frame->scratch, NUMBER_TEXT_SIZE);
    if (value.type == PARLENS_FLOW_INT)
        snprintf(text, NUMBER_TEXT_SIZE, "%d", value.integer);
    else
        snprintf(text, NUMBER_TEXT_SIZE, "%f", value.real);
    return string_operand(text);
}

static bool fits_operand(struct frame *frame, const struct node *node, size_t size)
{
    if (size > UINT32_MAX)
        frame_complain(frame, node->source, "has %zu bytes, and an expression can hold at most 4 GiB", size);
    return size <= UINT32_MAX;
}

static struct operand read_value(struct frame *frame, const struct node *node,
                                 struct parlens_flow_value value)
{
    if (value.type == PARLENS_FLOW_INT)
        return int_operand((int32_t)value.as.integer);
    if (value.type == PARLENS_FLOW_REAL)
        return real_operand(value.as.real);
    size_t size = parlens_flow_size(value);
    /* The runtime reports an output that is left unset. */
    if (value.type == PARLENS_FLOW_UNSET || !fits_operand(frame, node, size))
        return int_operand(0);
    return (struct operand){.type = value.type, .size = (uint32_t)size, .bytes = parlens_flow_bytes(value)};
}

static struct operand read_input(struct frame *frame, const struct node *node)
{
    return read_value(frame, node, parlens_flow_input(frame->context, node->read->input));
}

static struct operand concatenate(struct frame *frame, const struct node *node, struct operand left,
                                  struct operand right)
{
    left = to_string(frame, node->operands[0], left);
    right = to_string(frame, node->operands[1], right);
    size_t size = (size_t)left.size - 1 + right.size;
    if (!fits_operand(frame, node, size))
        return left;
    char *text = scratch_take(frame->scratch, size);
    memcpy(text, left.bytes, left.size - 1);
    memcpy(text + left.size - 1, right.bytes, right.size);
    return (struct operand){.type = PARLENS_FLOW_STRING, .size = (uint32_t)size, .bytes = text};
}

/* The result wraps around. */
static int32_t combine_ints(struct frame *frame, const struct node *node, int64_t left, int64_t right)
{
    switch (node->operation) {
    case LUNA_ADD:
        return (int32_t)(left + right);
    case LUNA_SUBTRACT:
        return (int32_t)(left - right);
    case LUNA_MULTIPLY:
        return (int32_t)(left * right);
    case LUNA_DIVIDE:
    case LUNA_REMAINDER:
        if (right != 0)
            return (int32_t)(node->operation == LUNA_DIVIDE ? left / right : left % right);
        frame_complain(frame, node->source, "is a division by zero");
        return 0;
    default:
        return luna_compare(node->operation, (double)left, (double)right);
    }
}

static struct operand combine_reals(enum luna_operator operation, double left, double right)
{
    switch (operation) {
    case LUNA_ADD:
        return real_operand(left + right);
    case LUNA_SUBTRACT:
        return real_operand(left - right);
    case LUNA_MULTIPLY:
        return real_operand(left * right);
    case LUNA_DIVIDE:
        return real_operand(left / right);
    default:
        return int_operand(luna_compare(operation, left, right));
    }
}

static struct operand combine_others(struct frame *frame, const struct node *node, struct operand left,
                                     struct operand right)
{
    enum luna_operator operation = node->operation;
    bool has_string = left.type == PARLENS_FLOW_STRING || right.type == PARLENS_FLOW_STRING;
    bool are_strings = left.type == PARLENS_FLOW_STRING && right.type == PARLENS_FLOW_STRING;
    if (operation == LUNA_CONCATENATE || (operation == LUNA_ADD && are_strings))
        return concatenate(frame, node, left, right);
    if (has_string && (operation == LUNA_EQUAL || operation == LUNA_NOT_EQUAL)) {
        left = to_string(frame, node->operands[0], left);
        right = to_string(frame, node->operands[1], right);
        return int_operand((strcmp(left.bytes, right.bytes) == 0) == (operation == LUNA_EQUAL));
    }
    if (operation == LUNA_REMAINDER) {
        int32_t dividend = to_int(frame, node->operands[0], left);
        return int_operand(combine_ints(frame, node, dividend, to_int(frame, node->operands[1], right)));
    }
    double first = to_real(frame, node->operands[0], left);
    return combine_reals(operation, first, to_real(frame, node->operands[1], right));
}

// NOLINTBEGIN(misc-no-recursion): the front end limits the depth of expressions

static bool is_not_zero(struct frame *frame, const struct node *node)
{
    return to_real(frame, node, evaluate(frame, node)) != 0;
}

static struct operand evaluate_binary(struct frame *frame, const struct node *node)
{
    if (node->operation == LUNA_OR)
        return int_operand(is_not_zero(frame, node->operands[0]) || is_not_zero(frame, node->operands[1]));
    if (node->operation == LUNA_AND)
        return int_operand(is_not_zero(frame, node->operands[0]) && is_not_zero(frame, node->operands[1]));
    struct operand left = evaluate(frame, node->operands[0]);
    struct operand right = evaluate(frame, node->operands[1]);
    if (left.type == PARLENS_FLOW_INT && right.type == PARLENS_FLOW_INT &&
        node->operation != LUNA_CONCATENATE)
        return int_operand(combine_ints(frame, node, left.integer, right.integer));
    return combine_others(frame, node, left, right);
}

static struct operand negate(struct frame *frame, const struct node *node)
{
    struct operand value = evaluate(frame, node);
    if (value.type == PARLENS_FLOW_INT)
        return int_operand((int32_t)(-(int64_t)value.integer));
    return real_operand(-to_real(frame, node, value));
}

struct operand evaluate(struct frame *frame, const struct node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->constant;
    case NODE_INT_VARIABLE:
        return int_operand(evaluate_int(frame, node));
    case NODE_VARIABLE:
        return frame->slots[node->slot].value;
    case NODE_INPUT:
        return read_input(frame, node);
    case NODE_OUTPUT:
        return read_value(frame, node, frame_output(frame, node->parameter));
    case NODE_NEGATION:
        return negate(frame, node->operands[0]);
    case NODE_CAST:
        return evaluate_as(frame, node->operands[0], node->type);
    case NODE_BINARY:
        return evaluate_binary(frame, node);
    default:
        return evaluate_as(frame, node->operands[evaluate_condition(frame, node->operands[0]) ? 1 : 2],
                           node->type);
    }
}

struct operand evaluate_as(struct frame *frame, const struct node *node, enum luna_type type)
{
    struct operand value = evaluate(frame, node);
    if (type == LUNA_TYPE_INT)
        return int_operand(to_int(frame, node, value));
    if (type == LUNA_TYPE_REAL)
        return real_operand(to_real(frame, node, value));
    return type == LUNA_TYPE_STRING ? to_string(frame, node, value) : value;
}

int32_t evaluate_any_int(struct frame *frame, const struct node *node)
{
    struct operand value = node->kind == NODE_INPUT ? read_input(frame, node) : evaluate(frame, node);
    return value.type == PARLENS_FLOW_INT ? value.integer : to_int(frame, node, value);
}

bool evaluate_condition(struct frame *frame, const struct node *node)
{
    double value = to_real(frame, node, evaluate(frame, node));
    return !(value > -1 && value < 1);
}

// NOLINTEND(misc-no-recursion)

void evaluate_key(struct frame *frame, const struct key_code *code, struct parlens_flow_key *key)
{
    const struct parlens_flow_key *base = &frame->slots[code->slot].name;
    size_t count = base->index_count + code->index_count;
    if (count > PARLENS_FLOW_MAX_INDICES)
        frame_complain(frame, code->source, "has %zu indices with those of its callers, and the limit is %d",
                       count, PARLENS_FLOW_MAX_INDICES);
    int32_t *indices = scratch_take(frame->scratch, count * sizeof *indices);
    *key = (struct parlens_flow_key){base->name, count, indices};
    for (size_t i = 0; i < base->index_count; i++)
        *indices++ = base->indices[i];
    for (unsigned i = 0; i < code->index_count; i++)
        indices[i] = evaluate_int(frame, code->indices[i]);
}

/* Works out expressions and keys. An error goes into the frame, and evaluation goes on with some value. */
#pragma once

#include "lang/luna/machine/frame.h"

static inline struct operand int_operand(int32_t integer)
{
    return (struct operand){.type = PARLENS_FLOW_INT, .integer = integer};
}

static inline struct operand real_operand(double real)
{
    return (struct operand){.type = PARLENS_FLOW_REAL, .real = real};
}

struct operand string_operand(const char *text);

struct operand evaluate(struct frame *frame, const struct node *node);
struct operand evaluate_as(struct frame *frame, const struct node *node, enum luna_type type);
int32_t evaluate_any_int(struct frame *frame, const struct node *node);

// NOLINTNEXTLINE(misc-no-recursion): the front end limits the depth of expressions
static inline int32_t evaluate_int(struct frame *frame, const struct node *node)
{
    if (node->kind != NODE_INT_VARIABLE)
        return evaluate_any_int(frame, node);
    return (int32_t)((uint32_t)frame->slots[node->slot].value.integer + (uint32_t)node->constant.integer);
}

/* Whether it is not zero once it is truncated. */
bool evaluate_condition(struct frame *frame, const struct node *node);

/* The indices are in scratch memory. */
void evaluate_key(struct frame *frame, const struct key_code *code, struct parlens_flow_key *key);

/* The message is the expression, the formatted text, and the expression's place. */
void frame_complain(struct frame *frame, const struct luna_expression *source, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* Ends the run if there was an error. */
static inline void frame_check(const struct frame *frame)
{
    if (frame->error)
        parlens_flow_fail("%s", frame->error);
}

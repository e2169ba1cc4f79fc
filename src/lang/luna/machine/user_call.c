#include "lang/luna/machine/user_call.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lang/luna/machine/evaluate.h"

/* The lines of several ranks must not be mixed. This cannot be done sooner, as starting MPI may change the
 * buffering. */
static void buffer_whole_lines(void)
{
    static char buffer[BUFSIZ];
    if (parlens_flow_ranks() == 1)
        return;
    fflush(stdout);
    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

static bool is_computed_value(const struct argument *argument)
{
    return argument->type == LUNA_PARAMETER_VALUE && argument->value->kind != NODE_INPUT;
}

static struct parlens_flow_value make_value(struct operand operand)
{
    if (operand.type == PARLENS_FLOW_INT)
        return parlens_flow_int(operand.integer);
    if (operand.type == PARLENS_FLOW_REAL)
        return parlens_flow_real(operand.real);
    if (operand.type == PARLENS_FLOW_STRING)
        return parlens_flow_string(operand.bytes);
    struct parlens_flow_value block = parlens_flow_block(operand.size);
    memcpy(parlens_flow_bytes(block), operand.bytes, operand.size);
    return block;
}

static struct parlens_flow_value own_value(struct frame *frame, const struct node *node)
{
    /* A choice between two blocks copies neither. */
    while (node->kind == NODE_CONDITIONAL && node->type == LUNA_TYPE_DYNAMIC)
        node = node->operands[evaluate_condition(frame, node->operands[0]) ? 1 : 2];
    if (node->kind == NODE_INPUT)
        return parlens_flow_share(parlens_flow_input(frame->context, node->read->input));
    return make_value(evaluate(frame, node));
}

static void prepare(struct frame *frame, const struct argument *argument, union luna_argument *passed)
{
    if (argument->type == LUNA_PARAMETER_INT)
        passed->integer = evaluate_int(frame, argument->value);
    else if (argument->type == LUNA_PARAMETER_REAL)
        passed->real = evaluate_as(frame, argument->value, LUNA_TYPE_REAL).real;
    else if (argument->type == LUNA_PARAMETER_STRING)
        passed->string = evaluate_as(frame, argument->value, LUNA_TYPE_STRING).bytes;
    else if (is_computed_value(argument))
        passed->value = own_value(frame, argument->value);
    else if (argument->type == LUNA_PARAMETER_VALUE)
        passed->value = parlens_flow_input(frame->context, argument->value->read->input);
}

void call_user_function(struct frame *frame, const struct step *step)
{
    static pthread_once_t buffering = PTHREAD_ONCE_INIT;
    pthread_once(&buffering, buffer_whole_lines);

    size_t count = arrlenu(step->arguments);
    union luna_argument *passed = scratch_take(frame->scratch, count * sizeof *passed);
    for (size_t i = 0; i < count; i++)
        prepare(frame, &step->arguments[i], &passed[i]);
    frame_check(frame);
    luna_call *function = frame->substitute ? frame->substitute : step->function;
    if (frame->guard)
        frame->guard(passed, function);
    else
        function(passed);
    for (size_t i = 0; i < count; i++) {
        if (is_computed_value(&step->arguments[i]))
            parlens_flow_release(passed[i].value);
    }
    frame->passed = passed;
}

#include "lang/luna/machine/user_call.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "lang/luna/machine/evaluate.h"

static struct {
    guide_manner_function *_Atomic manner_of; /* NULL until a debugger comes */
    const struct luna_image *image;
    luna_guard *guard; /* NULL in a program that an earlier release has built */
} steering;

void luna_set_guard(luna_guard *guard)
{
    steering.guard = guard;
}

void user_calls_obey(guide_manner_function *manner_of, const struct luna_image *image)
{
    steering.image = image;
    steering.manner_of = manner_of;
}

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

static void call_in_manner(luna_call *function, union luna_argument *passed, struct guide_manner manner)
{
    if (manner.has_substitute)
        function = steering.image->functions[manner.substitute].call;
    if (manner.unwinds && steering.guard)
        steering.guard(passed, function);
    else
        function(passed);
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
    guide_manner_function *manner_of = atomic_load_explicit(&steering.manner_of, memory_order_acquire);
    if (manner_of)
        call_in_manner(step->function, passed, manner_of(frame->context));
    else
        step->function(passed);
    for (size_t i = 0; i < count; i++) {
        if (is_computed_value(&step->arguments[i]))
            parlens_flow_release(passed[i].value);
    }
    frame->passed = passed;
}

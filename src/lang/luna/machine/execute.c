#include "lang/luna/machine/execute.h"

#include <string.h>

#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/outputs.h"
#include "lang/luna/machine/user_call.h"

enum {
    SIGNAL_VALUE = 1
};

typedef void task_handover(struct parlens_flow_context *context, const struct parlens_flow_task *task);

struct parlens_flow_task fault_task(const struct step *fault, const char *message)
{
    return (struct parlens_flow_task){
        .kind = fault->kind, .arguments = message, .argument_size = strlen(message) + 1};
}

/* The running fragment is the statement's parent, and a report should not blame that. */
static void pass_on_error(struct frame *frame, const struct step *step)
{
    if (!step->fault)
        parlens_flow_fail("%s", frame->error);
    struct parlens_flow_task task = fault_task(step->fault, frame->error);
    parlens_flow_spawn(frame->context, &task);
    free(frame->error);
    frame->error = NULL;
}

static void place(struct frame *frame, const struct step *step, struct parlens_flow_task *task)
{
    task->placement = step->placement;
    if (!step->rank || frame->error)
        return;
    task->rank = evaluate_int(frame, step->rank);
    /* A hint that cannot be worked out changes no result. */
    if (frame->error) {
        task->placement = PARLENS_FLOW_ANYWHERE;
        free(frame->error);
        frame->error = NULL;
    }
}

static void describe_inputs(struct frame *frame, const struct step *step, unsigned stage,
                            struct parlens_flow_task *task)
{
    unsigned first = stage > 0 ? step->stage_ends[stage - 1] : 0;
    unsigned count = step->stage_ends[stage] - first;
    struct parlens_flow_key *keys = scratch_take(frame->scratch, count * sizeof *keys);
    for (unsigned i = 0; i < count; i++)
        evaluate_key(frame, &step->reads[first + i]->key, &keys[i]);
    task->inputs = keys;
    task->input_count = count;
}

static void launch(struct frame *frame, const struct step *step, unsigned stage,
                   struct parlens_flow_range counters, task_handover *hand_over)
{
    struct scratch_mark mark = scratch_mark(frame->scratch);
    struct parlens_flow_task task;
    task.kind = step->kind;
    task.counter = counters.first;
    task.last = counters.last;
    task.outputs = NULL;
    task.output_count = 0;
    task.placement = PARLENS_FLOW_ANYWHERE;
    task.rank = 0;
    if (step->counter)
        frame->slots[step->counter_slot].value.integer = counters.first;
    describe_inputs(frame, step, stage, &task);
    if (step->outputs && stage >= step->output_stage)
        outputs_describe(frame, step, &task);
    if (stage >= step->placement_stage)
        place(frame, step, &task);
    frame_pack(frame, step, stage, &task);
    if (frame->error && hand_over == parlens_flow_spawn) {
        pass_on_error(frame, step);
    } else {
        frame_check(frame);
        hand_over(frame->context, &task);
    }
    scratch_rewind(frame->scratch, mark);
}

static void start_loop(struct frame *frame, const struct step *step)
{
    struct parlens_flow_range counters = {.first = evaluate_int(frame, step->first)};
    counters.last = step->last ? evaluate_int(frame, step->last) : counters.first;
    if (frame->error)
        pass_on_error(frame, step);
    else if (counters.first <= counters.last)
        launch(frame, step->next, 0, counters, parlens_flow_spawn);
}

// NOLINTBEGIN(misc-no-recursion): the front end limits the depth of statements

static void take_branch(struct frame *frame, const struct step *step);

static void start_block(struct frame *frame, const struct block *block)
{
    FOR_EACH (df, block->dfs) {
        frame->slots[df->slot].name =
            (struct parlens_flow_key){.name = parlens_flow_declare(frame->context, df->declaration)};
    }
    FOR_EACH (step, block->steps) {
        if (!(*step)->is_inline)
            launch(frame, *step, 0, (struct parlens_flow_range){0}, parlens_flow_spawn);
        else if ((*step)->type == STEP_BRANCH)
            take_branch(frame, *step);
        else
            start_loop(frame, *step);
    }
}

static void take_branch(struct frame *frame, const struct step *step)
{
    bool is_taken = !step->condition || evaluate_condition(frame, step->condition);
    if (frame->error)
        pass_on_error(frame, step);
    else if (is_taken)
        start_block(frame, &step->body);
}

// NOLINTEND(misc-no-recursion)

static void call_sub(struct frame *frame, const struct step *step)
{
    static const enum luna_type TYPES[] = {[LUNA_PARAMETER_INT] = LUNA_TYPE_INT,
                                           [LUNA_PARAMETER_REAL] = LUNA_TYPE_REAL,
                                           [LUNA_PARAMETER_STRING] = LUNA_TYPE_STRING,
                                           [LUNA_PARAMETER_VALUE] = LUNA_TYPE_DYNAMIC};
    struct frame inner = *frame;
    inner.slots = scratch_take(frame->scratch, step->callee->slot_count * sizeof *inner.slots);
    FOR_EACH (argument, step->arguments) {
        union slot *slot = &inner.slots[argument->slot];
        if (argument->type == LUNA_PARAMETER_NAME)
            evaluate_key(frame, &argument->name, &slot->name);
        else
            slot->value = evaluate_as(frame, argument->value, TYPES[argument->type]);
    }
    frame_check(frame);
    start_block(&inner, &step->callee->body);
}

static void test_loop(struct frame *frame, const struct step *step, int32_t counter)
{
    bool goes_on = evaluate_condition(frame, step->condition);
    frame_check(frame);
    if (goes_on) {
        if (counter == INT32_MAX)
            parlens_flow_fail("the counter %s is out of the range of an int", step->counter->name);
        start_block(frame, &step->body);
        counter++;
    }
    launch(frame, goes_on ? step : step->next, 0, (struct parlens_flow_range){counter, counter},
           parlens_flow_repeat);
}

static void perform(struct frame *frame, const struct step *step, int32_t counter)
{
    switch (step->type) {
    case STEP_ATOMIC:
        call_user_function(frame, step);
        break;
    case STEP_CALL:
        call_sub(frame, step);
        break;
    case STEP_BRANCH:
        take_branch(frame, step);
        break;
    case STEP_LOOP_START:
        start_loop(frame, step);
        break;
    case STEP_ITERATION:
        start_block(frame, &step->body);
        break;
    case STEP_TEST:
        test_loop(frame, step, counter);
        break;
    case STEP_FINISH:
        frame->number = counter;
        break;
    case STEP_FAULT:
        parlens_flow_fail("%s", (const char *)parlens_flow_arguments(frame->context));
    }
    if (step->outputs || step->deletions)
        outputs_publish(frame, step);
}

void execute_fragment(struct parlens_flow_context *context)
{
    const struct step *step = parlens_flow_kind_data(context);
    struct scratch scratch;
    struct scratch_mark empty = scratch_start(&scratch);
    struct frame frame = {.context = context, .scratch = &scratch, .number = SIGNAL_VALUE};
    unsigned stage = frame_unpack(&frame, step);
    int32_t counter = step->counter ? frame.slots[step->counter_slot].value.integer : 0;
    if (stage < step->last_stage)
        launch(&frame, step, stage + 1, (struct parlens_flow_range){counter, counter}, parlens_flow_continue);
    else
        perform(&frame, step, counter);
    scratch_rewind(&scratch, empty);
}

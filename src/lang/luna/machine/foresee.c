#include "lang/luna/machine/foresee.h"

#include "lang/luna/machine/frame.h"
#include "lang/luna/machine/interval.h"

/* Past either, or in a recursion, a call may write anything under the names that it is given to write. */
enum {
    MAX_CALL_DEPTH = 16,
    MAX_STEPS = 2000
};

struct name_guess {
    bool is_known; /* a df that is not declared yet has no readers */
    struct parlens_flow_name name;
    size_t range_count;
    const struct parlens_flow_range *ranges;
};

union guess {
    struct interval value;
    struct name_guess name;
};

struct outlook {
    struct parlens_flow_context *context;
    struct scratch *scratch;
    size_t step_count;
};

/* One call of a sub. */
struct scope {
    struct outlook *outlook;
    union guess *slots;
    bool has_inputs; /* the expressions at hand are those of the waiting fragment itself */
    const struct sub_code *sub;
    const struct scope *caller;
};

static struct interval guess_operand(struct operand value)
{
    return value.type == PARLENS_FLOW_INT ? interval_of(value.integer) : ANY_VALUE;
}

static struct interval guess_input(const struct scope *scope, unsigned input)
{
    const struct parlens_flow_context *context = scope->outlook->context;
    if (!scope->has_inputs || input >= parlens_flow_input_count(context))
        return ANY_VALUE;
    struct parlens_flow_value value = parlens_flow_input(context, input);
    return value.type == PARLENS_FLOW_INT ? interval_of((int32_t)value.as.integer) : ANY_VALUE;
}

static struct interval convert(struct interval value, enum luna_type type)
{
    if (type == LUNA_TYPE_INT)
        return value.is_int ? value : ANY_INT;
    return type == LUNA_TYPE_DYNAMIC ? value : ANY_VALUE;
}

// NOLINTBEGIN(misc-no-recursion): the depth of expressions, statements and calls is limited

static struct interval guess(const struct scope *scope, const struct node *node);

static struct interval guess_conditional(const struct scope *scope, const struct node *node)
{
    struct interval condition = guess(scope, node->operands[0]);
    if (interval_is_zero(condition))
        return guess(scope, node->operands[2]);
    if (!interval_has_zero(condition))
        return guess(scope, node->operands[1]);
    return interval_hull(guess(scope, node->operands[1]), guess(scope, node->operands[2]));
}

static struct interval guess(const struct scope *scope, const struct node *node)
{
    switch (node->kind) {
    case NODE_CONSTANT:
        return guess_operand(node->constant);
    case NODE_INT_VARIABLE:
        return interval_combine(LUNA_ADD, scope->slots[node->slot].value,
                                interval_of(node->constant.integer));
    case NODE_VARIABLE:
        return scope->slots[node->slot].value;
    case NODE_INPUT:
        return guess_input(scope, node->read->input);
    case NODE_OUTPUT:
        return ANY_VALUE;
    case NODE_NEGATION:
        return interval_combine(LUNA_SUBTRACT, interval_of(0), guess(scope, node->operands[0]));
    case NODE_CAST:
        return convert(guess(scope, node->operands[0]), node->type);
    case NODE_BINARY:
        return interval_combine(node->operation, guess(scope, node->operands[0]),
                                guess(scope, node->operands[1]));
    default:
        return convert(guess_conditional(scope, node), node->type);
    }
}

static struct name_guess guess_key(const struct scope *scope, const struct key_code *key)
{
    struct name_guess name = scope->slots[key->slot].name;
    size_t count = name.range_count + key->index_count;
    if (!name.is_known || count > PARLENS_FLOW_MAX_INDICES)
        return (struct name_guess){0};
    struct parlens_flow_range *ranges = scratch_take(scope->outlook->scratch, count * sizeof *ranges);
    for (size_t i = 0; i < name.range_count; i++)
        ranges[i] = name.ranges[i];
    FOR_EACH (index, key->indices) {
        struct interval value = guess(scope, *index);
        ranges[name.range_count++] = (struct parlens_flow_range){value.first, value.last};
    }
    name.ranges = ranges;
    return name;
}

static void may_write(const struct scope *scope, const struct key_code *key, bool is_open)
{
    struct name_guess name = guess_key(scope, key);
    if (name.is_known)
        parlens_flow_may_write(scope->outlook->context, name.name, name.ranges, name.range_count, is_open);
}

static void foresee_performance(const struct scope *scope, const struct step *step);

static void foresee_outputs(const struct scope *scope, const struct step *step)
{
    FOR_EACH (output, step->outputs)
        may_write(scope, &output->key, false);
}

/* Of a step that has not been launched. */
static void foresee_step(const struct scope *outer, const struct step *step)
{
    struct scope scope = *outer;
    scope.has_inputs = false;
    struct scratch_mark mark = scratch_mark(scope.outlook->scratch);
    scope.outlook->step_count++;
    foresee_outputs(&scope, step);
    foresee_performance(&scope, step);
    scratch_rewind(scope.outlook->scratch, mark);
}

static void foresee_block(const struct scope *scope, const struct block *block)
{
    FOR_EACH (df, block->dfs)
        scope->slots[df->slot].name = (struct name_guess){0};
    FOR_EACH (step, block->steps)
        foresee_step(scope, *step);
}

static bool may_enter(const struct scope *scope, const struct sub_code *callee)
{
    bool is_in_budget = scope->outlook->step_count < MAX_STEPS;
    for (unsigned depth = 0; scope; scope = scope->caller, depth++) {
        if (scope->sub == callee || depth == MAX_CALL_DEPTH)
            return false;
    }
    return is_in_budget;
}

static void foresee_call(const struct scope *scope, const struct step *step)
{
    const struct sub_code *callee = step->callee;
    if (!may_enter(scope, callee)) {
        FOR_EACH (argument, step->arguments) {
            if (argument->type == LUNA_PARAMETER_NAME && callee->may_write[argument - step->arguments])
                may_write(scope, &argument->name, true);
        }
        return;
    }
    struct scope inner = {.outlook = scope->outlook, .sub = callee, .caller = scope};
    inner.slots = scratch_take(scope->outlook->scratch, callee->slot_count * sizeof *inner.slots);
    FOR_EACH (argument, step->arguments) {
        union guess *slot = &inner.slots[argument->slot];
        if (argument->type == LUNA_PARAMETER_NAME)
            slot->name = guess_key(scope, &argument->name);
        else if (argument->type == LUNA_PARAMETER_INT)
            slot->value = convert(guess(scope, argument->value), LUNA_TYPE_INT);
        else
            slot->value = argument->type == LUNA_PARAMETER_VALUE ? guess(scope, argument->value) : ANY_VALUE;
    }
    foresee_block(&inner, &callee->body);
}

static void foresee_loop(const struct scope *scope, const struct step *step)
{
    struct interval first = convert(guess(scope, step->first), LUNA_TYPE_INT);
    struct interval last = step->last ? guess(scope, step->last) : ANY_INT;
    if (first.first > last.last)
        return;
    struct interval counter = interval_onwards(first);
    if (last.reach > 0 || last.last < INT32_MAX) {
        counter = interval_hull(first, last);
        counter.first = first.first;
        counter.last = last.last;
    }
    scope->slots[step->next->counter_slot].value = counter;
    foresee_step(scope, step->next);
}

static void foresee_performance(const struct scope *scope, const struct step *step)
{
    if (step->type == STEP_CALL) {
        foresee_call(scope, step);
    } else if (step->type == STEP_LOOP_START) {
        foresee_loop(scope, step);
    } else if (step->type == STEP_TEST) {
        foresee_block(scope, &step->body);
        foresee_step(scope, step->next);
    } else if (!step->condition || !interval_is_zero(guess(scope, step->condition))) {
        foresee_block(scope, &step->body);
    }
}

// NOLINTEND(misc-no-recursion)

static union guess guess_capture(struct scratch *scratch, const struct capture *capture,
                                 const union slot *slot)
{
    if (capture->kind == CAPTURE_INT)
        return (union guess){.value = interval_of(slot->value.integer)};
    if (capture->kind == CAPTURE_OPERAND)
        return (union guess){.value = guess_operand(slot->value)};
    const struct parlens_flow_key *key = &slot->name;
    struct parlens_flow_range *ranges = scratch_take(scratch, key->index_count * sizeof *ranges);
    for (size_t i = 0; i < key->index_count; i++)
        ranges[i] = (struct parlens_flow_range){key->indices[i], key->indices[i]};
    return (union guess){.name = {true, key->name, key->index_count, ranges}};
}

void foresee_fragment(struct parlens_flow_context *context)
{
    const struct step *step = parlens_flow_kind_data(context);
    struct scratch scratch;
    struct scratch_mark empty = scratch_start(&scratch);
    struct frame frame = {.context = context, .scratch = &scratch};
    unsigned stage = frame_unpack(&frame, step);

    struct outlook outlook = {.context = context, .scratch = &scratch};
    struct scope scope = {.outlook = &outlook, .has_inputs = true};
    scope.slots = scratch_take(&scratch, step->slot_count * sizeof *scope.slots);
    FOR_EACH (capture, step->captures)
        scope.slots[capture->slot] = guess_capture(&scratch, capture, &frame.slots[capture->slot]);
    if (step->counter) {
        int32_t counter = parlens_flow_counter(context);
        scope.slots[step->counter_slot].value =
            step->type == STEP_FINISH ? interval_of(counter) : interval_onwards(interval_of(counter));
    }
    /* In later stages the runtime knows the outputs. */
    if (stage < step->output_stage)
        foresee_outputs(&scope, step);
    foresee_performance(&scope, step);
    scratch_rewind(&scratch, empty);
}

#include "lang/luna/machine/guide.h"

#include <stdio.h>

#include "base/text.h"
#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/glimpse.h"
#include "lang/luna/machine/outputs.h"
#include "lang/luna/machine/user_call.h"
#include "lang/luna/syntax/tree.h"

enum {
    OUTCOME_SIZE = 128
};

static const struct code *guided_code;

static void expect_debugger(guide_manner_function *manner_of)
{
    user_calls_obey(manner_of, guided_code->image);
}

/* NULL unless the step is a call. */
static const struct luna_sub *callee_of(const struct step *step)
{
    if (step->type != STEP_ATOMIC && step->type != STEP_CALL)
        return NULL;
    return step->statement ? step->statement->callee : guided_code->program->main;
}

static struct guide_traits traits_of(const void *kind_data)
{
    const struct step *step = kind_data;
    const struct luna_expression *label = step->statement ? step->statement->label : NULL;
    return (struct guide_traits){.label = label ? label->text : NULL,
                                 .may_prepare = step->last_stage > 0,
                                 .is_epilogue = step->type == STEP_FINISH};
}

static bool is_preparing(const struct parlens_flow_context *context)
{
    const struct step *step = parlens_flow_kind_data(context);
    return frame_stage(context, step) < step->last_stage;
}

static size_t find_label_indices(const struct guide_subject *subject, int32_t *indices)
{
    const struct step *step = subject->kind_data;
    size_t count = arrlenu(step->label_indices);
    if (count == 0 || count > GUIDE_MOST_LABEL_INDICES)
        return 0;
    struct glimpse glimpse;
    glimpse_open(&glimpse, guided_code, subject);
    size_t found = 0;
    struct operand index;
    while (found < count && glimpse_evaluate(&glimpse, step->label_indices[found], LUNA_TYPE_INT, &index))
        indices[found++] = index.integer;
    glimpse_close(&glimpse);
    return found == count ? count : 0;
}

static struct gate_value gate_value_of(struct operand operand)
{
    if (operand.type == PARLENS_FLOW_INT)
        return (struct gate_value){.type = GATE_INT, .integer = operand.integer};
    if (operand.type == PARLENS_FLOW_REAL)
        return (struct gate_value){.type = GATE_REAL, .real = operand.real};
    bool is_string = operand.type == PARLENS_FLOW_STRING;
    return (struct gate_value){.type = is_string ? GATE_STRING : GATE_BLOCK,
                               .bytes = operand.bytes,
                               .size = operand.size - is_string};
}

static void visit_worked_out(const struct guide_subject *subject, const struct argument *argument,
                             const char *name, guide_variable_visitor *visit, void *listener)
{
    static const enum luna_type TYPES[] = {[LUNA_PARAMETER_INT] = LUNA_TYPE_INT,
                                           [LUNA_PARAMETER_REAL] = LUNA_TYPE_REAL,
                                           [LUNA_PARAMETER_STRING] = LUNA_TYPE_STRING,
                                           [LUNA_PARAMETER_VALUE] = LUNA_TYPE_DYNAMIC};
    struct glimpse glimpse;
    glimpse_open(&glimpse, guided_code, subject);
    struct operand operand;
    if (glimpse_evaluate(&glimpse, argument->value, TYPES[argument->type], &operand)) {
        struct gate_value value = gate_value_of(operand);
        visit(listener, name, &value);
    }
    glimpse_close(&glimpse);
}

/* The commonest case, for a breakpoint's condition that is tested at every call. */
static bool is_passed_on_as_it_is(const struct guide_subject *subject, const struct argument *argument,
                                  struct gate_value *value)
{
    const struct node *node = argument->value;
    if (!subject->context || !node || node->kind != NODE_INPUT ||
        node->read->input >= parlens_flow_input_count(subject->context))
        return false;
    struct parlens_flow_value input = parlens_flow_input(subject->context, node->read->input);
    if (argument->type == LUNA_PARAMETER_INT && input.type == PARLENS_FLOW_INT)
        *value = gate_value_of(int_operand((int32_t)input.as.integer));
    else if (argument->type == LUNA_PARAMETER_REAL && input.type == PARLENS_FLOW_REAL)
        *value = gate_value_of(real_operand(input.as.real));
    else
        return false;
    return true;
}

static void visit_arguments(const struct guide_subject *subject, const char *only,
                            guide_variable_visitor *visit, void *listener)
{
    const struct step *step = subject->kind_data;
    const struct luna_sub *callee = callee_of(step);
    if (!callee)
        return;
    FOR_EACH (parameter, callee->parameters) {
        if (!guide_name_is_wanted(parameter->name, only) || parameter->type == LUNA_PARAMETER_NAME)
            continue;
        const struct argument *argument = &step->arguments[parameter - callee->parameters];
        struct gate_value value;
        if (is_passed_on_as_it_is(subject, argument, &value))
            visit(listener, parameter->name, &value);
        else
            visit_worked_out(subject, argument, parameter->name, visit, listener);
    }
}

static void visit_variables(const struct guide_subject *subject, const char *only,
                            guide_variable_visitor *visit, void *listener)
{
    struct glimpse glimpse;
    glimpse_open(&glimpse, guided_code, subject);
    for (unsigned slot = 0; slot < glimpse.step->slot_count; slot++) {
        const struct luna_symbol *symbol = glimpse.known[slot];
        if (!symbol || !guide_name_is_wanted(symbol->name, only))
            continue;
        const struct operand *operand = &glimpse.frame.slots[slot].value;
        struct gate_value value =
            gate_value_of(symbol->type == LUNA_TYPE_INT ? int_operand(operand->integer) : *operand);
        visit(listener, symbol->name, &value);
    }
    glimpse_close(&glimpse);
}

static const char *parameter_of_input(const void *kind_data, size_t input)
{
    const struct step *step = kind_data;
    const struct luna_sub *callee = callee_of(step);
    for (ptrdiff_t i = 0; callee && i < arrlen(callee->parameters); i++) {
        const struct node *value = step->arguments[i].value;
        if (value && value->kind == NODE_INPUT && value->read->input == input)
            return callee->parameters[i].name;
    }
    return NULL;
}

static void open_running(struct glimpse *glimpse, struct parlens_flow_context *context)
{
    glimpse_open(glimpse, guided_code,
                 &(struct guide_subject){.kind_data = parlens_flow_kind_data(context), .context = context});
}

static const char *parameter_of_output(struct parlens_flow_context *context, size_t position)
{
    struct glimpse glimpse;
    open_running(&glimpse, context);
    const struct output *output = outputs_find(&glimpse.frame, glimpse.step, position);
    glimpse_close(&glimpse);
    return output && output->parameter >= 0 ? callee_of(glimpse.step)->parameters[output->parameter].name
                                            : NULL;
}

static const char *range_words(struct glimpse *glimpse)
{
    static __thread char words[OUTCOME_SIZE];
    const struct step *step = glimpse->step;
    struct operand first;
    struct operand last;
    if (!glimpse_evaluate(glimpse, step->first, LUNA_TYPE_INT, &first) ||
        !glimpse_evaluate(glimpse, step->last, LUNA_TYPE_INT, &last))
        return NULL;
    snprintf(words, sizeof words, "%s = %d..%d", step->statement->counter->name, first.integer, last.integer);
    return words;
}

static const char *outcome_of(struct parlens_flow_context *context)
{
    const struct step *step = parlens_flow_kind_data(context);
    if (step->type != STEP_LOOP_START && (step->type != STEP_BRANCH || !step->condition))
        return NULL;
    struct glimpse glimpse;
    open_running(&glimpse, context);
    const char *words = NULL;
    if (step->type == STEP_LOOP_START)
        words = range_words(&glimpse);
    else
        words = evaluate_condition(&glimpse.frame, step->condition) ? "the branch is taken"
                                                                    : "the branch is not taken";
    glimpse_close(&glimpse);
    return words;
}

static const struct luna_sub *sub_named(const char *name)
{
    FOR_EACH (sub, guided_code->program->subs) {
        if (text_equal((*sub)->name, name))
            return *sub;
    }
    return NULL;
}

static const char *find_substitute(const struct parlens_flow_context *context, const char *function,
                                   uint32_t *substitute)
{
    const struct step *step = parlens_flow_kind_data(context);
    const struct luna_image *image = guided_code->image;
    const struct luna_sub *sub = sub_named(function);
    if (step->type == STEP_FAULT || is_preparing(context))
        return "it failed before it could call its function; supply its outputs instead";
    if (step->type != STEP_ATOMIC)
        return "only the call of an import or a C++ sub can have a substitute";
    if (!sub || sub->kind == LUNA_SUB_STRUCTURED)
        return "the program has no import or C++ sub of that name";
    if (!luna_have_same_parameters(sub, callee_of(step)))
        return "the substitute must have parameters of the same types, in the same order";
    for (*substitute = 0; *substitute < image->function_count; ++*substitute) {
        if (text_equal(image->functions[*substitute].name, function) && image->functions[*substitute].call)
            return NULL;
    }
    return "that function was not linked into the program; define it beside a function that the program "
           "calls";
}

const struct flow_guide *guide_create(const struct code *code)
{
    static struct flow_guide guide = {.traits_of = traits_of,
                                      .is_preparing = is_preparing,
                                      .find_label_indices = find_label_indices,
                                      .visit_arguments = visit_arguments,
                                      .visit_variables = visit_variables,
                                      .parameter_of_input = parameter_of_input,
                                      .parameter_of_output = parameter_of_output,
                                      .outcome_of = outcome_of,
                                      .find_substitute = find_substitute,
                                      .expect_debugger = expect_debugger};
    struct gate_macro *macros = NULL;
    FOR_EACH (definition, code->program->definitions) {
        const struct luna_definition *known = *definition;
        arrput(macros, ((struct gate_macro){known->name, known->parameters, arrlenu(known->parameters),
                                            known->text}));
    }
    guide.macros = macros;
    guide.macro_count = arrlenu(macros);
    guided_code = code;
    return &guide;
}

#include "lang/luna/machine/glimpse.h"

#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/translate.h"

/* They are constants, so even a fragment that does not carry them can show them. */
static void learn_arguments_of_main(struct glimpse *glimpse, const struct code *code)
{
    const struct luna_sub *main_sub = code->program->main;
    for (ptrdiff_t i = 0; i < arrlen(main_sub->parameters); i++) {
        const struct argument *argument = &code->entry->arguments[i];
        glimpse->frame.slots[argument->slot].value = argument->value->constant;
        glimpse->known[argument->slot] = main_sub->parameters[i].symbol;
    }
}

void glimpse_open(struct glimpse *glimpse, const struct code *code, const struct guide_subject *subject)
{
    const struct step *step = glimpse->step = subject->kind_data;
    struct frame *frame = &glimpse->frame;
    scratch_start(&glimpse->scratch);
    *frame = (struct frame){.context = subject->context, .scratch = &glimpse->scratch};
    size_t known_size = step->slot_count * sizeof(const struct luna_symbol *);
    glimpse->known = memset(scratch_take(frame->scratch, known_size), 0, known_size);
    if (subject->context) {
        frame_unpack(frame, step);
        FOR_EACH (capture, step->captures) {
            if (capture->kind == CAPTURE_INT || capture->kind == CAPTURE_OPERAND)
                glimpse->known[capture->slot] = capture->symbol;
        }
    }
    if (!frame->slots)
        frame->slots = scratch_take(frame->scratch, step->slot_count * sizeof *frame->slots);
    for (size_t i = 0; i < subject->loop_count; i++) {
        const struct step *loop = subject->loops[i].kind_data;
        frame->slots[loop->counter_slot].value.integer = subject->loops[i].counter;
        glimpse->known[loop->counter_slot] = loop->counter;
    }
    if (subject->is_in_first_call)
        learn_arguments_of_main(glimpse, code);
}

void glimpse_close(struct glimpse *glimpse)
{
    free(glimpse->frame.error);
    scratch_rewind(&glimpse->scratch, (struct scratch_mark){0});
}

static bool has_arrived(const struct parlens_flow_context *context, unsigned input)
{
    return context && input < parlens_flow_input_count(context) &&
           parlens_flow_input(context, input).type != PARLENS_FLOW_UNSET;
}

// NOLINTNEXTLINE(misc-no-recursion): the front end limits the depth of expressions
static bool is_at_hand(const struct glimpse *glimpse, const struct node *node)
{
    if (node->kind == NODE_INT_VARIABLE || node->kind == NODE_VARIABLE)
        return glimpse->known[node->slot] != NULL;
    if (node->kind == NODE_INPUT)
        return has_arrived(glimpse->frame.context, node->read->input);
    for (unsigned i = 0; i < node_arity(node); i++) {
        if (!is_at_hand(glimpse, node->operands[i]))
            return false;
    }
    return node->kind != NODE_OUTPUT;
}

bool glimpse_evaluate(struct glimpse *glimpse, const struct node *node, enum luna_type type,
                      struct operand *result)
{
    if (!node || !is_at_hand(glimpse, node))
        return false;
    *result = evaluate_as(&glimpse->frame, node, type);
    bool is_sound = !glimpse->frame.error;
    free(glimpse->frame.error);
    glimpse->frame.error = NULL;
    return is_sound;
}

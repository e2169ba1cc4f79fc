/* Arguments are a sequence of 4-byte words: the stage, if the step has several, and then each capture. */
#include "lang/luna/machine/frame.h"

#include <string.h>

enum {
    WORD = sizeof(uint32_t),
    DF_SIZE = sizeof(uint64_t) + WORD
};

static bool has_bytes(struct operand value)
{
    return value.type == PARLENS_FLOW_STRING || value.type == PARLENS_FLOW_BLOCK;
}

static size_t whole_words(size_t size)
{
    return (size + WORD - 1) / WORD * WORD;
}

static size_t packed_size(const struct capture *capture, const union slot *slot)
{
    if (capture->kind == CAPTURE_INT)
        return WORD;
    if (capture->kind == CAPTURE_DF)
        return DF_SIZE;
    if (capture->kind == CAPTURE_NAME)
        return sizeof slot->name.name + WORD + slot->name.index_count * WORD;
    return WORD + (has_bytes(slot->value) ? WORD + whole_words(slot->value.size) : sizeof(double));
}

static char *put(char *out, const void *bytes, size_t size)
{
    memcpy(out, bytes, size);
    return out + size;
}

static char *put_word(char *out, uint32_t word)
{
    return put(out, &word, WORD);
}

static char *pack_operand(char *out, struct operand value)
{
    out = put_word(out, value.type);
    if (!has_bytes(value))
        return put(out, &value.real, sizeof value.real);
    out = put(put_word(out, value.size), value.bytes, value.size);
    size_t padding = whole_words(value.size) - value.size;
    memset(out, 0, padding);
    return out + padding;
}

static char *pack(char *out, const struct capture *capture, const union slot *slot)
{
    const struct parlens_flow_key *key = &slot->name;
    if (capture->kind == CAPTURE_INT)
        return put(out, &slot->value.integer, WORD);
    if (capture->kind == CAPTURE_DF)
        return put_word(put(out, &key->name.instance, sizeof key->name.instance), key->name.first_rank);
    if (capture->kind == CAPTURE_OPERAND)
        return pack_operand(out, slot->value);
    out = put_word(put(out, &key->name, sizeof key->name), (uint32_t)key->index_count);
    return put(out, key->indices, key->index_count * WORD);
}

void frame_pack(const struct frame *frame, const struct step *step, unsigned stage,
                struct parlens_flow_task *task)
{
    size_t size = step->last_stage > 0 ? WORD : 0;
    FOR_EACH (capture, step->captures)
        size += packed_size(capture, &frame->slots[capture->slot]);
    char *out = scratch_take(frame->scratch, size);
    task->arguments = out;
    task->argument_size = size;
    if (step->last_stage > 0)
        out = put_word(out, stage);
    FOR_EACH (capture, step->captures)
        out = pack(out, capture, &frame->slots[capture->slot]);
}

static void take(const char **in, void *bytes, size_t size)
{
    memcpy(bytes, *in, size);
    *in += size;
}

static uint32_t take_word(const char **in)
{
    uint32_t word = 0;
    take(in, &word, WORD);
    return word;
}

static struct operand unpack_operand(const char **in)
{
    struct operand value = {.type = take_word(in)};
    if (!has_bytes(value)) {
        take(in, &value.real, sizeof value.real);
        return value;
    }
    value.size = take_word(in);
    value.bytes = *in;
    *in += whole_words(value.size);
    return value;
}

static void unpack(const char **in, const struct capture *capture, union slot *slot)
{
    struct parlens_flow_key *key = &slot->name;
    if (capture->kind == CAPTURE_INT) {
        take(in, &slot->value.integer, WORD);
    } else if (capture->kind == CAPTURE_DF) {
        take(in, &key->name.instance, sizeof key->name.instance);
        key->name.first_rank = take_word(in);
        key->name.declaration = capture->declaration;
        key->index_count = 0;
    } else if (capture->kind == CAPTURE_NAME) {
        take(in, &key->name, sizeof key->name);
        key->index_count = take_word(in);
        key->indices = (const int32_t *)*in;
        *in += key->index_count * WORD;
    } else {
        slot->value = unpack_operand(in);
    }
}

unsigned frame_stage(const struct parlens_flow_context *context, const struct step *step)
{
    const char *in = parlens_flow_arguments(context);
    return step->last_stage > 0 ? take_word(&in) : 0;
}

unsigned frame_unpack(struct frame *frame, const struct step *step)
{
    if (step->type == STEP_ATOMIC && !step->captures && step->last_stage == 0)
        return 0;
    frame->slots = scratch_take(frame->scratch, step->slot_count * sizeof *frame->slots);
    const char *in = parlens_flow_arguments(frame->context);
    unsigned stage = step->last_stage > 0 ? take_word(&in) : 0;
    FOR_EACH (capture, step->captures)
        unpack(&in, capture, &frame->slots[capture->slot]);
    if (step->counter)
        frame->slots[step->counter_slot].value.integer = parlens_flow_counter(frame->context);
    return stage;
}

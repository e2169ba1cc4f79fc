#include "flow/graph/fragment.h"

#include <stdlib.h>

#include "base/memory.h"
#include "flow/graph/bytes.h"
#include "flow/graph/value.h"

static size_t keys_size(const struct parlens_flow_key *keys, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += key_size_for(keys[i].index_count);
    return size;
}

static size_t input_keys_size(const struct fragment *fragment)
{
    return fragment && fragment->input_count ? fragment->outputs_offset - fragment->inputs[0].key_offset : 0;
}

static uint32_t keep_inputs(struct fragment *fragment, const struct fragment *earlier, uint32_t offset)
{
    for (size_t i = 0; earlier && i < earlier->input_count; i++) {
        const struct key *key = fragment_input_key(earlier, i);
        struct input *input = &fragment->inputs[i];
        *input = earlier->inputs[i];
        input->key_offset = offset;
        if (input->has_arrived)
            value_share(input->arrival.value);
        memcpy((char *)fragment + offset, key, key_size(key));
        offset += key_size(key);
    }
    return offset;
}

static uint32_t add_input(struct fragment *fragment, uint16_t index, const struct parlens_flow_key *given,
                          uint32_t offset)
{
    struct key *key = (struct key *)((char *)fragment + offset);
    key_pack(key, given);
    uint16_t source = 0;
    while (source < index && !keys_equal(fragment_input_key(fragment, source), key))
        source++;
    fragment->inputs[index] = (struct input){.key_offset = offset, .index = index, .source = source};
    return offset + key_size(key);
}

struct fragment *fragment_create(const struct parlens_flow_task *task, const struct fragment *earlier,
                                 const uint8_t *ancestors, size_t ancestors_size)
{
    size_t kept = earlier ? earlier->input_count : 0;
    size_t keys_offset = sizeof(struct fragment) + (kept + task->input_count) * sizeof(struct input);
    size_t outputs_offset =
        keys_offset + input_keys_size(earlier) + keys_size(task->inputs, task->input_count);
    size_t keys_end = outputs_offset + keys_size(task->outputs, task->output_count);
    size_t arguments_offset = (keys_end + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    size_t size = arguments_offset + task->argument_size + ancestors_size;

    struct fragment *fragment = flow_allocate(size);
    clear_in_pieces(fragment, sizeof *fragment);
    fragment->kind = task->kind;
    fragment->counter = task->counter;
    fragment->last = task->last;
    fragment->stride = 1;
    fragment->size = (uint32_t)size;
    fragment->outputs_offset = (uint32_t)outputs_offset;
    fragment->arguments_offset = (uint32_t)arguments_offset;
    fragment->input_count = (uint16_t)(kept + task->input_count);
    fragment->output_count = (uint16_t)task->output_count;
    fragment->ancestors_size = (uint8_t)ancestors_size;
    uint32_t offset = keep_inputs(fragment, earlier, (uint32_t)keys_offset);
    for (size_t i = 0; i < task->input_count; i++)
        offset = add_input(fragment, (uint16_t)(kept + i), &task->inputs[i], offset);
    for (size_t i = 0; i < task->output_count; i++) {
        key_pack((struct key *)((char *)fragment + offset), &task->outputs[i]);
        offset += key_size_for(task->outputs[i].index_count);
    }
    if (task->argument_size)
        memcpy((char *)fragment + arguments_offset, task->arguments, task->argument_size);
    if (ancestors_size)
        copy_few((char *)fragment + size - ancestors_size, ancestors, ancestors_size);
    return fragment;
}

struct fragment *fragment_clone(const struct fragment *fragment)
{
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (fragment->inputs[i].has_arrived)
            value_share(fragment->inputs[i].arrival.value);
    }
    return memcpy(flow_allocate(fragment->size), fragment, fragment->size);
}

void fragment_destroy(struct fragment *fragment)
{
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (fragment->inputs[i].has_arrived)
            value_release(fragment->inputs[i].arrival.value);
    }
    free(fragment);
}

struct step_reader {
    struct cursor ancestors;
    struct step own;
    bool is_done;
};

static struct step_reader read_steps(const struct fragment *fragment)
{
    const uint8_t *ancestors = fragment_ancestors(fragment);
    return (struct step_reader){.ancestors = {ancestors, ancestors + fragment->ancestors_size},
                                .own = {(uint64_t)fragment->kind + 1, fragment->counter}};
}

static struct step next_step(struct step_reader *reader)
{
    struct step step;
    if (trail_next_step(&reader->ancestors, &step))
        return step;
    reader->is_done = true;
    return reader->own;
}

/* Where steps are left out, the deeper goes first, which keeps a recursion depth first. */
bool fragment_precedes(const struct fragment *first, const struct fragment *second)
{
    struct step_reader first_steps = read_steps(first);
    struct step_reader second_steps = read_steps(second);
    while (!first_steps.is_done && !second_steps.is_done) {
        struct step one = next_step(&first_steps);
        struct step other = next_step(&second_steps);
        if (one.code != other.code)
            return one.code < other.code;
        if (one.counter != other.counter)
            return (one.counter < other.counter) != (one.code == TRAIL_ELISION);
    }
    return !second_steps.is_done;
}

static bool carries_buffer(const struct input *input)
{
    return input->has_arrived && value_has_buffer(input->arrival.value);
}

size_t fragment_cargo_size(const struct fragment *fragment)
{
    size_t size = 0;
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (carries_buffer(&fragment->inputs[i]))
            size += sizeof(size_t) + value_size(fragment->inputs[i].arrival.value);
    }
    return size;
}

size_t fragment_packed_size(const struct fragment *fragment)
{
    return fragment->size + fragment_cargo_size(fragment);
}

void fragment_pack(const struct fragment *fragment, uint8_t *out)
{
    out = mempcpy(out, fragment, fragment->size);
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (!carries_buffer(&fragment->inputs[i]))
            continue;
        struct parlens_flow_value value = fragment->inputs[i].arrival.value;
        size_t size = value_size(value);
        out = mempcpy(out, &size, sizeof size);
        out = mempcpy(out, parlens_flow_bytes(value), size);
    }
}

struct fragment *fragment_unpack(const uint8_t *in)
{
    uint32_t own_size = 0;
    memcpy(&own_size, in + offsetof(struct fragment, size), sizeof own_size);
    struct fragment *fragment = memcpy(flow_allocate(own_size), in, own_size);
    in += own_size;
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (!carries_buffer(&fragment->inputs[i]))
            continue;
        struct parlens_flow_value *value = &fragment->inputs[i].arrival.value;
        size_t size = 0;
        memcpy(&size, in, sizeof size);
        *value = value_with_room(value->type, size);
        memcpy(parlens_flow_bytes(*value), in + sizeof size, size);
        in += sizeof size + size;
    }
    return fragment;
}

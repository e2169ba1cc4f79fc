#include "flow/record/notes.h"

#include <stdio.h>

void note_plain(struct worker *worker, enum task_note type, const uint64_t *values, size_t count)
{
    if (worker->ring)
        ring_write_note(worker->ring, type, values, count, NULL);
}

void note_with_key(struct worker *worker, enum task_note type, const uint64_t *values, size_t count,
                   const struct key *key, const char *text)
{
    if (!worker->ring)
        return;
    uint64_t all[NOTE_MAX_VALUES];
    for (size_t i = 0; i < count; i++)
        all[i] = values[i];
    if (key) {
        all[count++] = key_instance(key);
        all[count++] = key->declaration;
        for (uint32_t i = 0; i < key->count; i++)
            all[count++] = varint_from_signed(key->indices[i]);
    }
    ring_write_note(worker->ring, type, all, count, text);
}

void note_trail(struct worker *worker, enum fragment_state state, const uint8_t *trail, size_t size)
{
    uint64_t values[1 + TRAIL_CAPACITY] = {state};
    size_t count = 1;
    struct cursor in = {trail, trail + size};
    while (cursor_varint(&in, &values[count]))
        count++;
    note_plain(worker, TASK_NOTE_FRAGMENT, values, count);
}

const char *key_text(const struct runtime *runtime, const struct key *key, char text[KEY_TEXT_SIZE])
{
    const struct parlens_flow_declaration *declaration = &runtime->program->declarations[key->declaration];
    int length = snprintf(text, KEY_TEXT_SIZE, "%s", declaration->name ? declaration->name : "?");
    for (uint32_t i = declaration->hidden_indices; i < key->count && length < KEY_TEXT_SIZE; i++)
        length += snprintf(text + length, KEY_TEXT_SIZE - (size_t)length, "[%d]", key->indices[i]);
    return text;
}

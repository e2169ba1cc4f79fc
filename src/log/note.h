/* A note is its type, the number of values doubled (plus one if text follows), the values, and the text. */
#pragma once

#include <string.h>

#include "log/format.h"
#include "log/varint.h"

/* Passes a list of values as the two arguments `values, count`. */
#define VALUES(...) \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

enum {
    NOTE_FRAMING_VARINTS = 3
};

static inline size_t note_text_length(const char *text)
{
    size_t length = strlen(text);
    return length < NOTE_MAX_TEXT ? length : NOTE_MAX_TEXT;
}

static inline size_t note_size_bound(size_t count, const char *text)
{
    return (count + NOTE_FRAMING_VARINTS) * VARINT_MAX_BYTES + (text ? note_text_length(text) : 0);
}

/* `text` may be NULL. Returns the end of the note. */
static inline uint8_t *note_encode(uint8_t *out, unsigned type, const uint64_t *values, size_t count,
                                   const char *text)
{
    out = varint_put(out, type);
    out = varint_put(out, 2 * count + (text != NULL));
    for (size_t i = 0; i < count; i++)
        out = varint_put(out, values[i]);
    if (text) {
        size_t length = note_text_length(text);
        out = mempcpy(varint_put(out, length), text, length);
    }
    return out;
}

struct note {
    unsigned type;
    size_t count;
    size_t text_length;
    const uint8_t *text; /* not terminated; NULL if there is none */
    uint64_t values[NOTE_MAX_VALUES];
};

/* Reads what follows a note's type. Returns false if it is malformed. */
static inline bool note_decode(struct cursor *in, unsigned type, struct note *note)
{
    uint64_t header = 0;
    if (!cursor_varint(in, &header) || header / 2 > NOTE_MAX_VALUES)
        return false;
    note->type = type;
    note->count = header / 2;
    note->text = NULL;
    note->text_length = 0;
    /* A cursor of its own stays in registers. */
    struct cursor values = *in;
    for (size_t i = 0; i < header / 2; i++) {
        if (!cursor_varint(&values, &note->values[i]))
            return false;
    }
    *in = values;
    if (header % 2 == 0)
        return true;
    return cursor_varint(in, &note->text_length) && note->text_length <= NOTE_MAX_TEXT &&
           cursor_bytes(in, note->text_length, &note->text);
}

/* A value that the writer left out reads as zero. */
static inline uint64_t note_value(const struct note *note, size_t index)
{
    return index < note->count ? note->values[index] : 0;
}

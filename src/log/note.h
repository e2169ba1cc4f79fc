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

struct note_head {
    size_t count;
    bool has_text;
};

/* These two are for a reader that takes the values straight from the input. They return false if it is
 * malformed. */
static inline bool note_read_head(struct cursor *in, struct note_head *head)
{
    uint64_t header = 0;
    bool is_read = cursor_varint(in, &header);
    *head = (struct note_head){header / 2, header % 2};
    return is_read && head->count <= NOTE_MAX_VALUES;
}

static inline bool note_skip_rest(struct cursor *in, size_t values, bool has_text)
{
    uint64_t number = 0;
    const uint8_t *text = NULL;
    for (size_t i = 0; i < values; i++) {
        if (!cursor_varint(in, &number))
            return false;
    }
    return !has_text ||
           (cursor_varint(in, &number) && number <= NOTE_MAX_TEXT && cursor_bytes(in, number, &text));
}

/* Reads what follows a note's type. Returns false if it is malformed. */
static inline bool note_decode(struct cursor *in, unsigned type, struct note *note)
{
    struct note_head head;
    if (!note_read_head(in, &head))
        return false;
    note->type = type;
    note->count = head.count;
    note->text = NULL;
    note->text_length = 0;
    /* A cursor of its own stays in registers. */
    struct cursor values = *in;
    for (size_t i = 0; i < head.count; i++) {
        if (!cursor_varint(&values, &note->values[i]))
            return false;
    }
    *in = values;
    if (!head.has_text)
        return true;
    return cursor_varint(in, &note->text_length) && note->text_length <= NOTE_MAX_TEXT &&
           cursor_bytes(in, note->text_length, &note->text);
}

/* A value that the writer left out reads as zero. */
static inline uint64_t note_value(const struct note *note, size_t index)
{
    return index < note->count ? note->values[index] : 0;
}

#include "lang/luna/syntax/characters.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

enum {
    FIRST_CONTINUATION = 0x80,
    LAST_CONTINUATION = 0xBF,
    CONTINUATION_BITS = 6,
    ASCII_MASK = 0x7F,
};

/* The well-formed sequences of UTF-8, by their first two bytes. */
static const struct sequence {
    unsigned char first_lead, last_lead, first_second, last_second, size;
} SEQUENCES[] = {
    {0xC2, 0xDF, 0x80, 0xBF, 2}, {0xE0, 0xE0, 0xA0, 0xBF, 3}, {0xE1, 0xEC, 0x80, 0xBF, 3},
    {0xED, 0xED, 0x80, 0x9F, 3}, {0xEE, 0xEF, 0x80, 0xBF, 3}, {0xF0, 0xF0, 0x90, 0xBF, 4},
    {0xF1, 0xF3, 0x80, 0xBF, 4}, {0xF4, 0xF4, 0x80, 0x8F, 4},
};

size_t luna_word_length(const char *text)
{
    size_t length = 0;
    while (luna_starts_name(text[length]) || luna_is_digit(text[length]))
        length++;
    return length;
}

static bool is_sequence(const unsigned char *bytes, const struct sequence *sequence)
{
    if (bytes[0] < sequence->first_lead || bytes[0] > sequence->last_lead)
        return false;
    if (bytes[1] < sequence->first_second || bytes[1] > sequence->last_second)
        return false;
    for (size_t i = 2; i < sequence->size; i++) {
        if (bytes[i] < FIRST_CONTINUATION || bytes[i] > LAST_CONTINUATION)
            return false;
    }
    return true;
}

size_t luna_character_size(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t i = 0; bytes[0] > ASCII_MASK && i < COUNT_OF(SEQUENCES); i++) {
        if (is_sequence(bytes, &SEQUENCES[i]))
            return SEQUENCES[i].size;
    }
    return 1;
}

uint32_t luna_code_point(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t size = luna_character_size(text);
    uint32_t point = size == 1 ? bytes[0] : bytes[0] & (ASCII_MASK >> size);
    for (size_t i = 1; i < size; i++)
        point = point << CONTINUATION_BITS | (uint32_t)(bytes[i] - FIRST_CONTINUATION);
    return point;
}

struct luna_position luna_file_start(const struct luna_file *file)
{
    size_t offset = text_starts_with(file->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (struct luna_position){.file = file, .line = 1, .column = 1, .offset = offset};
}

void luna_advance_to(struct luna_position *position, size_t offset)
{
    const char *text = position->file->text;
    while (position->offset < offset) {
        if (text[position->offset] == '\n') {
            position->line++;
            position->column = 0;
        }
        position->column++;
        position->offset += luna_character_size(text + position->offset);
    }
}

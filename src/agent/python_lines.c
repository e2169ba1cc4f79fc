/* The formats are described in CPython's Objects/lnotab_notes.txt and Objects/locations.md. */
#include "agent/python_lines.h"

enum {
    ENTRY_START = 0x80,
    LENGTH_BITS = 3,
    LENGTH_MASK = (1 << LENGTH_BITS) - 1,
    FORM_MASK = 0xF,
    VARINT_BITS = 6,
    VARINT_GOES_ON = 1 << VARINT_BITS,
    LONGEST_VARINT = 4,
    /* The forms of an entry. Lower ones stay on the line. */
    FORM_FIRST_ONE_LINE = 10,
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14
};

int python_3_9_line(const uint8_t *table, size_t size, int64_t position)
{
    int line = 0;
    for (size_t at = 0; at + 1 < size && (position -= table[at]) >= 0; at += 2)
        line += (int8_t)table[at + 1];
    return line;
}

int python_3_10_line(const uint8_t *table, size_t size, int64_t position)
{
    int line = 0;
    int64_t bytes_left = 2 * position;
    for (size_t at = 0; at + 1 < size && bytes_left >= 0; at += 2) {
        if ((int8_t)table[at + 1] != INT8_MIN)
            line += (int8_t)table[at + 1];
        bytes_left -= table[at];
    }
    return line;
}

static int signed_varint(const uint8_t *bytes, size_t size)
{
    int value = 0;
    for (size_t i = 0; i < size && i < LONGEST_VARINT; i++) {
        value |= (bytes[i] & (VARINT_GOES_ON - 1)) << (i * VARINT_BITS);
        if (!(bytes[i] & VARINT_GOES_ON))
            break;
    }
    return value % 2 ? -(value / 2) : value / 2;
}

int python_3_11_line(const uint8_t *table, size_t size, int64_t position)
{
    int64_t line = 0;
    for (size_t at = 0; at < size && position >= 0; at++) {
        if (!(table[at] & ENTRY_START))
            continue;
        int form = table[at] >> LENGTH_BITS & FORM_MASK;
        if (form == FORM_NO_COLUMNS || form == FORM_LONG)
            line += signed_varint(table + at + 1, size - at - 1);
        else if (form >= FORM_FIRST_ONE_LINE && form < FORM_NO_COLUMNS)
            line += form - FORM_FIRST_ONE_LINE;
        position -= (table[at] & LENGTH_MASK) + 1;
    }
    return (int)line;
}

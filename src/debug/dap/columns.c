#include "debug/dap/columns.h"

enum {
    CONTINUATION_MASK = 0xC0,
    CONTINUATION = 0x80,
    FIRST_OF_FOUR_BYTES = 0xF0
};

/* A character's first byte counts for all of it. */
static size_t units_of_byte(unsigned char byte)
{
    if ((byte & CONTINUATION_MASK) == CONTINUATION)
        return 0;
    return byte >= FIRST_OF_FOUR_BYTES ? 2 : 1;
}

size_t units_of(const char *text)
{
    size_t units = 0;
    for (; *text; text++)
        units += units_of_byte(*text);
    return units;
}

size_t bytes_of_units(const char *text, size_t units)
{
    size_t bytes = 0;
    for (; text[bytes] && units_of_byte(text[bytes]) <= units; bytes++)
        units -= units_of_byte(text[bytes]);
    return bytes;
}

/* The characters of a program's text, which always has a terminator. No locale matters. */
#pragma once

#include "lang/luna/syntax/ast.h"

static inline bool luna_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool luna_starts_name(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}

/* Of the run of letters, digits and underscores at the text's start. */
size_t luna_word_length(const char *text);

/* Of a character in UTF-8. A byte that begins none counts as one, and is its own code point. */
size_t luna_character_size(const char *text);
uint32_t luna_code_point(const char *text);

/* After a byte-order mark. */
struct luna_position luna_file_start(const struct luna_file *file);

/* Moves forward in the position's file. */
void luna_advance_to(struct luna_position *position, size_t offset);

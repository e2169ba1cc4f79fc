/* Cuts text into the pieces that the preprocessor tells apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum luna_piece_kind {
    LUNA_PIECE_END,
    LUNA_PIECE_PLAIN,   /* a comma, a parenthesis, a backslash and a newline are each one of their own */
    LUNA_PIECE_STRING,  /* one that is not closed ends with its line */
    LUNA_PIECE_COMMENT, /* without the end of its line */
    LUNA_PIECE_FOREIGN,
    LUNA_PIECE_MACRO,     /* $NAME */
    LUNA_PIECE_DIRECTIVE, /* # and the word after it, if there is one */
    LUNA_PIECE_BROKEN,    /* a comment or a foreign block that takes the rest of the text */
};

struct luna_piece {
    enum luna_piece_kind kind;
    size_t length;
    size_t inner_start; /* these three are of a foreign block */
    size_t inner_length;
    bool wants_braces;
    const char *problem; /* of a broken piece */
};

/* The piece at the start of the text. */
struct luna_piece luna_next_piece(const char *text);

/* Of a backslash and the line ending after it; 0 if the text does not start so. */
size_t luna_continuation_length(const char *text);

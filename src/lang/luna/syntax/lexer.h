/* Cuts preprocessed text into tokens. Once the program has an error, every token is the end. */
#pragma once

#include "lang/luna/syntax/preprocessor.h"

enum luna_token_kind {
    LUNA_TOKEN_END,
    LUNA_TOKEN_NAME,
    LUNA_TOKEN_KEYWORD,
    LUNA_TOKEN_PUNCTUATION,
    LUNA_TOKEN_INT,
    LUNA_TOKEN_REAL,
    LUNA_TOKEN_STRING,
    LUNA_TOKEN_FOREIGN,
};

struct luna_token {
    enum luna_token_kind kind;
    struct luna_position position;
    struct luna_position end;
    const char *text; /* as written, but a string's value; it lasts as long as the program */
    double number;
    const struct luna_foreign *foreign;
};

/* Start with the first two fields. */
struct luna_lexer {
    struct luna_program *program;
    struct luna_text *text; /* the lexer moves the positions of its spans */
    size_t offset;
    ptrdiff_t span;
    size_t token_count;
};

struct luna_token luna_next_token(struct luna_lexer *lexer);

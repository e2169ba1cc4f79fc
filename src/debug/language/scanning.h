/* What the readers of patterns and of expressions share. Each moves `*text` past what it has read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

void skip_blanks(const char **text);

/* If the text goes on with the token, after any blanks, moves past it. */
bool take_token(const char **text, const char *token);

/* Of the C identifier with which the text begins, or 0. With `wildcards`, * counts as a letter. */
size_t word_length(const char *text, bool wildcards);

/* The same as take_token() for a whole word. */
bool take_word(const char **text, const char *word);

/* Of the "..." or '...' with which the text begins, or of all the text if that is not closed. */
size_t quoted_length(const char *text);

/* Reads "..." or '...' with C's escapes. The caller frees the bytes, which a zero follows. */
char *read_quoted(const char **text, size_t *size, struct error *err);

/* $1, $2... are expanded to this word and their number. */
#define INDEX_WORD "index"

/* Whether the whole word is such a one. */
bool word_is_index(const char *word, size_t *number);

/* Says what was expected, and what stands there instead. Returns -1. */
int fail_expecting(const char *what, const char *text, struct error *err);

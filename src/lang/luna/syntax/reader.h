/* The parser's view of the tokens. After the first error all tokens are the end, so the parser winds down
 * without checks: it returns placeholders, and nobody looks at that tree. */
#pragma once

#include "lang/luna/syntax/lexer.h"

struct luna_reader {
    struct luna_program *program;
    struct luna_lexer lexer;
    struct luna_token token; /* the next one */
    struct luna_token previous;
    int expression_depth;
    int statement_depth;
};

/* Returns the token that it moves past. */
struct luna_token luna_take(struct luna_reader *reader);

/* `spelling` is that of a keyword or of punctuation. */
bool luna_sees(const struct luna_reader *reader, const char *spelling);
bool luna_accept(struct luna_reader *reader, const char *spelling);

/* `purpose` continues "expected ';'", as in "after the call". */
void luna_expect(struct luna_reader *reader, const char *spelling, const char *purpose);

/* `what` continues "expected", here and below. */
struct luna_token luna_expect_name(struct luna_reader *reader, const char *what);
struct luna_error *luna_unexpected(struct luna_reader *reader, const char *what);

bool luna_at_end(const struct luna_reader *reader);

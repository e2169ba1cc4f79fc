#include "lang/luna/syntax/reader.h"

#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/errors.h"

/* Habits from other languages. */
static const struct {
    const char *found;
    const char *advice;
} MISPLACED[] = {
    {"else", "there is no else: write a second if with the opposite condition"},
    {"=", "there is no assignment: a call writes a fragment, and == compares"},
    {"&", "did you mean '&&'?"},
};

struct luna_token luna_take(struct luna_reader *reader)
{
    reader->previous = reader->token;
    reader->token = luna_next_token(&reader->lexer);
    return reader->previous;
}

bool luna_at_end(const struct luna_reader *reader)
{
    return reader->token.kind == LUNA_TOKEN_END || reader->program->errors;
}

bool luna_sees(const struct luna_reader *reader, const char *spelling)
{
    const struct luna_token *token = &reader->token;
    bool is_fixed = token->kind == LUNA_TOKEN_KEYWORD || token->kind == LUNA_TOKEN_PUNCTUATION;
    return is_fixed && token->text[0] == spelling[0] && strcmp(token->text, spelling) == 0 &&
           !luna_at_end(reader);
}

bool luna_accept(struct luna_reader *reader, const char *spelling)
{
    if (!luna_sees(reader, spelling))
        return false;
    luna_take(reader);
    return true;
}

static char *describe(const struct luna_token *token)
{
    switch (token->kind) {
    case LUNA_TOKEN_END:
        return text_copy("the end of the file");
    case LUNA_TOKEN_STRING:
        return text_copy("a string");
    case LUNA_TOKEN_FOREIGN:
        return text_copy("a C++ block");
    case LUNA_TOKEN_INT:
    case LUNA_TOKEN_REAL:
        return text_copy("a number");
    default:
        return text_format("'%s'", token->text);
    }
}

static struct luna_error *report(struct luna_reader *reader, struct luna_position position, const char *what)
{
    if (reader->program->errors)
        return NULL;
    if (reader->token.kind == LUNA_TOKEN_END && reader->previous.end.file)
        position = reader->previous.end;
    char *found = describe(&reader->token);
    struct luna_error *error =
        luna_syntax_error(reader->program, position, "expected %s, but found %s", what, found);
    free(found);
    for (size_t i = 0; i < COUNT_OF(MISPLACED); i++) {
        if (reader->token.kind != LUNA_TOKEN_STRING && text_equal(reader->token.text, MISPLACED[i].found))
            luna_advise(reader->program, error, "%s", MISPLACED[i].advice);
    }
    return error;
}

struct luna_error *luna_unexpected(struct luna_reader *reader, const char *what)
{
    return report(reader, reader->token.position, what);
}

void luna_expect(struct luna_reader *reader, const char *spelling, const char *purpose)
{
    if (luna_accept(reader, spelling) || reader->program->errors)
        return;
    /* What is missing at the end of a line is shown there, not at the start of the next. */
    struct luna_position next = reader->token.position;
    struct luna_position end = reader->previous.end;
    bool ends_line = end.file != next.file || end.line != next.line;
    char *what = text_format("'%s' %s", spelling, purpose);
    report(reader, ends_line ? end : next, what);
    free(what);
}

struct luna_token luna_expect_name(struct luna_reader *reader, const char *what)
{
    if (reader->token.kind == LUNA_TOKEN_NAME)
        return luna_take(reader);
    struct luna_error *error = luna_unexpected(reader, what);
    if (reader->token.kind == LUNA_TOKEN_KEYWORD)
        luna_advise(reader->program, error, "'%s' is a reserved word, so it cannot be a name",
                    reader->token.text);
    return reader->token;
}

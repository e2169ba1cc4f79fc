#include "lang/luna/syntax/lexer.h"

#include <locale.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/pieces.h"
#include "lang/luna/syntax/store.h"

static const char DIGITS[] = "0123456789";
static const char CPP[] = "C++";

enum {
    DECIMAL = 10
};

static const char *const KEYWORDS[] = {
    "as",     "cf",         "df",        "else", "for",    "if",    "import",  "in",    "int",
    "let",    "name",       "out",       "real", "string", "sub",   "value",   "while", "rush",
    "static", "static_for", "unrolling", "SIZE", "CUDA",   "NOCPU", "__block",
};

/* Each comes before its own prefixes. */
static const char *const PUNCTUATION[] = {
    "[",  "]",  "(",  ")", ",", ";", "{", "}", "-->", "..", "=>", "<=", ">=", "==", "!=", "&&",
    "||", "<<", ">>", ":", "?", "=", "@", "&", "+",   "-",  "*",  "/",  "%",  "<",  ">",
};

static const struct {
    char character;
    const char *advice;
} STRAY_CHARACTERS[] = {
    {'!', "there is no 'not' operator: write x == 0"},
    {'|', "did you mean '||'?"},
    {'\'', "a string goes between double quotes"},
    {'.', "a range is written 0..9, and a real has digits on both sides of its point: 0.5, 5.0"},
    {'$', "a macro is used as $NAME, and C++ text goes between ${{ and $}}"},
    {'^', "there is no power operator: multiply, or call a C++ sub"},
};

static const char ESCAPES[] = "ntrbf\"'/\\";
static const char ESCAPED[] = "\n\t\r\b\f\"'/\\";

/* Offsets must come in order. */
static struct luna_position position_at(struct luna_lexer *lexer, size_t offset)
{
    struct luna_span *spans = lexer->text->spans;
    while (lexer->span + 1 < arrlen(spans) && spans[lexer->span + 1].start <= offset)
        lexer->span++;
    struct luna_span *span = &spans[lexer->span];
    if (!span->position.macro && offset > span->start) {
        size_t before = span->position.offset;
        luna_advance_to(&span->position, before + offset - span->start);
        span->start += span->position.offset - before;
    }
    return span->position;
}

static const char *rest_of(const struct luna_lexer *lexer)
{
    return lexer->text->bytes + lexer->offset;
}

/* Each of these reads a token at the offset, and returns its length. */

static size_t read_word(struct luna_lexer *lexer, struct luna_token *token)
{
    const char *text = rest_of(lexer);
    token->kind = LUNA_TOKEN_KEYWORD;
    if (text[0] == CPP[0] && text_starts_with(text, CPP)) {
        token->text = CPP;
        return strlen(CPP);
    }
    size_t length = luna_word_length(text);
    if (length > LUNA_MAX_NAME_LENGTH)
        luna_syntax_error(lexer->program, token->position, "a name may have at most %d characters",
                          LUNA_MAX_NAME_LENGTH);
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        token->text = KEYWORDS[i];
        if (token->text[0] == text[0] && strncmp(token->text, text, length) == 0 && !token->text[length])
            return length;
    }
    token->kind = LUNA_TOKEN_NAME;
    token->text = luna_keep_bytes(lexer->program, text, length);
    return length;
}

static void report_suffix(struct luna_lexer *lexer, const struct luna_token *token, const char *suffix)
{
    struct luna_program *program = lexer->program;
    bool is_exponent =
        (suffix[0] == 'e' || suffix[0] == 'E') && suffix[1] && strchr("+-0123456789", suffix[1]);
    if (is_exponent)
        luna_advise(program, luna_syntax_error(program, token->position, "a number cannot have an exponent"),
                    "write all its digits, as in 0.001 or 1000.0");
    else
        luna_advise(program, luna_syntax_error(program, token->position, "a letter follows this number"),
                    "numbers are decimal and have no suffix, and a name cannot start with a digit");
}

/* The user's code in the same process may have chosen a locale with a decimal comma. */
static double number_in(const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double number = strtod_l(text, NULL, plain);
    freelocale(plain);
    return number;
}

static size_t read_number(struct luna_lexer *lexer, struct luna_token *token)
{
    struct luna_program *program = lexer->program;
    const char *text = rest_of(lexer);
    size_t length = strspn(text, DIGITS);
    token->kind = LUNA_TOKEN_INT;
    if (text[length] == '.' && luna_is_digit(text[length + 1])) {
        token->kind = LUNA_TOKEN_REAL;
        length += 1 + strspn(text + length + 1, DIGITS);
    }
    token->text = luna_keep_bytes(program, text, length);
    token->number =
        token->kind == LUNA_TOKEN_INT ? (double)strtoll(text, NULL, DECIMAL) : number_in(token->text);
    const char *suffix = text + length;
    if (luna_starts_name(*suffix))
        report_suffix(lexer, token, suffix);
    else if (token->kind == LUNA_TOKEN_INT && text[0] == '0' && length > 1)
        luna_advise(program, luna_syntax_error(program, token->position, "an int cannot start with a zero"),
                    "numbers are decimal: drop the zero");
    else if (isinf(token->number))
        luna_syntax_error(program, token->position, "this number is too large even for a real");
    return length;
}

static size_t read_string(struct luna_lexer *lexer, struct luna_token *token)
{
    struct luna_program *program = lexer->program;
    const char *text = rest_of(lexer);
    size_t length = luna_next_piece(text).length;
    char *value = luna_allocate(program, length);
    token->kind = LUNA_TOKEN_STRING;
    token->text = value;
    for (size_t i = 1; i < length; i++) {
        if (text[i] == '"')
            return length;
        if (text[i] != '\\') {
            *value++ = text[i];
            continue;
        }
        const char *escape = ++i < length ? strchr(ESCAPES, text[i]) : NULL;
        if (!escape) {
            luna_advise(program,
                        luna_syntax_error(program, position_at(lexer, lexer->offset + i - 1),
                                          "this backslash starts no known escape"),
                        "write \\\\ for a backslash; the usual escapes are \\n, \\t and \\\"");
            return length;
        }
        *value++ = ESCAPED[escape - ESCAPES];
    }
    luna_syntax_error(program, token->position, "this string has no '\"' to end it on its line");
    return length;
}

static void report_stray_character(struct luna_lexer *lexer, struct luna_position position)
{
    struct luna_program *program = lexer->program;
    const char *text = rest_of(lexer);
    int size = (int)luna_character_size(text);
    uint32_t point = luna_code_point(text);
    if (size > 1) {
        luna_advise(
            program,
            luna_syntax_error(program, position, "unexpected character '%.*s' (U+%04X)", size, text, point),
            "only strings, comments and C++ text may have characters beyond ASCII");
        return;
    }
    if (point < ' ' || point > '~') {
        luna_syntax_error(program, position, "unexpected byte 0x%02X", point);
        return;
    }
    struct luna_error *error = luna_syntax_error(program, position, "unexpected character '%c'", *text);
    for (size_t i = 0; i < COUNT_OF(STRAY_CHARACTERS); i++) {
        if (STRAY_CHARACTERS[i].character == *text)
            luna_advise(program, error, "%s", STRAY_CHARACTERS[i].advice);
    }
}

static size_t read_punctuation(struct luna_lexer *lexer, struct luna_token *token)
{
    const char *text = rest_of(lexer);
    token->kind = LUNA_TOKEN_PUNCTUATION;
    for (size_t i = 0; i < COUNT_OF(PUNCTUATION); i++) {
        token->text = PUNCTUATION[i];
        if (token->text[0] == text[0] && text_starts_with(text, token->text))
            return strlen(token->text);
    }
    report_stray_character(lexer, token->position);
    return 1;
}

static size_t read_token(struct luna_lexer *lexer, struct luna_token *token)
{
    char first = *rest_of(lexer);
    token->foreign = lexer->text->spans[lexer->span].foreign;
    if (token->foreign) {
        token->kind = LUNA_TOKEN_FOREIGN;
        return 1;
    }
    if (luna_starts_name(first))
        return read_word(lexer, token);
    if (luna_is_digit(first))
        return read_number(lexer, token);
    return first == '"' ? read_string(lexer, token) : read_punctuation(lexer, token);
}

struct luna_token luna_next_token(struct luna_lexer *lexer)
{
    lexer->offset += strspn(rest_of(lexer), " \t\r\n\f\v");
    struct luna_token token = {.position = position_at(lexer, lexer->offset), .text = ""};
    token.end = token.position;
    struct luna_token end = token;
    if (lexer->program->errors || !*rest_of(lexer))
        return end;
    if (++lexer->token_count > LUNA_MAX_TOKENS)
        luna_syntax_error(lexer->program, token.position, "the program has more than %d tokens",
                          LUNA_MAX_TOKENS);
    lexer->offset += read_token(lexer, &token);
    token.end = position_at(lexer, lexer->offset);
    return lexer->program->errors ? end : token;
}

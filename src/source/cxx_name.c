#include "source/cxx_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* An operator comes before those that it starts with. */
static const char *const OPERATORS[] = {
    "()", "[]", "->*", "->", "<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">",
};
static const char *const QUALIFIERS[] = {" const", " volatile", " &&", " &"};

struct shortener {
    const char *rest; /* of the declaration */
    char *name;       /* so far */
};

static bool skip(struct shortener *shortener, const char *prefix)
{
    if (!text_starts_with(shortener->rest, prefix))
        return false;
    shortener->rest += strlen(prefix);
    return true;
}

static void keep(struct shortener *shortener, size_t length)
{
    text_append(&shortener->name, "%.*s", (int)length, shortener->rest);
    shortener->rest += length;
}

static size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
        length++;
    return length;
}

/* The length of the bracketed group that `text` starts with. */
static size_t group_length(const char *text)
{
    int brackets = 0;
    int angles = 0;
    size_t length = 0;
    do {
        char character = text[length++];
        if (strchr("([{", character))
            brackets++;
        else if (strchr(")]}", character))
            brackets--;
        else if (brackets == 0 && character == '<') /* inside other brackets it may be a comparison */
            angles++;
        else if (brackets == 0 && character == '>')
            angles--;
    } while (text[length] != '\0' && (brackets > 0 || angles > 0));
    return length;
}

static void skip_group(struct shortener *shortener)
{
    shortener->rest += group_length(shortener->rest);
}

static void skip_parameters(struct shortener *shortener)
{
    skip_group(shortener);
    for (size_t i = 0; i < COUNT_OF(QUALIFIERS); i++) {
        const char *before = shortener->rest;
        if (skip(shortener, QUALIFIERS[i]) && identifier_length(shortener->rest) > 0)
            shortener->rest = before;
    }
}

static void take_template_arguments(struct shortener *shortener)
{
    size_t length = group_length(shortener->rest);
    /* Each compiler spells a lambda's type in its own unreadable way. */
    bool names_lambda = memmem(shortener->rest, length, "lambda", strlen("lambda")) ||
                        memmem(shortener->rest, length, "$_", strlen("$_"));
    if (length <= CXX_TEMPLATE_ARGUMENTS_LIMIT && !names_lambda) {
        keep(shortener, length);
        return;
    }
    text_append(&shortener->name, "<...>");
    shortener->rest += length;
}

/* Follows the closure's type. Its call operator is the lambda itself. */
static void take_lambda(struct shortener *shortener)
{
    text_append(&shortener->name, CXX_LAMBDA_NAME);
    if (skip(shortener, "::operator()") && shortener->rest[0] == '<')
        skip_group(shortener);
}

/* Follows the word "operator", where brackets and spaces belong to the name. */
static void take_operator(struct shortener *shortener)
{
    if (shortener->rest[0] == ' ') {
        while (shortener->rest[0] != '\0' && shortener->rest[0] != '(' &&
               !text_starts_with(shortener->rest, "[abi:")) {
            if (shortener->rest[0] == '<')
                take_template_arguments(shortener);
            else
                keep(shortener, 1);
        }
        return;
    }
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (text_starts_with(shortener->rest, OPERATORS[i])) {
            keep(shortener, strlen(OPERATORS[i]));
            break;
        }
    }
    if (text_starts_with(shortener->rest, " <"))
        keep(shortener, 1);
}

static void take_identifier(struct shortener *shortener)
{
    size_t length = identifier_length(shortener->rest);
    bool is_operator = length == strlen("operator") && text_starts_with(shortener->rest, "operator");
    bool is_clang_closure =
        text_starts_with(shortener->rest, "$_") && text_starts_with(shortener->rest + length, "::operator()");
    if (is_clang_closure) {
        shortener->rest += length;
        take_lambda(shortener);
        return;
    }
    keep(shortener, length);
    if (is_operator)
        take_operator(shortener);
}

static void take_next_part(struct shortener *shortener)
{
    if (skip(shortener, "(anonymous namespace)::"))
        return;
    if (skip(shortener, " ")) {
        shortener->name[0] = '\0'; /* all so far was the return type */
    } else if (text_starts_with(shortener->rest, "{lambda")) {
        skip_group(shortener);
        take_lambda(shortener);
    } else if (text_starts_with(shortener->rest, "[abi:")) {
        skip_group(shortener);
    } else if (shortener->rest[0] == '{') {
        keep(shortener, group_length(shortener->rest));
    } else if (shortener->rest[0] == '(') {
        skip_parameters(shortener);
    } else if (shortener->rest[0] == '<') {
        take_template_arguments(shortener);
    } else if (identifier_length(shortener->rest) > 0) {
        take_identifier(shortener);
    } else {
        keep(shortener, 1);
    }
}

char *cxx_name_shorten(const char *declaration)
{
    struct shortener shortener = {.rest = declaration, .name = text_copy("")};
    while (shortener.rest[0] != '\0')
        take_next_part(&shortener);
    if (shortener.name[0] != '\0')
        return shortener.name;
    free(shortener.name);
    return text_copy(declaration);
}

#include "debug/session/expansion.h"

#include <ctype.h>

#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"
#include "debug/session/clauses.h"
#include "debug/session/wording.h"

enum {
    MOST_MACRO_CALLS = 100 * 1000
};

struct expansion {
    const json_t *variables;
    const json_t *program;
    unsigned calls;
    struct error *err;
};

/* The text in hand: what was typed, or the body of a macro. */
struct scope {
    const json_t *parameters;
    char **arguments; /* a vector, expanded */
    int depth;
};

static void put(char **bytes, const char *text, size_t length)
{
    if (length > 0)
        memcpy(arraddnptr(*bytes, length), text, length);
}

static const json_t *find_named(const json_t *objects, const char *key, const char *name)
{
    for (size_t i = 0; i < json_array_size(objects); i++) {
        if (text_equal(member_text(json_array_get(objects, i), key), name))
            return json_array_get(objects, i);
    }
    return NULL;
}

static bool program_has_name(const json_t *program, const char *name)
{
    return find_named(json_object_get(program, "kinds"), "name", name) ||
           find_named(json_object_get(program, "kinds"), "label", name) ||
           find_named(json_object_get(program, "data_kinds"), "name", name);
}

/* Up to the comma or the parenthesis that ends it. */
static size_t argument_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(",)", text[length]));) {
        char next = text[length];
        depth += (strchr("([{", next) != NULL) - (strchr(")]}", next) != NULL);
        length += next == '"' || next == '\'' ? quoted_length(text + length) : 1;
    }
    return length;
}

static int fail_unknown(const struct expansion *expansion, const char *name)
{
    struct guess guess = {.typed = name};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)expansion->variables, key, value)
        guess_offer(&guess, key);
    const json_t *macros = json_object_get(expansion->program, "macros");
    for (size_t i = 0; i < json_array_size(macros); i++)
        guess_offer(&guess, member_text(json_array_get(macros, i), "name"));
    if (guess.best)
        return fail(expansion->err, "there is no variable or macro $%s; did you mean $%s?", name, guess.best);
    return fail(expansion->err, "there is no variable or macro $%s; `set $%s = VALUE` makes one", name, name);
}

// NOLINTBEGIN(misc-no-recursion): MOST_MACRO_DEPTH bounds it
static char *expand_in(struct expansion *expansion, const struct scope *scope, const char *text);

static int read_arguments(struct expansion *expansion, const struct scope *outer, const char **text,
                          char ***arguments)
{
    struct scope inside = {outer->parameters, outer->arguments, outer->depth + 1};
    if (!take_token(text, "("))
        return 0;
    do {
        size_t length = argument_length(*text);
        char *typed = text_trimmed(*text, length);
        char *argument = expand_in(expansion, &inside, typed);
        free(typed);
        if (!argument)
            return -1;
        arrput(*arguments, argument);
        *text += length;
    } while (take_token(text, ","));
    return take_token(text, ")") ? 0
                                 : fail_expecting("the ) after a macro's arguments", *text, expansion->err);
}

static char *call_macro(struct expansion *expansion, const struct scope *outer, const json_t *macro,
                        const char **text)
{
    struct scope scope = {.parameters = json_object_get(macro, "parameters"), .depth = outer->depth + 1};
    size_t wanted = json_array_size(scope.parameters);
    int status = wanted > 0 ? read_arguments(expansion, outer, text, &scope.arguments) : 0;
    if (status == 0 && arrlenu(scope.arguments) != wanted)
        status = fail(expansion->err, "the macro %s takes %zu argument%s", member_text(macro, "name"), wanted,
                      wanted == 1 ? "" : "s");
    if (status == 0 && ++expansion->calls > MOST_MACRO_CALLS)
        status = fail(expansion->err, "a command may use macros at most %d times", MOST_MACRO_CALLS);
    char *body = status == 0 ? expand_in(expansion, &scope, member_text(macro, "body")) : NULL;
    texts_free(scope.arguments);
    return body;
}

/* `text` is after the name. */
static char *replace_name(struct expansion *expansion, const struct scope *scope, const char *name,
                          bool has_dollar, const char **text)
{
    const json_t *macro = find_named(json_object_get(expansion->program, "macros"), "name", name);
    if (!has_dollar) {
        /* In the program a macro needs its dollar, so the bare word may be something else. */
        bool is_macro = macro && !scope->parameters && !program_has_name(expansion->program, name);
        return is_macro ? call_macro(expansion, scope, macro, text) : text_copy(name);
    }
    for (size_t i = 0; i < arrlenu(scope->arguments); i++) {
        if (text_equal(json_string_value(json_array_get(scope->parameters, i)), name))
            return text_copy(scope->arguments[i]);
    }
    const json_t *value = json_object_get(expansion->variables, name);
    if (value && (!macro || !scope->parameters))
        return value_literal(value);
    if (macro)
        return call_macro(expansion, scope, macro, text);
    fail_unknown(expansion, name);
    return NULL;
}

static int expand_word(struct expansion *expansion, const struct scope *scope, const char **text,
                       char **bytes)
{
    bool has_dollar = **text == '$';
    size_t length = word_length(*text + has_dollar, false);
    char *name = text_format("%.*s", (int)length, *text + has_dollar);
    *text += has_dollar + length;
    char *replacement = replace_name(expansion, scope, name, has_dollar, text);
    free(name);
    if (!replacement)
        return -1;
    put(bytes, replacement, strlen(replacement));
    free(replacement);
    return 0;
}

/* Of what stays as it is. A word that goes on with a dot or a slash is part of a file's name. */
static size_t plain_length(const char *text)
{
    size_t length = word_length(text, false);
    if (*text == '"' || *text == '\'')
        return quoted_length(text);
    if (isdigit((unsigned char)*text))
        return 1 + word_length(text + 1, false);
    if (length > 0)
        return text[length] == '.' && word_length(text + length + 1, false) > 0 ? length : 0;
    return *text == '$' && word_length(text + 1, false) > 0 ? 0 : 1;
}

static char *expand_in(struct expansion *expansion, const struct scope *scope, const char *text)
{
    int status = 0;
    if (scope->depth > MOST_MACRO_DEPTH)
        status = fail(expansion->err, "macros may be nested at most %d deep", MOST_MACRO_DEPTH);
    char *bytes = NULL;
    while (*text && status == 0) {
        size_t length = plain_length(text);
        if (*text == '$' && isdigit((unsigned char)text[1]))
            put(&bytes, INDEX_WORD, strlen(INDEX_WORD));
        else if (length > 0)
            put(&bytes, text, length);
        else
            status = expand_word(expansion, scope, &text, &bytes);
        text += length;
        if (arrlen(bytes) > MOST_EXPANDED_BYTES)
            status = fail(expansion->err, "with its variables and macros a command has at most %d bytes",
                          MOST_EXPANDED_BYTES);
    }
    arrput(bytes, 0);
    char *result = status == 0 ? text_copy(bytes) : NULL;
    arrfree(bytes);
    return result;
}
// NOLINTEND(misc-no-recursion)

char *expand(const char *text, const json_t *variables, const json_t *program, struct error *err)
{
    return expand_in(&(struct expansion){variables, program, 0, err}, &(struct scope){0}, text);
}

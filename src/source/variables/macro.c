#include "source/variables/macro.h"

#include <ctype.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/variables/statement.h"

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || !isascii(text[length]))
        length++;
    return length;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool starts_with_word(const char *text, const char *word, size_t length)
{
    return word_length(text) == length && strncmp(text, word, length) == 0;
}

static bool defines(const char *line, const char *name, size_t length)
{
    static const char DEFINE[] = "define";
    line = skip_blanks(line);
    if (*line != '#')
        return false;
    line = skip_blanks(line + 1);
    return starts_with_word(line, DEFINE, strlen(DEFINE)) &&
           starts_with_word(skip_blanks(line + strlen(DEFINE)), name, length);
}

/* With its continuation lines. NULL unless there is exactly one. */
static char *definition_of(const struct source_text *text, int before, const char *name, size_t length)
{
    int found = 0;
    for (int line = 1; line < before; line++) {
        if (!defines(source_text_line(text, line), name, length))
            continue;
        if (found)
            return NULL;
        found = line;
    }
    char *definition = NULL;
    for (int line = found; found && line < before; line++) {
        text_append(&definition, " %s", source_text_line(text, line));
        char *last = definition + strlen(definition) - 1;
        if (*last != '\\')
            break;
        *last = ' ';
    }
    return definition;
}

/* A vector of where the items of a list in parentheses start. Moves `at` from its opening to its end. */
static const char **split_list(const char **at)
{
    const char **items = NULL;
    do {
        arrput(items, skip_blanks(*at + 1));
        *at = argument_end(*at + 1);
    } while (**at == ',');
    return items;
}

/* Both start at the parenthesis of their list. NULL if the lists differ in length. */
static char *substitute(const char *definition, const char *use)
{
    const char **parameters = split_list(&definition);
    const char **arguments = split_list(&use);
    char *result = NULL;
    bool fits = *definition && arrlen(parameters) == arrlen(arguments);
    for (const char *at = definition + 1; fits && *at;) {
        size_t length = word_length(at) ? word_length(at) : 1;
        const char *piece = at;
        size_t piece_length = length;
        for (ptrdiff_t i = 0; i < arrlen(parameters); i++) {
            if (starts_with_word(parameters[i], at, length)) {
                piece = arguments[i];
                piece_length = (size_t)(argument_end(piece) - piece);
            }
        }
        text_append(&result, "%.*s", (int)piece_length, piece);
        at += length;
    }
    arrfree(parameters);
    arrfree(arguments);
    return result;
}

/* NULL unless the word is the use of such a macro. */
static char *expansion_of(const char *word, const struct source_text *text, int line)
{
    size_t length = word_length(word);
    const char *use = skip_blanks(word + length);
    char *definition = length > 0 && *use == '(' ? definition_of(text, line, word, length) : NULL;
    const char *list = definition ? strchr(definition, '(') : NULL;
    bool is_function_like =
        list && (size_t)(list - definition) >= length && starts_with_word(list - length, word, length);
    char *expansion = is_function_like && strstr(list, "MPI_") ? substitute(list, use) : NULL;
    free(definition);
    return expansion;
}

static bool has_mpi_call(const char *statement)
{
    for (const char *at = statement; (at = strstr(at, "MPI_")); at++) {
        if (*skip_blanks(at + word_length(at)) == '(' && islower((unsigned char)at[word_length(at) - 1]))
            return true;
    }
    return false;
}

void expand_mpi_macro(char **statement, const struct source_text *text, int line)
{
    if (has_mpi_call(*statement))
        return;
    char *expanded = NULL;
    for (const char *at = *statement; *at; at += word_length(at) ? word_length(at) : 1) {
        char *expansion = expansion_of(at, text, line);
        if (expansion && has_mpi_call(expansion))
            text_append(&expanded, "%s; ", expansion);
        free(expansion);
    }
    if (expanded) {
        free(*statement);
        *statement = expanded;
    }
}

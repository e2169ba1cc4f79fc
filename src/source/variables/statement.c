#include "source/variables/statement.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    MAX_CONTINUATIONS = 16,
    CONTINUATION_COLUMN = 5
};

/* NULL if there is no such line. */
static char *code_of_line(const struct source_text *text, int line, bool is_fortran)
{
    char *code = text_copy(source_text_line(text, line));
    if (!code)
        return NULL;
    char *comment = strstr(code, is_fortran ? "!" : "//");
    if (comment)
        *comment = '\0';
    for (char *start = code; !is_fortran && (start = strstr(start, "/*"));) {
        char *end = strstr(start + 2, "*/");
        memset(start, ' ', end ? (size_t)(end + 2 - start) : strlen(start));
    }
    for (size_t length = strlen(code); length > 0 && isspace((unsigned char)code[length - 1]); length--)
        code[length - 1] = '\0';
    return code;
}

static bool is_fixed_form_continuation(const char *line)
{
    return strspn(line, " ") == CONTINUATION_COLUMN && line[CONTINUATION_COLUMN] != '\0' &&
           line[CONTINUATION_COLUMN] != '0';
}

/* Whether a line and the next belong to one statement. */
static bool runs_on(const struct source_text *text, int line, bool is_fortran)
{
    char *code = code_of_line(text, line, is_fortran);
    char *next = code_of_line(text, line + 1, is_fortran);
    bool does = false;
    if (code && next && code[0]) {
        char last = code[strlen(code) - 1];
        does = is_fortran ? last == '&' || is_fixed_form_continuation(next)
                          : !strchr(";{}", last) && code[strspn(code, " \t")] != '#';
    }
    free(code);
    free(next);
    return does;
}

char *statement_at(const struct source_text *text, int line, bool is_fortran)
{
    if (!source_text_line(text, line))
        return NULL;
    int first = line;
    int last = line;
    while (line - first < MAX_CONTINUATIONS && runs_on(text, first - 1, is_fortran))
        first--;
    while (last - line < MAX_CONTINUATIONS && runs_on(text, last, is_fortran))
        last++;
    char *statement = NULL;
    for (int each = first; each <= last; each++) {
        char *code = code_of_line(text, each, is_fortran);
        text_append(&statement, "%s ", code);
        free(code);
    }
    for (char *letter = statement; is_fortran && letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return statement;
}

static bool is_word_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || !isascii(letter);
}

static const char *find_word(const char *text, const char *from, const char *word)
{
    for (const char *found = from; word[0] && (found = strstr(found, word)); found++) {
        if ((found == text || !is_word_letter(found[-1])) && !is_word_letter(found[strlen(word)]))
            return found;
    }
    return NULL;
}

static const char *skip_back(const char *text, const char *end, const char *letters)
{
    while (end > text && strchr(letters, end[-1]))
        end--;
    return end;
}

/* The bracket that the one at `closing` closes, or the start of the text. */
static const char *opening_of(const char *text, const char *closing, char opening)
{
    const char *at = closing;
    for (int depth = 1; depth > 0 && at > text;) {
        at--;
        depth += (*at == *closing) - (*at == opening);
    }
    return at;
}

static bool follows_word(const char *text, const char *at)
{
    const char *end = skip_back(text, at, " \t");
    return end > text && is_word_letter(end[-1]);
}

/* Whether what stands between two brackets may be a type, and is not void *. */
static bool may_retype(const char *opening, const char *closing)
{
    char *inside = text_format("%.*s", (int)(closing - opening), opening);
    bool is_void = find_word(inside, inside, "void") && strchr(inside, '*') == strrchr(inside, '*');
    bool may = !is_void && !strpbrk(inside, "+-=!?|%/.");
    free(inside);
    return may;
}

/* Whether a cast stands before the name in its argument, as in (int *)(void *)&name, (pointer_type)name and
 * reinterpret_cast<int *>(name). */
static bool follows_cast(const char *text, const char *name)
{
    for (const char *at = name; at-- > text && !strchr(",;", *at);) {
        if (*at == '(' && follows_word(text, at))
            return false;
        const char *before = skip_back(text, at, " \t");
        bool is_template = *at == '(' && before > text && before[-1] == '>';
        if (!is_template && *at != ')')
            continue;
        const char *closing = is_template ? before - 1 : at;
        at = opening_of(text, closing, is_template ? '<' : '(');
        if ((is_template || !follows_word(text, at)) && may_retype(at, closing))
            return true;
    }
    return false;
}

/* The name before the innermost open parenthesis that is a call's; NULL if there is none. */
static const char *enclosing_call(const char *text, const char *at)
{
    for (int depth = 0; at-- > text;) {
        depth += (*at == ')') - (*at == '(');
        if (depth >= 0)
            continue;
        depth = 0;
        const char *end = skip_back(text, at, " \t");
        const char *start = end;
        while (start > text && is_word_letter(start[-1]))
            start--;
        bool is_template = end - text >= 2 && end[-1] == '>' && end[-2] != '*';
        if (start < end || is_template)
            return start;
    }
    return NULL;
}

static bool is_mpi_name(const char *name)
{
    return name && strncasecmp(name + (tolower((unsigned char)*name) == 'p'), "mpi_", strlen("mpi_")) == 0;
}

const char *argument_end(const char *start)
{
    const char *at = start;
    for (int depth = 0; *at && (depth > 0 || !strchr(",)", *at)); at++)
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    return at;
}

static bool selects_member(const char *after)
{
    for (int depth = 0; *after && (depth > 0 || strchr(" \t[", *after)); after++)
        depth += (*after == '[') - (*after == ']');
    return *after == '.' || strncmp(after, "->", 2) == 0;
}

/* As in base[name] and base + name. */
static bool is_offset(const char *start, const char *name)
{
    int depth = 0;
    for (const char *at = start; at < name; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at == '+' && depth == 0)
            return true;
    }
    return depth > 0;
}

static void read_argument(struct mention *mention, const char *call, const char *name, bool is_displaced)
{
    const char *start = NULL;
    const char *end = strchr(call, '(');
    unsigned position = 0;
    for (; end && end < name && *end; position++) {
        start = end + 1;
        end = argument_end(start);
    }
    if (!start)
        return;
    bool is_choice = memchr(start, '?', (size_t)(end - start)) != NULL;
    mention->is_choice |= is_choice;
    if (!is_mpi_name(call))
        return;
    bool is_elsewhere = position > ARGUMENT_ELSEWHERE || (!is_choice && is_offset(start, name));
    unsigned bit = 1U << (is_elsewhere ? ARGUMENT_ELSEWHERE : position - 1);
    mention->arguments.named |= bit;
    if (is_displaced && !is_choice && start + strspn(start, " \t&(") == name)
        mention->arguments.addressed |= bit;
}

struct mention statement_mention(const char *statement, const char *name)
{
    struct mention mention = {0};
    for (const char *found = statement; found && (found = find_word(statement, found, name)); found++) {
        const char *after = found + strlen(name);
        const char *call = enclosing_call(statement, found);
        mention.is_named = true;
        mention.is_cast |= follows_cast(statement, found);
        char next = after[strspn(after, " \t")];
        mention.is_indexed |= next == '[' || next == '(';
        mention.is_displaced |= mention.is_indexed || next == '+' || next == '.';
        mention.selects_member |= selects_member(after);
        mention.is_mpi_argument |= is_mpi_name(call);
        if (call)
            read_argument(&mention, call, found, next == '[' || next == '+');
    }
    return mention;
}

bool statement_calls(const char *statement, const char *function)
{
    static const char LARGE_COUNT[] = "_c";
    if (!statement || !function)
        return false;
    size_t length = strlen(function);
    if (length > strlen(LARGE_COUNT) && strcmp(function + length - strlen(LARGE_COUNT), LARGE_COUNT) == 0)
        length -= strlen(LARGE_COUNT);
    char *stem = text_format("%.*s", (int)length, function);
    bool calls = strcasestr(statement, stem) != NULL;
    free(stem);
    return calls;
}

bool statement_names_datatype(const char *statement)
{
    static const char *const STEMS[] = {"mpi_integer", "mpi_real", "mpi_double", "mpi_complex",
                                        "mpi_logical"};
    for (size_t i = 0; statement && i < COUNT_OF(STEMS); i++) {
        if (strstr(statement, STEMS[i]))
            return true;
    }
    return false;
}

bool lines_mention(const struct source_text *text, int first, int last, const char *name)
{
    bool is_found = false;
    for (int line = last; line > first && !is_found && source_text_line(text, line); line--) {
        char *code = code_of_line(text, line, false);
        is_found = find_word(code, code, name) != NULL;
        free(code);
    }
    return is_found;
}

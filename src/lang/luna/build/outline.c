#include "lang/luna/build/outline.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/symbol_name.h"

enum {
    DECIMAL = 10
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char SPACES[] = " \t\r\n";

struct scan {
    struct outline outline;
    bool wants_body;       /* and not what lies outside bodies */
    int body_depth;        /* the braces that are open in a function */
    bool has_parameters;   /* the present declaration has had a parenthesis, so a brace opens a body */
    bool is_past_includes; /* something else than a standard header has been seen */
};

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* These return where the thing ends. */

static const char *skip_line(const char *next)
{
    for (; *next && *next != '\n'; next++) {
        if (text_starts_with(next, "\\\n"))
            next += strlen("\n");
        else if (text_starts_with(next, "\\\r\n"))
            next += strlen("\r\n");
    }
    return next;
}

static const char *skip_comment(const char *next)
{
    const char *end = strstr(next + strlen("/*"), "*/");
    return end ? end + strlen("*/") : next + strlen(next);
}

static const char *skip_literal(const char *next)
{
    char quote = *next++;
    for (; *next && *next != quote && *next != '\n'; next++)
        next += *next == '\\' && next[1];
    return *next ? next + 1 : next;
}

static const char *take_directive(struct scan *scan, const char *next)
{
    const char *end = skip_line(next);
    if (scan->is_past_includes)
        return end;
    char *line = text_format("%.*s", (int)(end - next), next);
    scan->outline.starts_with_ucenv = fnmatch("#*include*[\"</]ucenv.h[\">]*", line, 0) == 0;
    scan->is_past_includes = scan->outline.starts_with_ucenv || fnmatch("#*include*<*>*", line, 0) != 0;
    free(line);
    return end;
}

static const char *take_word(struct scan *scan, const char *next)
{
    const char *end = next;
    while (is_word_character(*end))
        end++;
    if ((scan->body_depth > 0) != scan->wants_body)
        return end;
    struct outline_name name = {text_format("%.*s", (int)(end - next), next)};
    char *word = name.key;
    scan->outline.has_main |= strcmp(word, "main") == 0 && end[strspn(end, SPACES)] == '(';
    if (shgeti(scan->outline.names, word) < 0)
        shputs(scan->outline.names, name);
    free(word);
    return end;
}

static const char *take_token(struct scan *scan, const char *next)
{
    scan->is_past_includes = true;
    if (is_word_character(*next))
        return take_word(scan, next);
    if (*next == '"' || *next == '\'') {
        /* After a macro's call with no semicolon, extern "C" { would look like a body. */
        scan->has_parameters &= !text_starts_with(next, "\"C\"");
        return skip_literal(next);
    }
    if (*next == '{' && (scan->body_depth > 0 || scan->has_parameters))
        scan->body_depth++;
    else if (*next == '}' && scan->body_depth > 0)
        scan->body_depth--;
    scan->has_parameters = *next == ')' || (scan->has_parameters && !strchr(";{}", *next));
    return next + 1;
}

static struct outline scan_text(const char *next, bool wants_body)
{
    struct scan scan = {.wants_body = wants_body};
    sh_new_arena(scan.outline.names);
    while (*(next += strspn(next, SPACES))) {
        if (wants_body && scan.body_depth == 1 && *next == '}')
            break;
        if (text_starts_with(next, "//"))
            next = skip_line(next);
        else if (text_starts_with(next, "/*"))
            next = skip_comment(next);
        else if (*next == '#')
            next = take_directive(&scan, next);
        else
            next = take_token(&scan, next);
    }
    return scan.outline;
}

struct outline outline_of(const char *text)
{
    return scan_text(text_starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text, false);
}

struct outline outline_of_body(const char *text, int line)
{
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    return scan_text(text, true);
}

void outline_free(struct outline *outline)
{
    shfree(outline->names);
}

static bool has_name(const struct outline *outline, const char *start, size_t length)
{
    struct outline_name *names = outline->names;
    char *name = text_format("%.*s", (int)length, start);
    bool is_there = shgeti(names, name) >= 0;
    free(name);
    return is_there;
}

/* A mangled name starts with its scopes and its own name, each after its length. */
bool outline_mentions(const struct outline *outline, const char *symbol)
{
    if (!symbol_name_is_cxx(symbol))
        return has_name(outline, symbol, strlen(symbol));
    const char *next = symbol + strspn(symbol, "_ZNKTVI");
    bool is_nested = memchr(symbol, 'N', (size_t)(next - symbol)) != NULL;
    bool has_any = false;
    while (isdigit((unsigned char)*next) && (is_nested || !has_any)) {
        char *name = NULL;
        size_t length = strtoul(next, &name, DECIMAL);
        if (length > strlen(name) || !has_name(outline, name, length))
            return false;
        has_any = true;
        next = name + length;
    }
    return has_any;
}

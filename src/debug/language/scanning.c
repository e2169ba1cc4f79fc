#include "debug/language/scanning.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    QUOTED_BYTES = 24,
    DECIMAL = 10,
    HEX_BASE = 16
};

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

void skip_blanks(const char **text)
{
    *text += strspn(*text, " \t\r\n");
}

bool take_token(const char **text, const char *token)
{
    skip_blanks(text);
    if (!text_starts_with(*text, token))
        return false;
    *text += strlen(token);
    return true;
}

size_t word_length(const char *text, bool wildcards)
{
    return isdigit((unsigned char)*text) ? 0 : strspn(text, wildcards ? LETTERS "*" : LETTERS);
}

bool take_word(const char **text, const char *word)
{
    skip_blanks(text);
    return word_length(*text, false) == strlen(word) && take_token(text, word);
}

/* After the backslash. Returns the byte, or -1. */
static int read_escape(const char **text)
{
    static const char ESCAPES[] = "ntr0\\\"'";
    static const char MEANINGS[] = "\n\t\r\0\\\"'";
    const char *at = *text;
    if (at[0] == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
        *text += 3;
        return (int)strtol((char[]){at[1], at[2], 0}, NULL, HEX_BASE);
    }
    const char *found = *at ? strchr(ESCAPES, *at) : NULL;
    if (!found)
        return -1;
    ++*text;
    return MEANINGS[found - ESCAPES];
}

static const char *closing_quote(const char *text)
{
    const char *end = text + 1;
    while (*end && *end != *text)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return end;
}

size_t quoted_length(const char *text)
{
    const char *end = closing_quote(text);
    return (size_t)(end - text) + (*end != '\0');
}

char *read_quoted(const char **text, size_t *size, struct error *err)
{
    char quote = **text;
    const char *end = closing_quote(*text);
    if (!*end) {
        fail(err, "the closing %c is missing", quote);
        return NULL;
    }
    char *bytes = allocate((size_t)(end - *text), 1);
    *size = 0;
    for (const char *at = *text + 1; at < end;) {
        int byte = (unsigned char)*at++;
        if (byte == '\\' && (byte = read_escape(&at)) < 0) {
            fail_expecting("one of n, t, r, 0, xHH, a quote or a backslash after the backslash", at, err);
            free(bytes);
            return NULL;
        }
        bytes[(*size)++] = (char)byte;
    }
    *text = end + 1;
    return bytes;
}

bool word_is_index(const char *word, size_t *number)
{
    if (!word || !text_starts_with(word, INDEX_WORD) || !isdigit((unsigned char)word[strlen(INDEX_WORD)]))
        return false;
    char *end = NULL;
    *number = strtoul(word + strlen(INDEX_WORD), &end, DECIMAL);
    return !*end;
}

int fail_expecting(const char *what, const char *text, struct error *err)
{
    skip_blanks(&text);
    if (!*text)
        return fail(err, "expected %s at the end", what);
    char *start = text_format("%.*s", QUOTED_BYTES, text);
    char *printable = text_printable(start);
    fail(err, "expected %s at '%s%s'", what, printable, text[strlen(start)] ? "..." : "");
    free(printable);
    free(start);
    return -1;
}

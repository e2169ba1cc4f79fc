#include "base/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/containers.h"

static const char REPLACEMENT_CHARACTER[] = "\xEF\xBF\xBD";
enum {
    LAST_CODE_POINT = 0x10FFFF
};

static void append_formatted(char **text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t added = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t length = *text ? strlen(*text) : 0;
    *text = reallocate(*text, length + added + 1);
    vsnprintf(*text + length, added + 1, format, arguments);
}

char *text_copy(const char *text)
{
    return text ? text_format("%s", text) : NULL;
}

bool text_equal(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

void texts_free(char **texts)
{
    FOR_EACH (text, texts)
        free(*text);
    arrfree(texts);
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    append_formatted(&text, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_formatted(text, format, arguments);
    va_end(arguments);
}

/* Returns the thread's previous locale. */
static locale_t use_utf8(void)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return uselocale(utf8);
}

char *text_printable(const char *bytes)
{
    if (!bytes)
        return NULL;
    locale_t previous = use_utf8();
    size_t left = strlen(bytes);
    char *copy = allocate(left + 1, sizeof REPLACEMENT_CHARACTER);
    char *out = copy;
    while (left > 0) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, bytes, left, &(mbstate_t){0});
        if (length > left) {
            length = 1;
            character = 0;
        }
        if (character == L'\t')
            *out++ = ' ';
        else if (iswcntrl((wint_t)character) || character > LAST_CODE_POINT)
            out = stpcpy(out, REPLACEMENT_CHARACTER);
        else
            out = mempcpy(out, bytes, length);
        bytes += length;
        left -= length;
    }
    uselocale(previous);
    return reallocate(copy, (size_t)(out - copy) + 1);
}

int text_width(const char *printable, int characters)
{
    locale_t previous = use_utf8();
    size_t left = strlen(printable);
    int width = 0;
    for (; characters > 0 && left > 0; characters--) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, printable, left, &(mbstate_t){0});
        if (length > left)
            break;
        width += wcwidth(character) < 0 ? 1 : wcwidth(character);
        printable += length;
        left -= length;
    }
    uselocale(previous);
    return width;
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Heap strings. The caller frees every result. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* NULL gives NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *text_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Either may be NULL. */
bool text_equal(const char *first, const char *second);

/* Inline, so that the loader can use it too. */
static inline bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Frees a vector and its strings. */
void texts_free(char **texts);

/* Appends to *text, which may start as NULL. */
void text_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A copy that is safe in JSON and on a terminal: bytes that are not UTF-8 and control characters become
 * U+FFFD, and a tab becomes a space. NULL gives NULL. */
char *text_printable(const char *bytes);

/* How many cells of a terminal the text's first characters take: some take two, and some none. */
int text_width(const char *printable, int characters);

/* The part of a path after its last slash. Borrowed from `path`. */
const char *path_leaf(const char *path);

#pragma once

#include <stddef.h>
#include <string.h>

/* The room that shell_word_write() needs for a text of this length. */
#define SHELL_WORD_SIZE(length) ((length) * sizeof "'\\''" + sizeof "''")

/* Writes a text so that a shell reads it as one word, in quotes if it needs them. */
static inline void shell_word_write(char *word, const char *text)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
    const char *quote = text[0] && !text[strspn(text, PLAIN)] ? "" : "'";
    word = stpcpy(word, quote);
    for (; *text; text++) {
        if (*text == '\'')
            word = stpcpy(word, "'\\'");
        *word++ = *text;
    }
    stpcpy(word, quote);
}

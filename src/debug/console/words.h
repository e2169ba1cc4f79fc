/* The words of a command line. Nothing in them is ever expanded as by a shell. */
#pragma once

#include <stdbool.h>

#define BLANKS " \t"

/* A copy without the white space at its ends. */
char *words_trim(const char *text);

/* What follows the first word and its blanks. */
const char *words_rest(const char *line);
/* The same if that word is `word`; else NULL. */
const char *words_after(const char *line, const char *word);

/* Whether the line's first word is `word`, or its start. */
bool words_begin_like(const char *line, const char *word);

/* A vector. Single or double quotes keep blanks in a word. It returns false if one is left open. */
bool words_split(const char *text, char ***words);

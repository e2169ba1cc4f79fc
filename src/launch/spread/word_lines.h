/* Splits scripts, host files and launchers' configuration files into lines of words. */
#pragma once

#include <stdbool.h>

struct word_line {
    char **words; /* a vector, never empty */
};

/*
 * Returns a vector. As in a shell, quotes join words, # starts a comment, a backslash continues a line, and
 * any of ; & | ( ) ends one. Nothing is expanded.
 */
struct word_line *word_lines_of_text(const char *text);

/* Whether the file can be read without harm. A pipe must be left to the launcher. */
bool is_plain_file(const char *path);

/* Empty for what is not a plain file. */
struct word_line *word_lines_of_file(const char *path);

void word_lines_free(struct word_line *lines);

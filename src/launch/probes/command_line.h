/* Command lines for the shell, in which every word stays text. A line is a heap string that starts as NULL.
 */
#pragma once

#include <stdbool.h>

void command_line_add(char **line, const char *word);

/* Adds each word of a vector. */
void command_line_add_all(char **line, char *const *words);

/* The words of a line, as a vector. Only quotes and backslashes are special. */
char **command_line_split(const char *line);

/* Runs the line in the C locale, and frees it. `*output` is replaced by what it wrote on either stream.
 * Returns whether it succeeded. */
bool command_line_run(char *line, char **output);

/* The parts of a command such as `trace solve[1] to FILE`, before anything in them is expanded. */
#pragma once

#include <jansson.h>

/* Cuts the words short at the keyword, and returns what followed it; or NULL. A keyword counts only as a word
 * of its own, outside quotes and brackets, and not at the start. */
char *cut_clause(char *words, const char *keyword);

/* Appends " on ranks 1-2", unless the set is NULL. */
void append_ranks_clause(char **words, const json_t *ranks);

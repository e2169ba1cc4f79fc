/* Finds the word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* How many characters must be added, removed or replaced. Only the first 64 of `second` count. */
size_t edit_distance(const char *first, const char *second);

/* Keeps the candidate that is nearest to a mistyped word, if any is near. `best` starts as NULL. */
void suggest(const char *typed, const char *candidate, const char **best);

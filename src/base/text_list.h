/* Vectors of heap strings. texts_free() releases one. */
#pragma once

#include <stdbool.h>

bool texts_have(char *const *texts, const char *text);

/* Adds a copy, unless it is there. */
void texts_add_once(char ***texts, const char *text);

/* The parts between any of the separators, less the empty ones. */
char **text_split(const char *text, const char *separators);

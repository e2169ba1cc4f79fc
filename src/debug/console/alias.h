#pragma once

#include <jansson.h>

#include "base/error.h"

/* Replaces the line's first word as long as that is an alias which has not been replaced yet. `aliases` may
 * be NULL. The caller frees the result. */
char *alias_expand(const json_t *aliases, const char *line, struct error *err);

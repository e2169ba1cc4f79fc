/* $variables and macros in what a user types. A macro is replaced by its text, as in the program. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum {
    MOST_MACRO_DEPTH = 64,
    MOST_EXPANDED_BYTES = 16 * 1024 * 1024
};

/* `variables` is an object of VALUEs, and `program` the guests' item. The caller frees the result. */
char *expand(const char *text, const json_t *variables, const json_t *program, struct error *err);

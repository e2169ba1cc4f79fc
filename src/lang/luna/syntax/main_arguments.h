/* Reads the command line into the parameters of main. As in the original language, extra words are ignored,
 * and so is whatever follows a number. */
#pragma once

#include "lang/luna/syntax/ast.h"

/* The field for its parameter's type is set, or else `text`, which is borrowed. */
struct luna_main_argument {
    int32_t integer;
    double real;
    const char *text;
};

/* Returns a vector with a value for each parameter. If one is missing or wrong, *error says so, and the
 * caller frees that. `words` ends with NULL. */
struct luna_main_argument *luna_read_main_arguments(const struct luna_sub *main_sub, char *const *words,
                                                    char **error);

/* Reads the command line into the parameters of main. As in the original language, extra words are ignored,
 * and so is whatever follows a number. */
#pragma once

#include "lang/luna/machine/code.h"

/* Returns a vector with a value for each parameter. If one is missing or wrong, *error says so. */
struct operand *read_main_arguments(const struct luna_sub *main_sub, int word_count, char **words,
                                    char **error);

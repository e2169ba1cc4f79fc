/* Reads the value of the option in a row. Each says what is wrong and returns false for a bad one, and leaves
 * the result alone if the option has no value. */
#pragma once

#include "cli/command.h"

bool parse_seconds(const struct arguments *arguments, size_t row, uint64_t *milliseconds);

/* From 1 to `most`. */
bool parse_count(const struct arguments *arguments, size_t row, int most, int *count);

/* The file of a command's -o, or standard output where `path` is NULL. */
#pragma once

#include <stdio.h>

/* NULL if it cannot be opened, which output_close() then reports. */
FILE *output_open(const char *path);

/* Returns the exit status, and says what went wrong. */
int output_close(FILE *out, const char *path);

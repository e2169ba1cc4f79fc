/* The file of a command's -o, or standard output where `path` is NULL. */
#pragma once

#include <stdio.h>

#include "analysis/diagnosis.h"

/* NULL if it cannot be opened, which output_close() then reports. */
FILE *output_open(const char *path);

/* Returns the exit status, and says what went wrong. */
int output_close(FILE *out, const char *path);

/* The values of a command's options. */
struct report_options {
    const char *format;
    const char *path;
    const char *source_root;
    const char *color;
};

/* Writes the report, and returns what output_close() does. */
int output_report(const struct diagnosis *diagnosis, struct report_options options);

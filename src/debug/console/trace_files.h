/* The files and terminals to which traces go. The client writes only to those that its own user has named, as
 * in `trace step[1] to FILE`, whatever a root may ask. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct trace_file {
    char *name;
    int descriptor;
};

struct trace_files {
    struct trace_file *files; /* a vector */
};

/* Opens and empties the file that the root has read from a command line, unless it is open. */
int trace_files_open(struct trace_files *files, const char *name, const char *line, struct error *err);

/* Returns false if the event is for no such file, or cannot be written. */
bool trace_files_write(const struct trace_files *files, const json_t *event);

void trace_files_free(struct trace_files *files);

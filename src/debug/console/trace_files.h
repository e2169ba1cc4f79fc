/* The files and terminals to which traces go. The client writes only to those that its own user has named, as
 * in `trace step[1] to FILE`, whatever a root may ask. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct trace_file {
    char *name;
    int descriptor;
    bool is_new;    /* opening it made it */
    bool is_in_use; /* a trace to it was accepted, and it was emptied then */
};

struct trace_files {
    struct trace_file *files; /* a vector */
};

/* Before a command is sent: opens the file that it names, if it names one. */
int trace_files_prepare(struct trace_files *files, const char *line, struct error *err);
/* After its response. A refused command leaves the file as it was. */
void trace_files_settle(struct trace_files *files, bool is_accepted);

/* Returns false if the event is for no such file, or cannot be written. */
bool trace_files_write(struct trace_files *files, const json_t *event);

void trace_files_free(struct trace_files *files);

/* What another process prints, as "output" events. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct output_pipe {
    const char *stream; /* "stdout" or "stderr"; NULL while it is not open */
    int descriptor;
    char unfinished[4]; /* the start of a character */
    size_t unfinished_size;
};

/* Returns the end to write to, which the caller closes; or -1. */
int output_pipe_open(struct output_pipe *pipe, const char *stream, struct error *err);
void output_pipe_close(struct output_pipe *pipe);

/* All that is in the pipe now, or NULL. */
json_t *output_pipe_take(struct output_pipe *pipe);

json_t *output_event(const char *stream, const char *bytes, size_t size);

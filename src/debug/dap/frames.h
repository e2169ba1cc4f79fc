/* The base protocol of DAP: each message is a header with its Content-Length, an empty line, and JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

enum {
    MOST_DAP_HEADER_BYTES = 4096,
    MOST_DAP_MESSAGE_BYTES = 16 * 1024 * 1024
};

struct frame_reader {
    char *bytes; /* a vector of what has come and is not taken yet */
};

enum frame_result {
    FRAME_TAKEN,
    FRAME_INCOMPLETE,
    FRAME_SKIPPED, /* its content is no JSON object; the next one can be read */
    FRAME_LOST     /* nothing more can be read, as the header is wrong */
};

void frames_add(struct frame_reader *reader, const char *bytes, size_t size);
void frames_free(struct frame_reader *reader);

/* The caller releases the message. */
enum frame_result frames_take(struct frame_reader *reader, json_t **message, struct error *err);

void frame_write(FILE *out, const json_t *message);

/* Cuts what comes from a descriptor into lines. A byte-order mark at the start and the CR of a CRLF are left
 * out. Start with {.descriptor = ..., .most_bytes = ...}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct line_reader {
    int descriptor;
    size_t most_bytes;
    unsigned number; /* of the line last taken, from 1 */
    bool is_at_end;  /* though lines may be left to take */
    int problem;     /* the errno that ended it, or 0 */

    char *bytes; /* a vector */
    size_t taken;
    size_t searched;
    bool is_skipping;
};

struct text_line {
    const char *text; /* terminated, and valid until the reader is used again */
    size_t size;      /* more than `most_bytes` for a line that is too long, of which the rest is skipped */
};

/* Reads once, so it waits unless the descriptor is readable. */
void line_reader_fill(struct line_reader *reader);

/* Returns false if no whole line is left. */
bool line_reader_take(struct line_reader *reader, struct text_line *line);

/* It does not close the descriptor. */
void line_reader_free(struct line_reader *reader);

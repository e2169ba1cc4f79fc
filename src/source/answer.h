/* One question to the source map, with the frames that answer it. It owns its strings, which are all
 * printable. */
#pragma once

#include "source/source_map.h"

struct answer {
    char *module;
    char *build_id;
    uint64_t offset;
    char *callee;                /* may be NULL */
    struct source_frame *frames; /* a vector */
    bool is_ambiguous;           /* several handlers may end in the callee */
    bool lacks_binary;           /* not worth saving: the binary may be there next time */
};

/* Starts with no frames. */
struct answer *answer_create(const struct code_address *address, const char *callee);
void answer_destroy(struct answer *answer);

/* Adds a frame with printable copies of the strings, of which any may be NULL. */
void answer_add_frame(struct answer *answer, const struct source_frame *frame);

/* A string that is the same for the same question. The caller frees it. */
char *answer_key(const struct answer *answer);

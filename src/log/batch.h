/* A batch is what one block holds: chunks of one lane from any streams, each behind five varints. */
#pragma once

#include "log/format.h"
#include "log/varint.h"

/* A chunk of the event lane ends where a record ends. */
struct chunk {
    uint32_t stream;
    uint32_t process;
    enum lane lane;
    uint64_t position; /* of its first byte in the lane, which reveals a hole or a repeat */
    uint64_t size;
    const uint8_t *bytes;
};

struct batch {
    uint8_t *bytes; /* a vector */
};

/* Returns the place for the chunk's bytes, which is valid until the batch grows. */
uint8_t *batch_add(struct batch *batch, const struct chunk *chunk);

/* Reads the next chunk. Returns false if it is malformed. */
bool batch_next(struct cursor *in, struct chunk *chunk);

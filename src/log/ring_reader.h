/* The agent's end of a ring. The program can scribble on the ring, so nothing in it is trusted. */
#pragma once

#include <stdbool.h>

#include "log/batch.h"
#include "log/ring.h"

struct ring_reader {
    struct ring_header *header;
    uint32_t stream;
    uint32_t process;
    uint32_t lane_size;
    uint64_t copied[LANE_COUNT];
    bool corrupt;
};

/* Returns false while the ring's writer has not finished setting it up. */
bool ring_reader_open(struct ring_reader *reader, const char *folder, uint32_t stream);
void ring_reader_close(struct ring_reader *reader);

/* Adds a lane's new bytes to the batch, and returns whether there were any. They keep their place in the
 * ring. */
bool ring_reader_copy(struct ring_reader *reader, enum lane lane, struct batch *batch);

/* The program and its arguments on one line, which may be cut short. The caller frees it. */
char *ring_reader_command(const struct ring_reader *reader);

/* Whether copied bytes take so much of the ring that the writer will soon need their place. */
bool ring_reader_is_crowded(const struct ring_reader *reader);

/* Gives the place of all copied bytes back to the writer. Call it once they are safe on disk. */
void ring_reader_release(struct ring_reader *reader);

/* The life of a data fragment at its home, which alone counts its reads and sees a second write.
 *
 * Reads wait there until the value is written. The last counted read frees it. After a delete it still serves
 * the reads that were asked for earlier in logical time, until the graveyard is full. A read that comes too
 * late waits for ever, which the end of the run explains. Any thread may call these. */
#pragma once

#include "flow/net/letter.h"
#include "flow/runtime.h"

/* Returns true if it has filled the input at once; then the caller must count that arrival. */
bool store_read(struct worker *worker, struct input *input, const struct key *key, uint32_t time);
void store_read_for(struct worker *worker, uint32_t rank, const struct letter *request);

/* Takes over the letter's value. */
void store_write(struct worker *worker, uint32_t writer_rank, const struct letter *write);

bool store_was_written(struct worker *worker, const struct key *key);

void store_delete(struct worker *worker, const struct key *key, const struct stamp *stamp);

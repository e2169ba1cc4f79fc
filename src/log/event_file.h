/* The event file: a signature and a format number, then compressed, checksummed, self-delimiting blocks.
 * It only grows, so whatever precedes a cut or a damaged byte can be read. */
#pragma once

#include "base/error.h"
#include "log/batch.h"

/* A writer splits its batches well below this, and a reader refuses a block that claims more. */
enum {
    MAX_BLOCK_SIZE = 64 * 1024 * 1024
};

struct event_writer;

/* Never replaces a file. */
struct event_writer *event_writer_create(const char *path, struct error *err);

/* Continues a file behind its last whole block. */
struct event_writer *event_writer_resume(const char *path, struct error *err);
/* In a hurry, times are stored at up to twice the size and a fraction of the cost. */
void event_writer_hurry(struct event_writer *writer, bool hurries);
int event_writer_append(struct event_writer *writer, enum lane lane, const struct batch *batch,
                        struct error *err);
void event_writer_destroy(struct event_writer *writer);

enum read_result {
    READ_BLOCK,
    READ_END,
    READ_CUT_OFF,
    READ_DAMAGED,
    READ_FOREIGN, /* or damaged in its first bytes */
};

struct event_reader;

/* Fails for a file that is unreadable or newer. */
struct event_reader *event_reader_open(const char *path, struct error *err);
void event_reader_destroy(struct event_reader *reader);

/* Gives the next batch of `lane`, which is valid until the next call. Other lanes are checked but not
 * unpacked. */
enum read_result event_reader_next(struct event_reader *reader, enum lane lane, struct cursor *batch);

/* Where the last whole block ends. */
uint64_t event_reader_position(const struct event_reader *reader);

/* The event file: a signature and a format number, then compressed, checksummed, self-delimiting blocks.
 * It only grows, so whatever precedes a cut or a damaged byte can be read. */
#pragma once

#include "base/error.h"
#include "log/batch.h"

/* A writer splits its batches well below this, and a reader refuses a block that claims more. */
enum {
    MAX_BLOCK_SIZE = 64 * 1024 * 1024
};

/* What a file may start with, in blocks of these numbers in place of a lane's. See segments.h. */
enum preface {
    PREFACE_CHECKPOINT = 16,
    PREFACE_SUMMARY = 17
};

enum admission {
    BLOCK_ADMITTED,
    BLOCK_LEFT_OUT,
    BLOCK_FAILED
};

/* Whoever keeps a run within its size. */
struct event_keeper {
    /* Before a block of so many bytes on disk is written. */
    enum admission (*admit)(void *context, enum lane lane, uint64_t size, struct error *err);
    /* After a batch of events of so many bytes was. It may move the writer on. */
    void (*stored)(void *context, uint64_t batch_size);
    void *context;
};

struct event_writer;

/* Never replaces a file. */
struct event_writer *event_writer_create(const char *path, struct error *err);

/* Continues a log behind the last whole block of its newest segment. */
struct event_writer *event_writer_resume(const char *log_path, struct error *err);
void event_writer_set_keeper(struct event_writer *writer, struct event_keeper keeper);

/* Goes on at the end of another file. After a failure it is where it was. */
int event_writer_move_on(struct event_writer *writer, const char *path, struct error *err);

/* In a hurry, times are stored at up to twice the size and a fraction of the cost. */
void event_writer_hurry(struct event_writer *writer, bool hurries);
int event_writer_append(struct event_writer *writer, enum lane lane, const struct batch *batch,
                        struct error *err);
void event_writer_destroy(struct event_writer *writer);

/* A new vector: the bytes of a file that has a preface, which is a vector too, and no events yet. */
uint8_t *event_file_image(enum preface kind, const uint8_t *preface);

/* The file appears whole or not at all, and replaces any other. */
int event_file_save(const char *path, const uint8_t *image, struct error *err);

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

/* Before any batch is read. Returns a new vector, or NULL if the file has no such preface, whole. */
uint8_t *event_reader_preface(struct event_reader *reader, enum preface kind);

/* Gives the next batch of `lane`, which is valid until the next call. Other lanes are checked but not
 * unpacked. After READ_END it may be asked again, as the file may have grown. */
enum read_result event_reader_next(struct event_reader *reader, enum lane lane, struct cursor *batch);

/* Where the last whole block ends. */
uint64_t event_reader_position(const struct event_reader *reader);

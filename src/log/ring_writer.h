/* The probe's end of a ring. It uses libc alone, and writing is safe in a signal handler.
 *
 * Writing never fails: once the writer has given up, its bytes go to a scratch area and are not committed. */
#pragma once

#include <stdbool.h>

#include "log/note.h"
#include "log/ring.h"

/* The most that one record may take, and so the least size of a lane is a few times this. */
enum {
    RING_MAX_RECORD = 16 * 1024,
    RING_MIN_LANE_SIZE = 4 * RING_MAX_RECORD
};

/* The ring's `head` is the only cursor, so that a record costs one store beyond its bytes. */
struct lane_writer {
    _Atomic uint64_t *head;
    uint64_t limit;   /* the position up to which space is known to be free */
    uintptr_t origin; /* where position 0 would be if the lane did not wrap */
    uint8_t *bytes;   /* mapped twice in a row, so that no record wraps */
};

struct ring_writer {
    struct lane_writer lanes[LANE_COUNT];
    struct ring_header *header;
    struct ring_hub *hub;
    uint32_t stream;
    uint32_t lane_size;
    _Atomic uint64_t unseen_heads[LANE_COUNT]; /* take the commits after the writer has given up */
};

/* These return NULL or -1 with errno set. `process` is 0 for a process's first ring. */
struct ring_hub *ring_hub_join(const char *folder);
int ring_writer_open(struct ring_writer *writer, struct ring_hub *hub, const char *folder, uint32_t process,
                     uint32_t lane_size);

/* For a forked child, which must not keep its parent's life pipe open. */
void ring_close_life_pipe(void);

/* Leaves the agent a sentence on why this process, or a part of it, is not recorded. */
void ring_report_trouble(const char *folder, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* On a far node, waits for a bounded time until the root has all that has been written. */
void ring_await_delivery(struct ring_hub *hub);

/* Ends the stream for good, and tells the agent so. */
void ring_writer_give_up(struct ring_writer *writer);

/* Waits, for a bounded time, until RING_MAX_RECORD bytes are free. */
void ring_writer_find_room(struct ring_writer *writer, enum lane lane) __attribute__((cold, noinline));

static inline uint64_t ring_position(const struct ring_writer *writer, enum lane lane)
{
    return atomic_load_explicit(writer->lanes[lane].head, memory_order_relaxed);
}

static inline uint8_t *ring_reserve(struct ring_writer *writer, enum lane lane, size_t size)
{
    uint64_t position = ring_position(writer, lane);
    if (__builtin_expect(position + size > writer->lanes[lane].limit, 0)) {
        ring_writer_find_room(writer, lane);
        position = ring_position(writer, lane);
    }
    return (uint8_t *)(writer->lanes[lane].origin + position);
}

static inline void ring_commit(struct ring_writer *writer, enum lane lane, const uint8_t *end)
{
    const struct lane_writer *out = &writer->lanes[lane];
    atomic_store_explicit(out->head, (uintptr_t)end - out->origin, memory_order_release);
}

static inline void ring_write_varint(struct ring_writer *writer, enum lane lane, uint64_t value)
{
    ring_commit(writer, lane, varint_put(ring_reserve(writer, lane, VARINT_MAX_BYTES), value));
}

static inline void ring_write_note(struct ring_writer *writer, unsigned type, const uint64_t *values,
                                   size_t count, const char *text)
{
    uint8_t *out = ring_reserve(writer, LANE_EVENTS, note_size_bound(count, text));
    ring_commit(writer, LANE_EVENTS, note_encode(out, type, values, count, text));
}

/* Gathers chunks into batches, shows the event lane to a listener as it grows, and stores the batches as
 * blocks. If the disk fails, storing stops and listening goes on. */
#pragma once

#include "base/code_address.h"
#include "log/event_file.h"
#include "log/note.h"

struct journal_listener {
    void (*take)(void *context, struct cursor batch); /* NULL for none */
    void *context;
};

/* Takes the batches where there is no writer: on a far node. */
struct journal_courier {
    void (*carry)(void *context, const struct batch batches[LANE_COUNT]); /* NULL for none */
    void *context;
};

struct journal {
    struct event_writer *writer; /* NULL once the disk has failed */
    struct journal_listener listener;
    struct journal_courier courier;
    struct batch batches[LANE_COUNT];
    size_t shown; /* bytes of the event batch that the listener has seen */
    uint64_t stored_ms;
    uint64_t own_position; /* of the agent's stream */
};

/* Takes the writer. */
struct journal *journal_create(struct event_writer *writer, struct journal_listener listener);
void journal_destroy(struct journal *journal);

/* Writes in the agent's stream. */
void journal_note(struct journal *journal, enum note_type type, const uint64_t *values, size_t count,
                  const char *text);

/* Defines a stack as a site of the agent's stream, and returns its id, which the next stack will take again.
 */
uint64_t journal_stack(struct journal *journal, const struct code_address *frames, size_t count);

void journal_show(struct journal *journal);
bool journal_is_full(const struct journal *journal);
void journal_store(struct journal *journal);

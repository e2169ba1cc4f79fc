#include "agent/journal.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"

/* Small enough to stay in the processor's cache between copying, replaying and compressing. */
enum {
    FULL_BATCH_SIZE = 256 * 1024,
    /* Batches that fill faster come from ranks that only communicate, and whose cores the agent shares. */
    HURRY_WITHIN_MS = 50,
    HEX = 16,
    ONLY_SITE = 0
};

struct journal *journal_create(struct event_writer *writer, struct journal_listener listener)
{
    struct journal *journal = NEW(struct journal);
    journal->writer = writer;
    journal->listener = listener;
    return journal;
}

void journal_destroy(struct journal *journal)
{
    if (!journal)
        return;
    event_writer_destroy(journal->writer);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        arrfree(journal->batches[lane].bytes);
    free(journal);
}

void journal_note(struct journal *journal, enum note_type type, const uint64_t *values, size_t count,
                  const char *text)
{
    uint8_t *bytes = allocate(note_size_bound(count, text), 1);
    struct chunk chunk = {.stream = AGENT_STREAM, .lane = LANE_EVENTS, .position = journal->own_position};
    chunk.size = (uint64_t)(note_encode(bytes, type, values, count, text) - bytes);
    memcpy(batch_add(&journal->batches[LANE_EVENTS], &chunk), bytes, chunk.size);
    journal->own_position += chunk.size;
    free(bytes);
}

static void define_module(struct journal *journal, uint64_t id, const struct code_address *address)
{
    uint64_t values[1 + MAX_BUILD_ID_BYTES] = {id};
    size_t count = 1;
    for (const char *digits = address->build_id; digits[0] && digits[1] && count < COUNT_OF(values);
         digits += 2)
        values[count++] = strtoul((char[]){digits[0], digits[1], '\0'}, NULL, HEX);
    journal_note(journal, NOTE_MODULE, values, count, address->module);
}

uint64_t journal_stack(struct journal *journal, const struct code_address *frames, size_t count)
{
    uint64_t values[SITE_FIRST_PAIR + 2 * MAX_STACK_FRAMES] = {ONLY_SITE};
    uint64_t module = UNKNOWN_MODULE;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(frames[i].module, frames[i - 1].module) != 0)
            define_module(journal, ++module, &frames[i]);
        values[SITE_FIRST_PAIR + 2 * i] = module;
        values[SITE_FIRST_PAIR + 2 * i + 1] = frames[i].offset;
    }
    journal_note(journal, NOTE_SITE, values, SITE_FIRST_PAIR + 2 * count, NULL);
    return ONLY_SITE;
}

void journal_show(struct journal *journal)
{
    const uint8_t *bytes = journal->batches[LANE_EVENTS].bytes;
    size_t size = arrlenu(bytes);
    if (journal->listener.take && size > journal->shown)
        journal->listener.take(journal->listener.context,
                               (struct cursor){bytes + journal->shown, bytes + size});
    journal->shown = size;
}

bool journal_is_full(const struct journal *journal)
{
    return arrlenu(journal->batches[LANE_EVENTS].bytes) + arrlenu(journal->batches[LANE_TIMES].bytes) >
           FULL_BATCH_SIZE;
}

static void stop_storing(struct journal *journal, const struct error *err)
{
    event_writer_destroy(journal->writer);
    journal->writer = NULL;
    tell_user("%s; the job goes on and is still checked, but its events are no longer stored", err->text);
    char *gap = text_format("%s; later events were checked but not stored", err->text);
    journal_note(journal, NOTE_TROUBLE, NULL, 0, gap);
    free(gap);
}

void journal_store(struct journal *journal)
{
    uint64_t now_ms = clock_milliseconds();
    if (journal->writer)
        event_writer_hurry(journal->writer, now_ms - journal->stored_ms < HURRY_WITHIN_MS);
    journal->stored_ms = now_ms;
    if (arrlen(journal->batches[LANE_TIMES].bytes))
        journal_note(journal, NOTE_CLOCK, VALUES(clock_nanoseconds(), clock_ticks()), NULL);
    /* A checkpoint of the listener may follow the events. */
    journal_show(journal);
    if (journal->courier.carry)
        journal->courier.carry(journal->courier.context, journal->batches);
    /* Times first, so that a file that is cut between the two has a time for each of its events. */
    const enum lane order[] = {LANE_TIMES, LANE_EVENTS};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct error err;
        const struct batch *batch = &journal->batches[order[i]];
        if (journal->writer && arrlen(batch->bytes) &&
            event_writer_append(journal->writer, order[i], batch, &err) < 0)
            stop_storing(journal, &err);
    }
    journal_show(journal);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        ARRAY_CLEAR(journal->batches[lane].bytes);
    journal->shown = 0;
}

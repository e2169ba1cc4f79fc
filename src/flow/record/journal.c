#include "flow/record/journal.h"

#include <stdio.h>

#include "base/clock.h"
#include "flow/graph/bytes.h"

enum {
    MOST_REFERENCES = 512, /* to writers, so that an entry fits in a record */
    REFERENCE_BOUND = 2 * VARINT_MAX_BYTES,
    ENTRY_BOUND = 3 * VARINT_MAX_BYTES + TRAIL_CAPACITY + REFERENCE_BOUND,
    /* Each definition of a place replaces the one before. */
    ONLY_SCRIPT = 1,
    ONLY_SITE = 0
};

bool journal_open(struct worker *worker)
{
    const struct runtime *runtime = worker->runtime;
    if (worker->ring || !runtime->probe)
        return worker->ring != NULL;
    worker->ring = runtime->probe->open_thread();
    if (!worker->ring)
        return false;
    ring_write_note(worker->ring, TASK_NOTE_WORKER,
                    VALUES(runtime->rank, runtime->ranks, worker->index, runtime->worker_count), NULL);
    return true;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void write_site(struct ring_writer *ring, const struct parlens_flow_source *source)
{
    if (!source->file || source->line <= 0) {
        ring_write_note(ring, NOTE_SITE, VALUES(ONLY_SITE, 0, 0), NULL);
        return;
    }
    char text[NOTE_MAX_TEXT];
    snprintf(text, sizeof text, "%s\n%s", or_empty(source->function), source->file);
    ring_write_note(ring, NOTE_SCRIPT, VALUES(ONLY_SCRIPT), text);
    ring_write_note(ring, NOTE_SITE, VALUES(ONLY_SITE, 0, 0, ONLY_SCRIPT, (uint64_t)source->line), NULL);
}

void journal_describe_program(struct worker *worker)
{
    const struct parlens_flow_program *program = worker->runtime->program;
    for (size_t i = 0; worker->ring && i < program->kind_count; i++) {
        const struct parlens_flow_kind *kind = &program->kinds[i];
        char text[NOTE_MAX_TEXT];
        snprintf(text, sizeof text, "%s\n%s", or_empty(kind->name), or_empty(kind->counter_name));
        write_site(worker->ring, &kind->source);
        ring_write_note(worker->ring, TASK_NOTE_KIND, VALUES(i, ONLY_SITE, kind->role, kind->foresee != NULL),
                        text);
    }
    for (size_t i = 0; worker->ring && i < program->declaration_count; i++) {
        const struct parlens_flow_declaration *declaration = &program->declarations[i];
        write_site(worker->ring, &declaration->source);
        ring_write_note(worker->ring, TASK_NOTE_DECLARATION,
                        VALUES(i, ONLY_SITE, declaration->hidden_indices), or_empty(declaration->name));
    }
}

static void write_time(struct worker *worker)
{
    /* Another core's counter may lag a little. */
    uint64_t delta = worker->tick > worker->recorded_tick ? worker->tick - worker->recorded_tick : 0;
    worker->recorded_tick += delta;
    ring_write_varint(worker->ring, LANE_TIMES, delta);
}

static uint8_t *put_reference(uint8_t *out, uint64_t own, uint64_t other)
{
    if (!run_serial(other))
        return varint_put(varint_put(out, REFERENCE_NONE), 0);
    uint64_t stream = other >> SERIAL_BITS;
    out = varint_put(out, stream == own >> SERIAL_BITS ? REFERENCE_OWN : REFERENCE_FIRST_OTHER + stream);
    return varint_put(out, varint_from_signed((int64_t)run_serial(own) - (int64_t)run_serial(other)));
}

/* One byte was left for the size of what follows it, which is nearly always enough. */
static uint8_t *put_size_before(uint8_t *body, uint8_t *end)
{
    size_t size = (size_t)(end - body);
    if (size >= VARINT_MORE) {
        memmove(body + 1, body, size);
        end++;
    }
    varint_put(body - 1, size);
    return end;
}

static void write_entry(struct worker *worker, const struct fragment *fragment, const struct trail *trail)
{
    size_t references = fragment->input_count < MOST_REFERENCES ? fragment->input_count : MOST_REFERENCES;
    uint8_t *out = ring_reserve(worker->ring, LANE_EVENTS, ENTRY_BOUND + references * REFERENCE_BOUND);
    uint8_t *body = varint_put(out, RECORD_FIRST_ENTRY + (uint64_t)fragment->kind) + 1;
    out = copy_few(varint_put(body, trail->size), trail->bytes, trail->size);
    out = put_reference(out, worker->latest_run, fragment->lineage.parent);
    for (size_t i = 0; i < references; i++)
        out = put_reference(out, worker->latest_run, fragment_arrival(fragment, i)->arrival.writer);
    ring_commit(worker->ring, LANE_EVENTS, put_size_before(body, out));
}

void journal_enter(struct worker *worker, const struct fragment *fragment, const struct trail *trail)
{
    worker->latest_run++;
    worker->tick = clock_ticks();
    if (!worker->ring)
        return;
    write_time(worker);
    write_entry(worker, fragment, trail);
}

void journal_return(struct worker *worker)
{
    worker->tick = clock_ticks();
    if (!worker->ring)
        return;
    write_time(worker);
    ring_write_varint(worker->ring, LANE_EVENTS, RECORD_RETURN);
}

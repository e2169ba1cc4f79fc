#include "flow/data/use.h"

#include "flow/data/shards.h"
#include "flow/evidence/evidence.h"
#include "flow/record/notes.h"

static void gather_tallies(struct worker *worker)
{
    const struct runtime *runtime = worker->runtime;
    for (uint32_t kind = 0; kind < runtime->program->kind_count; kind++) {
        for (const struct worker *other = worker + 1; other <= worker + runtime->worker_count; other++) {
            const struct output_use *parts = other->kinds[kind].outputs;
            for (uint32_t output = 0; output < arrlenu(parts); output++) {
                struct output_use *sum = use_of(worker, kind, output);
                sum->unread += parts[output].unread;
                sum->is_written |= parts[output].is_written;
                sum->is_read |= parts[output].is_read;
            }
        }
    }
}

static bool has_unused_output(const struct worker *worker)
{
    for (size_t kind = 0; kind < worker->runtime->program->kind_count; kind++) {
        FOR_EACH (use, worker->kinds[kind].outputs) {
            if (use->is_written && !use->is_read)
                return true;
        }
    }
    return false;
}

static void consider_example(void *worker, void *object)
{
    const struct datum *datum = object;
    if (datum->state != DATUM_STORED || datum->is_used)
        return;
    struct output_use *use = use_of(worker, datum->stamp.kind, datum->stamp.output);
    if (!use->example || keys_compare(datum_key(datum), use->example) < 0)
        use->example = datum_key(datum);
}

void evidence_of_use(struct worker *worker)
{
    gather_tallies(worker);
    /* The search reads the whole store, which a sound program should not pay for. */
    if (has_unused_output(worker))
        store_visit(worker->runtime->store, consider_example, worker);
    for (size_t kind = 0; kind < worker->runtime->program->kind_count; kind++) {
        const struct output_use *uses = worker->kinds[kind].outputs;
        for (size_t output = 0; output < arrlenu(uses); output++) {
            const struct output_use *use = &uses[output];
            if (use->is_written || use->is_read)
                note_with_key(worker, TASK_NOTE_USE,
                              VALUES(kind, output, use->is_read, (uint64_t)use->unread), use->example, NULL);
        }
    }
}

#include "base/containers.h"
#include "flow/data/shards.h"
#include "flow/data/tombstones.h"
#include "flow/evidence/evidence.h"
#include "flow/record/notes.h"
#include "flow/work/execute.h"

static void describe_waiting(struct worker *worker, struct fragment *fragment)
{
    struct parlens_flow_context context;
    execute_prepare(&context, worker, fragment);
    note_trail(worker, FRAGMENT_WAITING, context.trail.bytes, context.trail.size);
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (fragment->inputs[i].source == i)
            note_with_key(worker, TASK_NOTE_INPUT, VALUES(fragment->inputs[i].has_arrived),
                          fragment_input_key(fragment, i), NULL);
    }
    const struct key *key = fragment_first_output(fragment);
    for (size_t i = 0; i < fragment->output_count; i++, key = key_after(key))
        note_with_key(worker, TASK_NOTE_OUTPUT, NULL, 0, key, NULL);
    context.is_foreseeing = true;
    if (context.kind->foresee)
        context.kind->foresee(&context);
}

/* What became of a key, in the terms of its note. */
struct fate {
    uint64_t type;
    uint64_t writer;
    uint64_t deleter;
    uint64_t reads;
};

/* Keys with one fate, whose last index goes up by a stride. */
struct series {
    struct worker *worker;
    struct fate fate;
    uint64_t count;
    int64_t stride;
    union key_space first;
};

static void end_series(struct series *series)
{
    const struct fate *fate = &series->fate;
    uint64_t stride = (uint64_t)series->stride;
    if (series->count > 0 && fate->type == TASK_NOTE_STORED)
        note_with_key(series->worker, TASK_NOTE_STORED, VALUES(series->count, stride, fate->writer),
                      &series->first.key, NULL);
    else if (series->count > 0)
        note_with_key(series->worker, TASK_NOTE_FREED,
                      VALUES(series->count, stride, fate->writer, fate->deleter, fate->reads),
                      &series->first.key, NULL);
    series->count = 0;
}

static void add_to_series(struct series *series, const struct key *key, struct fate fate)
{
    if (fate.writer == (uint64_t)runtime_supplier_kind(series->worker->runtime) + 1)
        fate.writer = 0;
    if (series->count > 0 && keys_share_row(key, &series->first.key) &&
        memcmp(&fate, &series->fate, sizeof fate) == 0) {
        int64_t distance = (int64_t)key_last_index(key) - key_last_index(&series->first.key);
        if (series->count == 1 && distance > 0)
            series->stride = distance;
        if (distance == series->stride * (int64_t)series->count) {
            series->count++;
            return;
        }
    }
    end_series(series);
    series->fate = fate;
    series->count = 1;
    series->stride = 1;
    memcpy(&series->first, key, key_size(key));
}

static struct fate fate_of_freed(struct epitaph epitaph)
{
    return (struct fate){TASK_NOTE_FREED, epitaph.writer == NO_KIND ? 0 : (uint64_t)epitaph.writer + 1,
                         epitaph.deleter == NO_KIND ? 0 : (uint64_t)epitaph.deleter + 1,
                         (uint64_t)((int64_t)epitaph.reads + 1)};
}

static struct fate fate_of(const struct datum *datum)
{
    if (datum->state == DATUM_STORED)
        return (struct fate){.type = TASK_NOTE_STORED, .writer = (uint64_t)datum->stamp.kind + 1};
    if (datum->state == DATUM_DOOMED)
        return fate_of_freed((struct epitaph){NO_KIND, datum->deleter, PARLENS_FLOW_UNLIMITED});
    return fate_of_freed((struct epitaph){datum->stamp.kind, datum->deleter, datum->stamp.reads});
}

static void add_tombstone(void *series, const struct key *key, struct epitaph epitaph)
{
    add_to_series(series, key, fate_of_freed(epitaph));
}

static void list_datum(void *context, void *object)
{
    const struct datum ***data = context;
    const struct datum *datum = object;
    if (datum->state != DATUM_AWAITED)
        arrput(*data, datum);
}

static int compare_data(const void *first, const void *second)
{
    return keys_compare(datum_key(*(const struct datum *const *)first),
                        datum_key(*(const struct datum *const *)second));
}

static void describe_data(struct worker *worker)
{
    const struct datum **data = NULL;
    store_visit(worker->runtime->store, list_datum, &data);
    if (data)
        qsort(data, arrlenu(data), sizeof(struct datum *), compare_data);
    struct series series = {.worker = worker};
    FOR_EACH (datum, data)
        add_to_series(&series, datum_key(*datum), fate_of(*datum));
    arrfree(data);
    tombstones_visit(worker->runtime->tombstones, NULL, add_tombstone, &series);
    end_series(&series);
}

void evidence_of_hang(struct worker *worker, struct fragments waiting)
{
    for (struct fragment *fragment = waiting.first; fragment; fragment = fragment->next)
        describe_waiting(worker, fragment);
    describe_data(worker);
}

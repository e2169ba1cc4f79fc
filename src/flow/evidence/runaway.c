#include <stdlib.h>

#include "base/memory.h"
#include "flow/data/shards.h"
#include "flow/evidence/evidence.h"
#include "flow/graph/value.h"
#include "flow/record/notes.h"
#include "flow/work/unfolding.h"

struct holdings {
    uint64_t fragments;
    uint64_t values;
    uint64_t bytes;
};

static void count_value(void *context, void *object)
{
    const struct datum *datum = object;
    if (!datum_is_written(datum))
        return;
    struct holdings *holdings = (struct holdings *)context + datum->stamp.kind;
    holdings->values++;
    holdings->bytes += datum_size(datum) + datum_value_size(datum);
}

void evidence_of_runaway(struct worker *worker, struct fragments unfinished)
{
    const struct runtime *runtime = worker->runtime;
    struct holdings *kinds = allocate(runtime_supplier_kind(runtime) + 1, sizeof *kinds);
    for (const struct fragment *fragment = unfinished.first; fragment; fragment = fragment->next) {
        kinds[fragment->kind].fragments++;
        kinds[fragment->kind].bytes += fragment->size;
    }
    store_visit(runtime->store, count_value, kinds);
    for (size_t kind = 0; kind < runtime->program->kind_count; kind++) {
        const struct trail *latest = unfolding_latest(runtime->unfolding, kind);
        if (latest->size > 0)
            note_trail(worker, FRAGMENT_UNFOLDING, latest->bytes, latest->size);
        if (kinds[kind].bytes > 0)
            note_plain(worker, TASK_NOTE_CENSUS,
                       VALUES(kind, kinds[kind].fragments, kinds[kind].values, kinds[kind].bytes));
    }
    free(kinds);
}

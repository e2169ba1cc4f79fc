/* Shows the debugger the data fragments that this rank knows of. */
#include "base/containers.h"
#include "flow/data/copies.h"
#include "flow/data/shards.h"
#include "flow/data/tombstones.h"
#include "flow/debug/recollection.h"
#include "flow/debug/services.h"
#include "flow/work/standstill.h"

struct tour {
    struct runtime *runtime;
    const bool *kinds;
    gate_datum_visitor *visit;
    void *context;
};

static void show_plain(const struct tour *tour, struct parlens_flow_key key, enum gate_presence presence,
                       struct parlens_flow_value value)
{
    struct datum_portrait portrait;
    tour->visit(tour->context, portray_datum(tour->runtime, key, presence, value, &portrait));
}

static void show_datum(void *context, void *object)
{
    const struct tour *tour = context;
    const struct datum *datum = object;
    if (!tour->kinds[datum_key(datum)->declaration])
        return;
    enum gate_presence presence = datum->state == DATUM_AWAITED ? GATE_AWAITED : GATE_GONE;
    struct parlens_flow_value value = {0};
    if (datum->state == DATUM_STORED) {
        presence = GATE_STORED;
        value = datum_value(datum);
    }
    struct datum_portrait portrait;
    struct gate_datum *shown =
        portray_datum(tour->runtime, key_unpack(datum_key(datum)), presence, value, &portrait);
    if (presence == GATE_STORED) {
        shown->reads_left = datum->reads_left;
        if (value.type == PARLENS_FLOW_UNSET)
            shown->value = (struct gate_value){.type = GATE_BLOCK, .size = datum_value_size(datum)};
    }
    struct pedigree pedigree;
    struct portrait writer;
    if (datum_is_written(datum) && pedigree_from_trail(datum_trail(datum), datum->trail_size, &pedigree))
        shown->writer = portray_past(tour->runtime, &pedigree, &writer);
    tour->visit(tour->context, shown);
}

static void show_copy(void *context, const struct key *key, struct parlens_flow_value value,
                      struct waiter *waiters)
{
    (void)waiters;
    const struct tour *tour = context;
    if (tour->kinds[key->declaration] && value.type != PARLENS_FLOW_UNSET)
        show_plain(tour, key_unpack(key), GATE_COPIED, value);
}

static void show_tombstone(void *tour, const struct key *key, struct epitaph epitaph)
{
    (void)epitaph;
    show_plain(tour, key_unpack(key), GATE_GONE, (struct parlens_flow_value){0});
}

/* Hidden indices are a part of the scope, and only a key has them. */
static void show_instances(const struct tour *tour, uint32_t declaration)
{
    const struct runtime *runtime = tour->runtime;
    if (!tour->kinds[declaration] || runtime->program->declarations[declaration].hidden_indices > 0)
        return;
    static const int32_t NO_INDICES[1];
    FOR_EACH_WORKER (worker, runtime) {
        const struct parlens_flow_name *instances = recollection_instances(worker->recollection, declaration);
        FOR_EACH (name, instances)
            show_plain(tour, (struct parlens_flow_key){*name, 0, NO_INDICES}, GATE_DECLARED,
                       (struct parlens_flow_value){0});
    }
}

void serve_data(struct gate *gate, const bool *kinds, gate_datum_visitor *visit, void *context)
{
    struct runtime *runtime = gate_runtime(gate);
    struct tour tour = {runtime, kinds, visit, context};
    standstill_begin(runtime);
    for (uint32_t declaration = 0; declaration < runtime->program->declaration_count; declaration++)
        show_instances(&tour, declaration);
    store_visit(runtime->store, show_datum, &tour);
    copies_visit(runtime->copies, show_copy, &tour);
    tombstones_visit(runtime->tombstones, kinds, show_tombstone, &tour);
    standstill_end(runtime);
}

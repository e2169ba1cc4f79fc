/* Shows the debugger each computation of this rank once, wherever it is kept. */
#include "flow/data/copies.h"
#include "flow/data/far_readers.h"
#include "flow/data/shards.h"
#include "flow/debug/recollection.h"
#include "flow/debug/services.h"
#include "flow/work/holds.h"
#include "flow/work/ready_queue.h"
#include "flow/work/standstill.h"
#include "flow/work/unfolding.h"

struct tour {
    struct runtime *runtime;
    const bool *kinds;
    gate_computation_visitor *visit;
    void *context;
};

static enum gate_verdict show(const struct tour *tour, struct fragment *fragment, enum gate_progress progress)
{
    if (!tour->kinds[fragment->kind] || fragment->is_dropped)
        return GATE_GO_ON;
    struct portrait portrait;
    return tour->visit(tour->context, portray_fragment(tour->runtime, fragment, progress, &portrait));
}

static void show_droppable(const struct tour *tour, struct fragment *fragment, enum gate_progress progress)
{
    if (show(tour, fragment, progress) == GATE_DROP && !tour->runtime->is_over)
        holds_drop_in_place(tour->runtime, fragment);
}

static void show_ready(void *tour, struct fragment *fragment)
{
    show_droppable(tour, fragment, GATE_READY);
}

static void show_waiting(void *tour, struct fragment *fragment)
{
    show_droppable(tour, fragment, GATE_WAITING);
}

static void show_held(void *tour, struct fragment *fragment)
{
    if (fragment->is_held)
        show(tour, fragment, fragment->has_failed ? GATE_BROKEN : GATE_HELD);
    else
        show_ready(tour, fragment);
}

static void change_marks(uint32_t *marks, uint32_t before, uint32_t after)
{
    *marks = (*marks & ~(before & ~after)) | (after & ~before);
}

/* Its further children must get the marks that it is given now. */
static void show_running(const struct tour *tour, struct parlens_flow_context *context)
{
    uint32_t before = context->fragment->lineage.marks;
    show(tour, context->fragment, GATE_RUNNING);
    uint32_t after = context->fragment->lineage.marks;
    change_marks(&context->lineage.marks, before, after);
    if (context->successor)
        change_marks(&context->successor->lineage.marks, before, after);
}

static void show_worker(struct tour *tour, struct worker *worker)
{
    if (worker->running)
        show_running(tour, worker->running);
    if (worker->next)
        show_ready(tour, worker->next);
    fragments_visit(worker->woken.first, show_ready, tour);
    fragments_visit(worker->spawned.first, show_ready, tour);
    ready_queue_visit(&worker->ready, show_ready, tour);
}

/* A fragment is shown for the first input that it lacks, unless it is among the far readers. */
static void show_reader(void *tour, struct input *input)
{
    struct fragment *fragment = input_fragment(input);
    size_t first_missing = 0;
    while (fragment_arrival(fragment, first_missing))
        first_missing++;
    if (first_missing == input->index && !fragment->awaits_other_rank)
        show_waiting(tour, fragment);
}

static void show_readers_of_datum(void *context, void *object)
{
    const struct tour *tour = context;
    const struct datum *datum = object;
    waiters_visit_inputs(datum->waiters, tour->runtime->rank, show_reader, context);
}

static void show_readers_of_copy(void *context, const struct key *key, struct parlens_flow_value value,
                                 struct waiter *waiters)
{
    (void)key;
    (void)value;
    const struct tour *tour = context;
    waiters_visit_inputs(waiters, tour->runtime->rank, show_reader, context);
}

/* A stored value still names its writer when no worker remembers that, as after an attach. */
static void show_forgotten_writer(void *context, void *object)
{
    const struct tour *tour = context;
    struct runtime *runtime = tour->runtime;
    const struct datum *datum = object;
    const struct stamp *stamp = &datum->stamp;
    if (!datum_is_written(datum) || stamp->output > 0 || stamp->kind == runtime_supplier_kind(runtime) ||
        !tour->kinds[stamp->kind] || runtime->debugging->traits[stamp->kind].guided.is_epilogue)
        return;
    uint64_t stream = stamp->run >> SERIAL_BITS;
    if (stream / TASK_WORKERS_PER_RANK != runtime->rank ||
        recollection_covers(runtime->workers[stream % TASK_WORKERS_PER_RANK].recollection, stamp->kind,
                            stamp->run))
        return;
    struct pedigree pedigree;
    struct portrait portrait;
    if (pedigree_from_trail(datum_trail(datum), datum->trail_size, &pedigree))
        tour->visit(tour->context, portray_past(runtime, &pedigree, &portrait));
}

static void show_done(struct tour *tour)
{
    const struct runtime *runtime = tour->runtime;
    for (uint32_t kind = 0; kind < runtime->program->kind_count; kind++) {
        for (unsigned i = 0; tour->kinds[kind] && i < runtime->worker_count; i++)
            recollection_visit(&runtime->workers[i], kind, tour->visit, tour->context);
    }
    store_visit(runtime->store, show_forgotten_writer, tour);
}

void serve_computations(struct gate *gate, const bool *kinds, bool wants_done,
                        gate_computation_visitor *visit, void *context)
{
    struct runtime *runtime = gate_runtime(gate);
    struct tour tour = {runtime, kinds, visit, context};
    standstill_begin(runtime);
    holds_visit(runtime->holds, show_held, &tour);
    FOR_EACH_WORKER (worker, runtime)
        show_worker(&tour, worker);
    unfolding_visit(runtime->unfolding, show_ready, &tour);
    fragments_visit(runtime->far_readers->first, show_waiting, &tour);
    fragments_visit(runtime->leftovers.first, show_waiting, &tour);
    store_visit(runtime->store, show_readers_of_datum, &tour);
    copies_visit(runtime->copies, show_readers_of_copy, &tour);
    if (wants_done)
        show_done(&tour);
    standstill_end(runtime);
}

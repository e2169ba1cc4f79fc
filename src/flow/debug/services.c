#include "flow/debug/services.h"

#include "flow/debug/portraits.h"
#include "flow/graph/value.h"
#include "flow/work/holds.h"
#include "flow/work/rest.h"
#include "flow/work/termination.h"
#include "flow/work/unfolding.h"

static void serve_macros(struct gate *gate, void (*visit)(void *context, const struct gate_macro *macro),
                         void *context)
{
    const struct flow_guide *guide = gate_runtime(gate)->guide;
    for (size_t i = 0; guide && i < guide->macro_count; i++)
        visit(context, &guide->macros[i]);
}

/* What the unfolding's windows keep back will not run by itself, but a step may take it. */
static uint64_t count_ready(const struct runtime *runtime, bool with_held_back)
{
    if (runtime->is_over || runtime_is_stopping(runtime))
        return 0;
    uint64_t count = 0;
    if (with_held_back || unfolding_wants_worker(runtime->unfolding))
        count = unfolding_count_all(runtime->unfolding);
    FOR_EACH_WORKER (worker, runtime)
        count += worker->ready.count;
    return count;
}

/* Under the post's lock, a step cannot pass from being due to running. */
static struct gate_activity serve_activity(struct gate *gate)
{
    struct runtime *runtime = gate_runtime(gate);
    struct gate_activity activity = {.value_bytes = values_total_bytes()};
    lock_take(&runtime->post_lock);
    FOR_EACH_WORKER (worker, runtime)
        activity.running += worker->whereabouts != WORKER_IDLE;
    activity.running += runtime->is_over ? 0 : runtime->steps_due;
    activity.ready = count_ready(runtime, false);
    termination_describe_messages(runtime, &activity);
    lock_release(&runtime->post_lock);
    int64_t graph_bytes = runtime_graph_bytes(runtime);
    activity.graph_bytes = graph_bytes > 0 ? (uint64_t)graph_bytes : 0;
    return activity;
}

static void serve_wake(struct gate *gate)
{
    struct runtime *runtime = gate_runtime(gate);
    lock_take(&runtime->post_lock);
    termination_notice_pause(runtime);
    lock_release(&runtime->post_lock);
    rest_ring_bell(runtime->rest, INT_MAX);
}

static bool serve_step(struct gate *gate)
{
    struct runtime *runtime = gate_runtime(gate);
    lock_take(&runtime->post_lock);
    bool has_any = count_ready(runtime, true) > 0;
    if (has_any)
        holds_order_step(runtime);
    lock_release(&runtime->post_lock);
    return has_any;
}

static void serve_settle(struct gate *gate, void *handle, enum gate_settlement settlement)
{
    struct runtime *runtime = gate_runtime(gate);
    lock_take(&runtime->post_lock);
    /* Then it is one of the leftovers, and nothing must be sent on its account. */
    if (!runtime->is_over)
        holds_settle(runtime, handle, settlement);
    lock_release(&runtime->post_lock);
}

static const char *serve_substitute(struct gate *gate, void *handle, const char *function)
{
    struct runtime *runtime = gate_runtime(gate);
    struct fragment *fragment = handle;
    if (!runtime->guide)
        return "only a LuNA program can have a substitute; supply the outputs instead";
    struct parlens_flow_context context;
    view_context(runtime, fragment, &context);
    uint32_t substitute = 0;
    const char *refusal = runtime->guide->find_substitute(&context, function, &substitute);
    if (refusal)
        return refusal;
    lock_take(&runtime->post_lock);
    fragment->substitute = substitute;
    fragment->has_substitute = true;
    fragment->has_failed = false;
    lock_release(&runtime->post_lock);
    return NULL;
}

const struct gate_services FLOW_GATE_SERVICES = {
    .visit_parts = serve_parts,
    .visit_variable = serve_variable,
    .visit_computations = serve_computations,
    .visit_data = serve_data,
    .visit_macros = serve_macros,
    .activity = serve_activity,
    .wake = serve_wake,
    .step = serve_step,
    .settle = serve_settle,
    .supply = serve_supply,
    .substitute = serve_substitute,
};

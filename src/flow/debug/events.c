#include "flow/debug/events.h"

#include "flow/debug/portraits.h"
#include "flow/debug/recollection.h"
#include "flow/hooks.h"
#include "flow/work/execute.h"
#include "flow/work/holds.h"
#include "flow/work/standstill.h"
#include "flow/work/unfolding.h"

/* The usual way through a hook finds that nobody is interested, and should save no registers for the rest. */
#define OUT_OF_LINE static __attribute__((noinline))

static __thread const struct fragment *ending_fragment __attribute__((tls_model("initial-exec")));

const struct result *events_results_of(const struct fragment *fragment)
{
    return fragment == ending_fragment ? current_worker->results : NULL;
}

static bool is_epilogue(const struct runtime *runtime, const struct fragment *fragment)
{
    return runtime->debugging->traits[fragment->kind].guided.is_epilogue;
}

static bool wants(const struct runtime *runtime, const struct fragment *fragment, enum gate_event_code code)
{
    return gate_wants(runtime->gate.interests, fragment->kind, code);
}

static bool wants_datum(const struct runtime *runtime, const struct key *key, enum gate_event_code code)
{
    return gate_wants(runtime->gate.data_interests, key->declaration, code);
}

OUT_OF_LINE enum gate_verdict tell(struct runtime *runtime, enum gate_event_code code,
                                   struct fragment *fragment, enum gate_progress progress, const char *words)
{
    struct portrait portrait;
    struct gate_event event = {code, portray_fragment(runtime, fragment, progress, &portrait), NULL, -1,
                               words};
    return runtime->gate.observe(&runtime->gate, &event);
}

bool hook_created(struct runtime *runtime, struct fragment *fragment)
{
    return !wants(runtime, fragment, GATE_CREATED) ||
           tell(runtime, GATE_CREATED, fragment, fragment->input_count ? GATE_WAITING : GATE_READY, NULL) !=
               GATE_DROP;
}

OUT_OF_LINE void tell_used(struct runtime *runtime, struct fragment *fragment, size_t input)
{
    struct portrait reader;
    struct datum_portrait datum;
    struct gate_event event = {GATE_USED, portray_fragment(runtime, fragment, GATE_RUNNING, &reader),
                               portray_datum(runtime, key_unpack(fragment_input_key(fragment, input)),
                                             GATE_STORED, fragment->inputs[input].arrival.value, &datum),
                               -1, NULL};
    runtime->gate.observe(&runtime->gate, &event);
}

OUT_OF_LINE enum passage obey(struct worker *worker, struct fragment *fragment, enum gate_verdict verdict)
{
    if (verdict == GATE_HOLD) {
        holds_add(worker, fragment);
        return PASSAGE_HELD;
    }
    holds_discard(worker, fragment);
    return PASSAGE_DROPPED;
}

OUT_OF_LINE enum passage announce_run(struct worker *worker, struct fragment *fragment)
{
    struct runtime *runtime = worker->runtime;
    if (fragment_is_preparing(runtime, fragment))
        return PASSAGE_UNSEEN;
    if (wants(runtime, fragment, GATE_ABOUT_TO_RUN) && !is_epilogue(runtime, fragment) &&
        !fragment_is_whole_loop(runtime, fragment)) {
        enum gate_verdict verdict = tell(runtime, GATE_ABOUT_TO_RUN, fragment, GATE_READY, NULL);
        if (verdict != GATE_GO_ON)
            return obey(worker, fragment, verdict);
    }
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (wants_datum(runtime, fragment_input_key(fragment, i), GATE_USED) &&
            fragment->inputs[i].source == i)
            tell_used(runtime, fragment, i);
    }
    return is_epilogue(runtime, fragment) ? PASSAGE_UNSEEN : PASSAGE_OPEN;
}

enum passage hook_about_to_run(struct worker *worker, struct fragment *fragment)
{
    const struct runtime *runtime = worker->runtime;
    /* A step must know what the user sees. */
    if (wants(runtime, fragment, GATE_ABOUT_TO_RUN) || PEEK(runtime->gate.is_paused))
        return announce_run(worker, fragment);
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (wants_datum(runtime, fragment_input_key(fragment, i), GATE_USED))
            return announce_run(worker, fragment);
    }
    return PASSAGE_OPEN;
}

static bool may_survive_failure(const struct runtime *runtime, const struct fragment *fragment)
{
    return gate_is_armed(&runtime->gate) && PEEK(runtime->gate.catches_failures) && !fragment->has_failed;
}

struct guide_manner events_manner_of(const struct parlens_flow_context *context)
{
    const struct fragment *fragment = context->fragment;
    return (struct guide_manner){may_survive_failure(context->worker->runtime, fragment),
                                 fragment->has_substitute, fragment->substitute};
}

static const char *outcome_of(struct parlens_flow_context *context)
{
    const struct flow_guide *guide = context->worker->runtime->guide;
    if (context->kind->role != PARLENS_FLOW_WHILE)
        return guide ? guide->outcome_of(context) : NULL;
    bool goes_on = context->successor && context->successor->kind == context->fragment->kind;
    return goes_on ? "the loop goes on" : "the loop ends";
}

OUT_OF_LINE void tell_finished(struct parlens_flow_context *context)
{
    ending_fragment = context->fragment;
    tell(context->worker->runtime, GATE_FINISHED, context->fragment, GATE_DONE, outcome_of(context));
    ending_fragment = NULL;
}

OUT_OF_LINE void tell_computed(struct parlens_flow_context *context, const struct key *key,
                               const struct result *result)
{
    struct runtime *runtime = context->worker->runtime;
    if (result->value.type == PARLENS_FLOW_UNSET)
        return;
    struct portrait writer;
    struct datum_portrait portrait;
    struct gate_datum *datum = portray_datum(runtime, key_unpack(key), GATE_STORED, result->value, &portrait);
    datum->reads_left = result->reads;
    datum->writer = portray_fragment(runtime, context->fragment, GATE_DONE, &writer);
    ending_fragment = context->fragment;
    runtime->gate.observe(&runtime->gate,
                          &(struct gate_event){GATE_COMPUTED, datum->writer, datum, -1, NULL});
    ending_fragment = NULL;
}

/* Returns false if the successor is the same computation, which has only asked for more inputs. */
OUT_OF_LINE bool introduce_successor(struct parlens_flow_context *context)
{
    struct runtime *runtime = context->worker->runtime;
    struct fragment *successor = context->successor;
    if (!context->repeats)
        return false;
    successor->is_dropped = !is_epilogue(runtime, successor) && !hook_created(runtime, successor);
    return true;
}

OUT_OF_LINE void announce_end(struct parlens_flow_context *context)
{
    struct runtime *runtime = context->worker->runtime;
    const struct fragment *fragment = context->fragment;
    if ((!context->successor || introduce_successor(context)) && !is_epilogue(runtime, fragment)) {
        recollection_add(context);
        if (wants(runtime, fragment, GATE_FINISHED))
            tell_finished(context);
    }
    const struct key *key = fragment_first_output(fragment);
    for (size_t i = 0; i < fragment->output_count; i++, key = key_after(key)) {
        if (wants_datum(runtime, key, GATE_COMPUTED))
            tell_computed(context, key, &context->worker->results[i]);
    }
    if (context->successor && context->successor->is_dropped) {
        fragment_destroy(context->successor);
        context->successor = NULL;
    }
}

static bool wants_any_output(const struct runtime *runtime, const struct fragment *fragment)
{
    const struct key *key = fragment_first_output(fragment);
    for (size_t left = fragment->output_count; left > 0; left--, key = key_after(key)) {
        if (wants_datum(runtime, key, GATE_COMPUTED))
            return true;
    }
    return false;
}

void hook_finished(struct parlens_flow_context *context)
{
    const struct runtime *runtime = context->worker->runtime;
    const struct fragment *fragment = context->fragment;
    if (context->successor || is_epilogue(runtime, fragment) || wants(runtime, fragment, GATE_FINISHED) ||
        wants_any_output(runtime, fragment))
        announce_end(context);
    else
        recollection_add(context);
}

/* One copy of the loop serves for all iterations of a slice, until one is held. */
static struct fragment *stand_in_for_iteration(struct parlens_flow_context *context)
{
    const struct fragment *loop = context->fragment;
    if (!context->iteration) {
        context->iteration = fragment_clone(loop);
        context->iteration->is_iteration = true;
        context->iteration->maker = loop->kind;
        context->iteration->origin = context->worker->runtime->rank;
    }
    context->iteration->counter = context->iteration->last = loop->counter;
    return context->iteration;
}

/* It counts as a child of its loop, which so does not run far ahead of iterations that are held. */
static struct fragment *take_out_iteration(struct parlens_flow_context *context)
{
    struct fragment *iteration = context->iteration;
    context->iteration = NULL;
    worker_count_fragment(context->worker, iteration, 1);
    unfolding_count_spawn(context->worker->runtime->unfolding, iteration);
    return iteration;
}

enum passage hook_about_to_iterate(struct parlens_flow_context *context)
{
    struct runtime *runtime = context->worker->runtime;
    struct fragment *iteration = stand_in_for_iteration(context);
    iteration->lineage.marks = context->fragment->lineage.marks;
    enum gate_verdict verdict = GATE_GO_ON;
    if (wants(runtime, iteration, GATE_ABOUT_TO_RUN))
        verdict = tell(runtime, GATE_ABOUT_TO_RUN, iteration, GATE_READY, NULL);
    if (verdict == GATE_HOLD)
        return obey(context->worker, take_out_iteration(context), verdict);
    context->lineage.marks = iteration->lineage.marks;
    return verdict == GATE_DROP ? PASSAGE_DROPPED : PASSAGE_OPEN;
}

void hook_iterated(struct parlens_flow_context *context)
{
    struct runtime *runtime = context->worker->runtime;
    recollection_add_iterations(context, context->counter);
    if (wants(runtime, context->iteration, GATE_FINISHED))
        tell(runtime, GATE_FINISHED, context->iteration, GATE_DONE, NULL);
}

void hook_slice_finished(const struct parlens_flow_context *context, int32_t first)
{
    recollection_add_iterations(context, first);
}

void hook_declared(struct worker *worker, struct parlens_flow_name name)
{
    worker_enter_runtime(worker);
    recollection_add_instance(worker->recollection, name);
    worker_enter_program(worker);
}

OUT_OF_LINE void tell_of_datum(struct runtime *runtime, enum gate_event_code code, const struct key *key,
                               struct parlens_flow_value value, int peer)
{
    static const enum gate_presence PRESENCES[GATE_EVENT_CODES] = {
        [GATE_COMPUTED] = GATE_STORED, [GATE_TRANSFERRED] = GATE_COPIED, [GATE_DESTROYED] = GATE_GONE};
    struct datum_portrait portrait;
    const struct gate_datum *datum =
        portray_datum(runtime, key_unpack(key), PRESENCES[code], value, &portrait);
    runtime->gate.observe(&runtime->gate, &(struct gate_event){code, NULL, datum, peer, NULL});
}

void hook_datum(struct runtime *runtime, enum gate_event_code code, const struct key *key,
                struct parlens_flow_value value, int peer)
{
    if (wants_datum(runtime, key, code))
        tell_of_datum(runtime, code, key, value, peer);
}

bool hook_catches_failure(const struct worker *worker)
{
    return worker->running && may_survive_failure(worker->runtime, worker->running->fragment);
}

void hook_failed(struct worker *worker, const char *words)
{
    worker_enter_runtime(worker);
    struct parlens_flow_context *context = worker->running;
    struct fragment *broken = context->fragment;
    if (fragment_is_whole_loop(worker->runtime, broken)) {
        stand_in_for_iteration(context);
        broken = take_out_iteration(context);
    }
    broken->has_failed = true;
    if (tell(worker->runtime, GATE_FAILED, broken, GATE_BROKEN, words) == GATE_HOLD)
        execute_break_off(context, broken);
}

enum gate_verdict hook_stuck(struct runtime *runtime)
{
    return runtime->gate.observe(&runtime->gate, &(struct gate_event){.code = GATE_STUCK, .peer = -1});
}

#include "flow/work/execute.h"

#include "base/containers.h"
#include "flow/data/routing.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/record/incidents.h"
#include "flow/record/journal.h"
#include "flow/work/holds.h"
#include "flow/work/placement.h"
#include "flow/work/queues.h"
#include "flow/work/solo.h"
#include "flow/work/standstill.h"
#include "flow/work/unfolding.h"

enum {
    STEPS_PER_TURN = 256,
    USUAL_TIME_WEIGHT = 4 /* a run moves the estimate by this fraction of the difference */
};

/* Only the debugger's rare ways call these too, and the usual way should not pay for that. */
#define IN_LINE static inline __attribute__((always_inline))

void execute_prepare(struct parlens_flow_context *context, struct worker *worker, struct fragment *fragment)
{
    context->worker = worker;
    context->fragment = fragment;
    context->kind = &worker->runtime->program->kinds[fragment->kind];
    context->lineage = fragment->lineage;
    context->counter = fragment->counter;
    context->calls_spawned = 0;
    context->successor = NULL;
    context->is_foreseeing = false;
    context->is_described = false;
    context->iteration = NULL;
    context->foresight = NULL;
    fragment_trail(fragment, &context->trail);
    context->lineage.time = fragment_time(fragment);
}

IN_LINE enum passage pass_gate(struct worker *worker, struct fragment *fragment)
{
    /* A drop outlasts the debugger. */
    if (__builtin_expect(fragment->is_dropped, 0)) {
        holds_discard(worker, fragment);
        return PASSAGE_DROPPED;
    }
    return gate_is_armed(&worker->runtime->gate) ? hook_about_to_run(worker, fragment) : PASSAGE_OPEN;
}

static bool may_run(enum passage passage)
{
    return passage == PASSAGE_OPEN || passage == PASSAGE_UNSEEN;
}

static void begin(struct parlens_flow_context *context, struct worker *worker, struct fragment *fragment)
{
    execute_prepare(context, worker, fragment);
    while (arrlenu(worker->results) < fragment->output_count)
        arrput(worker->results, (struct result){0});
    journal_enter(worker, fragment, &context->trail);
    context->lineage.parent = worker->latest_run;
    worker->running = context;
}

static void run_program(struct parlens_flow_context *context)
{
    worker_enter_program(context->worker);
    context->kind->run(context);
    worker_enter_runtime(context->worker);
}

IN_LINE void end(struct worker *worker)
{
    worker->running = NULL;
    journal_return(worker);
}

/* A fragment that has left an output unset publishes none, as it has failed. */
static bool has_set_outputs(struct parlens_flow_context *context)
{
    const struct key *key = fragment_first_output(context->fragment);
    for (size_t i = 0; !context->successor && i < context->fragment->output_count;
         i++, key = key_after(key)) {
        if (context->worker->results[i].value.type == PARLENS_FLOW_UNSET) {
            incident_left_unset(context, i, key);
            return false;
        }
    }
    return true;
}

IN_LINE void publish_outputs(struct parlens_flow_context *context, bool has_failed)
{
    struct worker *worker = context->worker;
    struct fragment *fragment = context->fragment;
    const struct key *key = fragment_first_output(fragment);
    for (uint32_t i = 0; i < fragment->output_count; i++, key = key_after(key)) {
        struct result result = worker->results[i];
        worker->results[i].value.type = PARLENS_FLOW_UNSET;
        if (has_failed || result.value.type == PARLENS_FLOW_UNSET) {
            value_release(result.value);
            continue;
        }
        struct stamp stamp = {worker->latest_run, context->lineage.time + 1, fragment->kind, result.reads, i};
        routing_write(worker, key, result.value, &stamp, &context->trail);
    }
}

static void finish(struct parlens_flow_context *context)
{
    struct worker *worker = context->worker;
    struct fragment *fragment = context->fragment;
    if (context->successor)
        placement_dispatch(worker, context->successor, context->successor_rank);
    else
        placement_tell_maker(worker, fragment);
    worker_count_fragment(worker, fragment, -1);
    fragment_destroy(fragment);
}

static void run_once(struct parlens_flow_context *context)
{
    run_program(context);
    bool has_failed = !has_set_outputs(context);
    end(context->worker);
    if (gate_is_armed(&context->worker->runtime->gate) && !has_failed)
        hook_finished(context);
    publish_outputs(context, has_failed);
}

static void learn_time(struct kind_tally *tally, int64_t ticks)
{
    int64_t usual = PEEK(tally->usual_ticks);
    usual = usual ? usual + (ticks - usual) / USUAL_TIME_WEIGHT : ticks;
    POKE(tally->usual_ticks, usual > 0 ? usual : 1);
}

IN_LINE void compute(struct worker *worker, struct fragment *fragment)
{
    struct parlens_flow_context context;
    begin(&context, worker, fragment);
    uint64_t start = worker->tick;
    run_once(&context);
    uint64_t ticks = worker->tick > start ? worker->tick - start : 0;
    learn_time(&worker->kinds[fragment->kind], (int64_t)ticks);
    solo_after_run(worker, fragment, ticks);
    finish(&context);
    queues_publish(worker, true);
}

void execute_computation(struct worker *worker, struct fragment *fragment)
{
    if (may_run(pass_gate(worker, fragment)))
        compute(worker, fragment);
}

static void run_watched_iteration(struct parlens_flow_context *context)
{
    if (hook_about_to_iterate(context) == PASSAGE_OPEN) {
        run_program(context);
        hook_iterated(context);
    } else {
        worker_allow_standstill(context->worker);
    }
}

/* Returns true if the loop has iterations left. */
static bool end_slice(struct parlens_flow_context *context)
{
    struct fragment *loop = context->fragment;
    if (context->iteration)
        fragment_destroy(context->iteration);
    int64_t next = (int64_t)loop->counter + loop->stride;
    if (next > loop->last)
        return false;
    loop->counter = (int32_t)next;
    return true;
}

/* Returns how many iterations it has run. */
static unsigned run_slice(struct parlens_flow_context *context)
{
    const struct runtime *runtime = context->worker->runtime;
    struct fragment *loop = context->fragment;
    bool is_watched = hook_watches_iterations(runtime, loop->kind);
    int32_t first = loop->counter;
    unsigned iterations = 0;
    for (int64_t counter = first; counter <= loop->last && iterations < SLICE_ITERATIONS;
         counter += loop->stride) {
        loop->counter = context->counter = (int32_t)counter;
        if (++iterations > 1)
            fragment_trail(loop, &context->trail);
        placement_enter_iteration(context);
        if (is_watched)
            run_watched_iteration(context);
        else
            run_program(context);
        if (PEEK(runtime->gate.is_paused))
            break;
    }
    end(context->worker);
    if (gate_is_armed(&runtime->gate) && !is_watched && iterations > 0)
        hook_slice_finished(context, first);
    return iterations;
}

static void end_unfolding(struct parlens_flow_context *context, unsigned iterations, bool has_more)
{
    struct worker *worker = context->worker;
    struct fragment *fragment = context->fragment;
    unfolding_account(worker->runtime->unfolding, context, fragment->kind, iterations,
                      has_more ? fragment : NULL);
    if (!has_more)
        finish(context);
    queues_publish(worker, false);
}

/* Returns how many steps that was worth. */
static unsigned unfold(struct worker *worker, struct fragment *fragment)
{
    struct parlens_flow_context context;
    begin(&context, worker, fragment);
    enum parlens_flow_role role = context.kind->role;
    unsigned iterations = role == PARLENS_FLOW_FOR || role == PARLENS_FLOW_WHILE;
    bool is_sliced = role == PARLENS_FLOW_FOR && !fragment->is_iteration;
    if (is_sliced) {
        iterations = run_slice(&context);
    } else {
        if (iterations)
            placement_enter_iteration(&context);
        run_once(&context);
    }
    end_unfolding(&context, iterations, is_sliced && end_slice(&context));
    return iterations ? iterations : 1;
}

bool execute_unfolding_turn(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    if (!unfolding_begin_turn(runtime))
        return false;
    bool has_more = true;
    for (unsigned steps = 0; has_more && steps < STEPS_PER_TURN && runtime_may_work(runtime);) {
        struct fragment *fragment = unfolding_take(runtime);
        has_more = fragment != NULL;
        steps += fragment && may_run(pass_gate(worker, fragment)) ? unfold(worker, fragment) : 1;
    }
    unfolding_end_turn(runtime->unfolding, has_more);
    return true;
}

/* With the unfolding's turn, which it gives up. Returns false if the user has seen nothing of it. */
static bool step_through(struct worker *worker, struct fragment *fragment)
{
    struct runtime *runtime = worker->runtime;
    bool computes = runtime_role_of(runtime, fragment) == PARLENS_FLOW_COMPUTE;
    enum passage passage = pass_gate(worker, fragment);
    if (may_run(passage) && !computes)
        unfold(worker, fragment);
    unfolding_end_turn(runtime->unfolding, true);
    if (may_run(passage) && computes)
        compute(worker, fragment);
    return passage == PASSAGE_OPEN || passage == PASSAGE_HELD;
}

static void await_turn(struct worker *worker)
{
    while (!unfolding_seize_turn(worker->runtime->unfolding)) {
        worker_allow_standstill(worker);
        sched_yield();
    }
}

void execute_step(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    await_turn(worker);
    struct fragment *fragment = NULL;
    bool is_due = holds_take_step(runtime, &fragment);
    while (is_due) {
        fragment = fragment ? fragment : queues_take(worker);
        fragment = fragment ? fragment : unfolding_take_any(runtime);
        if (!fragment)
            break;
        if (step_through(worker, fragment))
            return;
        fragment = NULL;
        await_turn(worker);
    }
    unfolding_end_turn(runtime->unfolding, true);
}

void execute_break_off(struct parlens_flow_context *context, struct fragment *broken)
{
    struct worker *worker = context->worker;
    struct unfolding *unfolding = worker->runtime->unfolding;
    end(worker);
    publish_outputs(context, true);
    if (context->successor)
        fragment_destroy(context->successor);
    if (broken != context->fragment)
        end_unfolding(context, 1, end_slice(context));
    if (context->kind->role != PARLENS_FLOW_COMPUTE)
        unfolding_end_turn(unfolding, true);
    queues_publish(worker, false);
    holds_add(worker, broken);
    longjmp(*worker->landing, 1);
}

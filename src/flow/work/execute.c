#include "flow/work/execute.h"

#include "base/containers.h"
#include "flow/data/routing.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"
#include "flow/record/incidents.h"
#include "flow/record/journal.h"
#include "flow/work/placement.h"
#include "flow/work/queues.h"
#include "flow/work/solo.h"
#include "flow/work/unfolding.h"

enum {
    STEPS_PER_TURN = 256,
    USUAL_TIME_WEIGHT = 4 /* a run moves the estimate by this fraction of the difference */
};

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
    fragment_trail(fragment, &context->trail);
    context->lineage.time = fragment_time(fragment);
}

static void tell_of_inputs(struct runtime *runtime, struct fragment *fragment)
{
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (fragment->inputs[i].source == i)
            hook_data(runtime, GATE_USED, fragment, fragment_input_key(fragment, i),
                      &fragment->inputs[i].arrival.value);
    }
}

/* Returns false if a debugger keeps the fragment. */
static bool pass_gate(struct runtime *runtime, struct fragment *fragment)
{
    if (!gate_is_armed(&runtime->gate))
        return true;
    /* Counted first, as it may be released before the observer returns. */
    runtime->gate_holds++;
    if (hook_computation(runtime, GATE_ABOUT_TO_RUN, fragment) == GATE_HOLD)
        return false;
    runtime->gate_holds--;
    tell_of_inputs(runtime, fragment);
    return true;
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

static void end(struct worker *worker)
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

static void publish_outputs(struct parlens_flow_context *context, bool has_failed)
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
        hook_data(worker->runtime, GATE_COMPUTED, fragment, key, &result.value);
        routing_write(worker, key, result.value, &stamp, &context->trail);
    }
}

static void tell_maker(struct worker *worker, const struct fragment *fragment)
{
    struct runtime *runtime = worker->runtime;
    if (fragment->maker == NO_KIND)
        return;
    if (fragment->origin == runtime->rank)
        unfolding_count_finish(worker, fragment->maker);
    else
        outbox_send(runtime->outboxes, fragment->origin,
                    &(struct letter){LETTER_FINISHED, .number = fragment->maker});
}

static void finish(struct parlens_flow_context *context)
{
    struct worker *worker = context->worker;
    struct fragment *fragment = context->fragment;
    if (context->successor) {
        placement_dispatch(worker, context->successor, context->successor_rank);
    } else {
        hook_computation(worker->runtime, GATE_FINISHED, fragment);
        tell_maker(worker, fragment);
    }
    worker_count_fragment(worker, fragment, -1);
    fragment_destroy(fragment);
}

static void run_once(struct parlens_flow_context *context)
{
    context->kind->run(context);
    bool has_failed = !has_set_outputs(context);
    end(context->worker);
    publish_outputs(context, has_failed);
}

static void learn_time(struct kind_tally *tally, int64_t ticks)
{
    int64_t usual = PEEK(tally->usual_ticks);
    usual = usual ? usual + (ticks - usual) / USUAL_TIME_WEIGHT : ticks;
    POKE(tally->usual_ticks, usual > 0 ? usual : 1);
}

void execute_computation(struct worker *worker, struct fragment *fragment)
{
    if (!pass_gate(worker->runtime, fragment))
        return;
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

/* Returns true if the loop has iterations left. */
static bool run_slice(struct parlens_flow_context *context, unsigned *iterations)
{
    struct fragment *loop = context->fragment;
    /* A debugger sees each iteration. */
    unsigned most = gate_is_armed(&context->worker->runtime->gate) ? 1 : SLICE_ITERATIONS;
    int64_t counter = loop->counter;
    for (; counter <= loop->last && *iterations < most; counter += loop->stride) {
        loop->counter = context->counter = (int32_t)counter;
        if (++*iterations > 1)
            fragment_trail(loop, &context->trail);
        placement_enter_iteration(context);
        context->kind->run(context);
    }
    end(context->worker);
    if (counter > loop->last)
        return false;
    loop->counter = (int32_t)counter;
    return true;
}

/* Returns how many steps that was worth. */
static unsigned unfold(struct worker *worker, struct fragment *fragment)
{
    if (!pass_gate(worker->runtime, fragment))
        return 1;
    struct parlens_flow_context context;
    begin(&context, worker, fragment);
    unsigned iterations = 0;
    bool has_more = false;
    if (context.kind->role == PARLENS_FLOW_FOR) {
        has_more = run_slice(&context, &iterations);
    } else {
        iterations = context.kind->role == PARLENS_FLOW_WHILE;
        if (iterations)
            placement_enter_iteration(&context);
        run_once(&context);
    }
    unfolding_account(worker->runtime->unfolding, &context, fragment->kind, iterations,
                      has_more ? fragment : NULL);
    if (!has_more)
        finish(&context);
    queues_publish(worker, false);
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
        steps += fragment ? unfold(worker, fragment) : 0;
    }
    unfolding_end_turn(runtime->unfolding, has_more);
    return true;
}

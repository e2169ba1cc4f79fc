#include "flow/work/placement.h"

#include "flow/data/routing.h"
#include "flow/net/outbox.h"
#include "flow/work/unfolding.h"

/* Calls spread for this many levels beyond twice those that it takes to reach every rank. */
enum {
    EXTRA_SPREADING_CALLS = 4
};

/* The calls of a recursion fan out as the edges of a hypercube do, and deep ones stay where they are. */
static void spread_call(struct parlens_flow_context *context, struct lineage *lineage)
{
    const struct runtime *runtime = context->worker->runtime;
    unsigned rank_bits = HALF_WORD_BITS - (unsigned)__builtin_clz(runtime->ranks - 1);
    if (lineage->calls >= 2 * rank_bits + EXTRA_SPREADING_CALLS)
        return;
    int64_t offset = (int64_t)context->calls_spawned++ << lineage->calls % rank_bits;
    lineage->rank = rank_among(runtime, lineage->rank + offset);
    lineage->calls++;
}

uint32_t placement_choose(struct parlens_flow_context *context, const struct parlens_flow_task *task,
                          struct fragment *fragment, bool is_successor)
{
    const struct runtime *runtime = context->worker->runtime;
    struct lineage *lineage = &fragment->lineage;
    if (runtime->ranks == 1)
        return 0;
    if (task->placement == PARLENS_FLOW_ON_RANK || task->placement == PARLENS_FLOW_STEALABLE) {
        lineage->rank = rank_among(runtime, task->rank);
        lineage->is_pinned = true;
        fragment->is_stealable = task->placement == PARLENS_FLOW_STEALABLE;
        return lineage->rank;
    }
    if (task->placement == PARLENS_FLOW_WITH_OUTPUT && task->output_count > 0 && !lineage->is_pinned &&
        routing_chosen_home(runtime, fragment_first_output(fragment), &lineage->rank))
        return lineage->rank;
    fragment->is_stealable = true;
    if (runtime_role_of(runtime, fragment) == PARLENS_FLOW_CALL && !is_successor && !lineage->is_pinned &&
        !lineage->is_in_loop)
        spread_call(context, lineage);
    return lineage->rank;
}

void placement_admit(struct worker *worker, struct fragment *fragment, struct fragments *ready)
{
    worker_count_fragment(worker, fragment, 1);
    if (routing_request_inputs(worker, fragment))
        fragments_append(ready, fragment);
}

static void send_to(struct worker *worker, struct fragment *fragment, uint32_t rank)
{
    if (rank == worker->runtime->rank) {
        placement_admit(worker, fragment, &worker->spawned);
        return;
    }
    outbox_send(worker->runtime->outboxes, rank, &(struct letter){LETTER_FRAGMENT, .fragment = fragment});
    fragment_destroy(fragment);
}

static bool should_split(const struct runtime *runtime, const struct fragment *fragment)
{
    return runtime->ranks > 1 && runtime_role_of(runtime, fragment) == PARLENS_FLOW_FOR &&
           !fragment->lineage.is_pinned && !fragment->lineage.is_in_split_loop &&
           (int64_t)fragment->last - fragment->counter + 1 >= runtime->ranks;
}

/* The first part stands for the whole in its maker's window. */
static void split_loop(struct worker *worker, struct fragment *loop)
{
    const struct runtime *runtime = worker->runtime;
    loop->stride = runtime->ranks;
    loop->lineage.is_in_split_loop = true;
    for (uint32_t i = 1; i < runtime->ranks; i++) {
        struct fragment *part = fragment_clone(loop);
        part->counter += (int32_t)i;
        part->maker = NO_KIND;
        send_to(worker, part, rank_among(runtime, (int64_t)part->lineage.rank + part->counter));
    }
    send_to(worker, loop, rank_among(runtime, (int64_t)loop->lineage.rank + loop->counter));
}

void placement_dispatch(struct worker *worker, struct fragment *fragment, uint32_t rank)
{
    if (should_split(worker->runtime, fragment))
        split_loop(worker, fragment);
    else
        send_to(worker, fragment, rank);
}

void placement_tell_maker(struct worker *worker, const struct fragment *fragment)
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

void placement_enter_iteration(struct parlens_flow_context *context)
{
    const struct lineage *own = &context->fragment->lineage;
    context->lineage.is_in_loop = true;
    /* The steps of a while-loop mostly need one another, and their blocks should not move each time. */
    if (!own->is_pinned && context->kind->role == PARLENS_FLOW_FOR)
        context->lineage.rank = rank_among(context->worker->runtime, (int64_t)own->rank + context->counter);
}

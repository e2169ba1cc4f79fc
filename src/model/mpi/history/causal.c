/* The order of happens-before, which carries vector clocks along. */
#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/races.h"
#include "model/mpi/history/rules.h"
#include "model/mpi/windows/windows.h"

static void post(struct track *track, struct half *half)
{
    half->tick = actor_tick(&track->actor);
    half->clock = actor_share_clock(&track->actor);
    half_post(track, half, ORDER_CAUSAL);
}

static int await_receiver(struct track *track, const struct half *send, bool must_pass)
{
    if (!(send->site->traits & TRAIT_SYNCHRONOUS))
        return NOBODY_AWAITED;
    if (send->is_taken[ORDER_CAUSAL])
        clock_join(&track->actor.clock, send->taker_clock);
    else if (!must_pass && !send->envelope.comm->is_uncertain)
        return send->envelope.comm->ranks[send->envelope.destination];
    else
        track->job->misses_order = true;
    return NOBODY_AWAITED;
}

static int await_sender(struct track *track, struct half *receive, bool must_pass)
{
    int awaited = half_await_send(track, receive, ORDER_CAUSAL);
    if (awaited != NOBODY_AWAITED && !must_pass)
        return awaited;
    if (awaited == NOBODY_AWAITED && receive->send) {
        races_follow_receive(track, receive);
        clock_join(&track->actor.clock, receive->send->clock);
    } else if (!receive->is_withdrawn) {
        track->job->misses_order = true;
    }
    half_close(track, receive, ORDER_CAUSAL);
    return NOBODY_AWAITED;
}

static void arrive(struct track *track, const struct act *act)
{
    struct meeting *meeting = act->meeting;
    struct vector_clock *clock = actor_share_clock(&track->actor);
    clock_join(&meeting->clock, clock);
    if (act->member == meeting->root)
        clock_join(&meeting->root_clock, clock);
    clock_release(clock);
    meeting_arrive(track->job, meeting, act->member, ORDER_CAUSAL);
}

static unsigned traits_of(const struct act *act)
{
    const struct site *started = act->meeting->members[act->member].contribution.site;
    return started ? started->traits : act->call->traits;
}

/* Where the data flow is not known, it takes all members. That can only hide a race. */
static int depart(struct track *track, const struct act *act, bool must_pass)
{
    struct meeting *meeting = act->meeting;
    unsigned traits = traits_of(act);
    if ((traits & TRAIT_TO_ROOT) && act->member != meeting->root)
        return NOBODY_AWAITED;
    int awaited = meeting_absentee(meeting, ORDER_CAUSAL);
    bool needs_only_root = (traits & TRAIT_FROM_ROOT) && meeting->root >= 0;
    if (needs_only_root && awaited != NOBODY_AWAITED)
        awaited = meeting->members[meeting->root].has_arrived[ORDER_CAUSAL]
                      ? NOBODY_AWAITED
                      : meeting->comm->ranks[meeting->root];
    if (awaited != NOBODY_AWAITED && !must_pass)
        return awaited;
    clock_join(&track->actor.clock, needs_only_root ? meeting->root_clock : meeting->clock);
    return NOBODY_AWAITED;
}

static int take(struct track *track, const struct act *act, bool must_pass)
{
    switch (act->kind) {
    case ACT_POST:
        post(track, act->half);
        return NOBODY_AWAITED;
    case ACT_AWAIT:
        return act->half->kind == HALF_SEND ? await_receiver(track, act->half, must_pass)
                                            : await_sender(track, act->half, must_pass);
    case ACT_ARRIVE:
        arrive(track, act);
        return NOBODY_AWAITED;
    case ACT_DEPART:
        return depart(track, act, must_pass);
    default:
        /* Through a window, a rank can tell others of its matches unseen. */
        choices_forget(track);
        return window_step_take(track->job->model, &track->actor, act->window_step, must_pass);
    }
}

/* The run got through, so one of these waits was not real. Which one is a guess. */
static struct track *break_cycle(struct track *const *cycle)
{
    struct track *passing = cycle[0];
    FOR_EACH (track, cycle) {
        const struct act *act = track_act(*track, ORDER_CAUSAL);
        if (act->kind == ACT_WINDOW || (act->kind == ACT_DEPART && !(traits_of(act) & TRAIT_ALL_NEED_ALL)))
            passing = *track;
    }
    passing->job->misses_order = true;
    return passing;
}

const struct order_rules CAUSAL_RULES = {take, break_cycle};

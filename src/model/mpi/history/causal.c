/* The order of happens-before, which carries vector clocks along. */
#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/races.h"
#include "model/mpi/history/rules.h"
#include "model/mpi/windows/windows.h"

/* Where every rank comes to know every other in its own way, clocks take the square of the job's size. A
 * large job gives them up beyond these shares, which count parts of clocks. */
enum {
    MOST_RANKS_WITHOUT_BOUNDS = 4096,
    CLOCK_PARTS_PER_RANK = 64,
    CLOCK_WORK_PER_ACT = 32,
    SPARE_CLOCK_WORK_PER_RANK = 1024
};

static void post(struct track *track, struct half *half)
{
    track->actor.is_followed |= half->wanted_source == PEER_ANY;
    half->tick = actor_tick(&track->actor);
    half->clock = clock_retain(track->actor.clock);
    half_post(track, half, ORDER_CAUSAL);
}

static void hear_from(struct track *track, int rank, struct vector_clock *clock, uint64_t tick)
{
    actor_learn(&track->actor, clock);
    if (track->job->tracks[rank].actor.is_followed)
        actor_learn_tick(&track->actor, rank, tick);
}

static int await_receiver(struct track *track, const struct half *send, bool must_pass)
{
    if (!(send->site->traits & TRAIT_SYNCHRONOUS))
        return NOBODY_AWAITED;
    int receiver = send->envelope.comm->ranks[send->envelope.destination];
    if (send->is_taken[ORDER_CAUSAL])
        hear_from(track, receiver, send->taker_clock, send->taker_tick);
    else if (!must_pass && !send->envelope.comm->is_uncertain)
        return receiver;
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
        const struct half *send = receive->send;
        races_follow_receive(track, receive);
        hear_from(track, send->envelope.comm->ranks[send->envelope.source], send->clock, send->tick);
    } else if (!receive->is_withdrawn) {
        track->job->misses_order = true;
    }
    half_close(track, receive, ORDER_CAUSAL);
    return NOBODY_AWAITED;
}

static void tell(struct vector_clock **gathered, const struct track *track)
{
    const struct actor *actor = &track->actor;
    clock_join(gathered, NO_HOLDER, actor->clock);
    if (actor->is_followed && !actor->has_lost_clock)
        clock_advance(gathered, NO_HOLDER, track->job->job->size, track->rank, actor->tick);
}

static void arrive(struct track *track, const struct act *act)
{
    struct meeting *meeting = act->meeting;
    tell(&meeting->clock, track);
    if (act->member == meeting->root)
        tell(&meeting->root_clock, track);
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
    actor_learn(&track->actor, needs_only_root ? meeting->root_clock : meeting->clock);
    return NOBODY_AWAITED;
}

static int take_act(struct track *track, const struct act *act, bool must_pass)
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
        track->actor.is_followed = true;
        return window_step_take(track->job->model, &track->actor, act->window_step, must_pass);
    }
}

/* The acts keep their order, so whatever needs no clock is still checked. */
static void give_up_clocks(struct job_history *job)
{
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        clock_release(track->actor.clock);
        track->actor.clock = NULL;
        track->actor.has_lost_clock = true;
    }
    job->misses_order = true;
    job->results.shortfall = "message races, and races of one-sided accesses under locks, were not checked: "
                             "following the order of events among so many ranks would take too long";
}

static int take(struct track *track, const struct act *act, bool must_pass)
{
    struct job_history *job = track->job;
    int64_t size = job->job->size;
    if (size <= MOST_RANKS_WITHOUT_BOUNDS || track->actor.has_lost_clock)
        return take_act(track, act, must_pass);
    struct clock_costs before = clock_costs();
    int awaited = take_act(track, act, must_pass);
    struct clock_costs after = clock_costs();
    job->clock_debt += (int64_t)(after.work - before.work) - CLOCK_WORK_PER_ACT;
    if (job->clock_debt > SPARE_CLOCK_WORK_PER_RANK * size ||
        (int64_t)after.alive > CLOCK_PARTS_PER_RANK * size)
        give_up_clocks(job);
    return awaited;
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

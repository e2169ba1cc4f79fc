#include "flow/work/termination.h"

#include "base/memory.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/work/holds.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

/* What a rank says of itself. */
enum vote {
    VOTE_ERROR,
    VOTE_RUNAWAY,
    VOTE_HOLDS,    /* its debugger keeps fragments */
    VOTE_CROWDED,  /* it should unfold no more on their account */
    VOTE_WATCHING, /* its debugger has not agreed to end a hang */
    VOTES
};

enum {
    VOTES_PER_SUM = 3,
    VOTE_BITS = 21,
    CROWD = 128 * 1024 /* of unfinished fragments */
};

enum sum {
    SUM_SENT,
    SUM_RECEIVED,
    SUM_UNFINISHED,
    SUM_HELD_BACK,
    SUM_FIRST_VOTES,
    SUM_COUNT = SUM_FIRST_VOTES + (VOTES + VOTES_PER_SUM - 1) / VOTES_PER_SUM
};

_Static_assert((int)SUM_COUNT == TRANSPORT_SUM_SIZE, "a wave is one sum");

struct termination {
    int64_t sent;
    int64_t received;
    int64_t sent_in_wave; /* as this rank told it */
    bool is_in_wave;
    bool has_previous;
    int64_t sums[SUM_COUNT];
    int64_t previous[SUM_COUNT];

    bool was_paused;
    bool has_told_debugger;
    int64_t sent_when_told; /* by all ranks */
    bool debugger_agrees;
};

struct termination *termination_create(void)
{
    return NEW(struct termination);
}

void termination_count_sent(struct termination *termination)
{
    termination->sent++;
}

void termination_count_received(struct termination *termination)
{
    termination->received++;
}

void termination_count_intervention(struct termination *termination)
{
    termination->sent++;
    termination->received++;
    termination->debugger_agrees = false;
}

void termination_notice_pause(struct runtime *runtime)
{
    bool is_paused = runtime->gate.is_paused;
    if (runtime->termination->was_paused && !is_paused)
        termination_count_intervention(runtime->termination);
    runtime->termination->was_paused = is_paused;
}

void termination_describe_messages(const struct runtime *runtime, struct gate_activity *activity)
{
    activity->sent = (uint64_t)runtime->termination->sent + outboxes_have_mail(runtime->outboxes);
    activity->received = (uint64_t)runtime->termination->received;
}

static void cast_vote(int64_t sums[SUM_COUNT], enum vote vote, bool is_so)
{
    sums[SUM_FIRST_VOTES + vote / VOTES_PER_SUM] += (int64_t)is_so << vote % VOTES_PER_SUM * VOTE_BITS;
}

static bool has_votes(const int64_t sums[SUM_COUNT], enum vote vote)
{
    int64_t votes = sums[SUM_FIRST_VOTES + vote / VOTES_PER_SUM] >> vote % VOTES_PER_SUM * VOTE_BITS;
    return votes % (1 << VOTE_BITS) != 0;
}

static bool has_work(const struct runtime *runtime)
{
    if (runtime->termination->was_paused || runtime->steps_due > 0)
        return true;
    return !runtime_is_stopping(runtime) &&
           (queues_have_work(runtime) || unfolding_wants_worker(runtime->unfolding));
}

/* Returns false unless this rank will do nothing until a message comes. */
static bool count_if_quiet(const struct runtime *runtime, int64_t sums[SUM_COUNT])
{
    const struct termination *termination = runtime->termination;
    uint64_t token = rest_token_if_all_idle(runtime);
    if (!token || has_work(runtime) || outboxes_have_mail(runtime->outboxes))
        return false;
    memset(sums, 0, SUM_COUNT * sizeof *sums);
    sums[SUM_SENT] = termination->sent;
    sums[SUM_RECEIVED] = termination->received;
    FOR_EACH_WORKER (worker, runtime)
        sums[SUM_UNFINISHED] += worker->unfinished;
    sums[SUM_HELD_BACK] = (int64_t)unfolding_count(runtime->unfolding);
    cast_vote(sums, VOTE_ERROR, runtime->stop == ENDING_ERROR);
    cast_vote(sums, VOTE_RUNAWAY, runtime->stop == ENDING_RUNAWAY);
    cast_vote(sums, VOTE_HOLDS, holds_have_any(runtime->holds));
    cast_vote(sums, VOTE_CROWDED,
              sums[SUM_UNFINISHED] > CROWD ||
                  runtime_graph_bytes(runtime) > (int64_t)(runtime->graph_limit / 2));
    cast_vote(sums, VOTE_WATCHING, gate_is_armed(&runtime->gate) && !termination->debugger_agrees);
    return rest_token_if_all_idle(runtime) == token;
}

static enum task_ending ending_of(const int64_t sums[SUM_COUNT])
{
    if (has_votes(sums, VOTE_ERROR))
        return ENDING_ERROR;
    if (has_votes(sums, VOTE_RUNAWAY))
        return ENDING_RUNAWAY;
    return sums[SUM_UNFINISHED] ? ENDING_HANG : ENDING_FINISHED;
}

/* Whatever happens after this starts with an intervention, which changes the sums. */
static void tell_debugger_of_hang(struct runtime *runtime, const int64_t sums[SUM_COUNT])
{
    struct termination *termination = runtime->termination;
    bool is_news = !termination->has_told_debugger || termination->sent_when_told != sums[SUM_SENT];
    bool is_stale = termination->sent != termination->sent_in_wave;
    if (!is_news || is_stale || !gate_is_armed(&runtime->gate))
        return;
    termination->has_told_debugger = true;
    termination->sent_when_told = sums[SUM_SENT];
    termination->debugger_agrees = hook_stuck(runtime) != GATE_HOLD;
    termination_notice_pause(runtime);
}

/* All ranks must come to the same conclusion, so it rests on the sums alone. */
static void conclude(struct runtime *runtime, const int64_t sums[SUM_COUNT])
{
    runtime->ending = ending_of(sums);
    if (runtime->ending == ENDING_HANG) {
        /* Behind a hold, a sound program could unfold until it is taken for a runaway. */
        bool is_dammed = has_votes(sums, VOTE_HOLDS) && has_votes(sums, VOTE_CROWDED);
        if (sums[SUM_HELD_BACK] > 0 && !is_dammed) {
            unfolding_widen(runtime, WIDEN_FULLY);
            return;
        }
        if (has_votes(sums, VOTE_HOLDS) || has_votes(sums, VOTE_WATCHING)) {
            tell_debugger_of_hang(runtime, sums);
            return;
        }
    }
    runtime->is_over = true;
    rest_ring_bell(runtime->rest, INT_MAX);
}

void termination_consider(struct runtime *runtime)
{
    struct termination *termination = runtime->termination;
    termination_notice_pause(runtime);
    if (runtime->is_over || termination->is_in_wave || !count_if_quiet(runtime, termination->sums))
        return;
    termination->sent_in_wave = termination->sent;
    termination->is_in_wave = runtime->transport != NULL;
    if (runtime->transport)
        runtime->transport->sum(runtime->transport, termination->sums);
    else
        conclude(runtime, termination->sums);
}

void termination_end_wave(struct runtime *runtime)
{
    struct termination *termination = runtime->termination;
    const int64_t *sums = termination->sums;
    bool is_settled = termination->has_previous && sums[SUM_SENT] == sums[SUM_RECEIVED] &&
                      memcmp(sums, termination->previous, sizeof termination->previous) == 0;
    memcpy(termination->previous, sums, sizeof termination->previous);
    termination->has_previous = !is_settled;
    termination->is_in_wave = false;
    if (is_settled)
        conclude(runtime, sums);
}

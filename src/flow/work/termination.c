#include "flow/work/termination.h"

#include "base/memory.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

enum sum {
    SUM_SENT,
    SUM_RECEIVED,
    SUM_UNFINISHED,
    SUM_HELD_BACK,
    SUM_ERRORS,
    SUM_RUNAWAYS,
    SUM_COUNT
};

_Static_assert((int)SUM_COUNT == TRANSPORT_SUM_SIZE, "a wave is one sum");

struct termination {
    int64_t sent;
    int64_t received;
    bool is_in_wave;
    bool has_previous;
    int64_t sums[SUM_COUNT];
    int64_t previous[SUM_COUNT];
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

static bool has_work(const struct runtime *runtime)
{
    /* In this order, as a release queues the fragment before it ends the hold. */
    if (runtime->gate_holds > 0 || runtime->gate.is_paused)
        return true;
    return !runtime_is_stopping(runtime) &&
           (queues_have_work(runtime) || unfolding_wants_worker(runtime->unfolding));
}

/* Returns false unless this rank will do nothing until a message comes. */
static bool count_if_quiet(const struct runtime *runtime, int64_t sums[SUM_COUNT])
{
    uint64_t token = rest_token_if_all_idle(runtime);
    if (!token || has_work(runtime) || outboxes_have_mail(runtime->outboxes))
        return false;
    sums[SUM_SENT] = runtime->termination->sent;
    sums[SUM_RECEIVED] = runtime->termination->received;
    sums[SUM_UNFINISHED] = 0;
    FOR_EACH_WORKER (worker, runtime)
        sums[SUM_UNFINISHED] += worker->unfinished;
    sums[SUM_HELD_BACK] = (int64_t)unfolding_count(runtime->unfolding);
    sums[SUM_ERRORS] = runtime->stop == ENDING_ERROR;
    sums[SUM_RUNAWAYS] = runtime->stop == ENDING_RUNAWAY;
    return rest_token_if_all_idle(runtime) == token;
}

static enum task_ending ending_of(const int64_t sums[SUM_COUNT])
{
    if (sums[SUM_ERRORS])
        return ENDING_ERROR;
    if (sums[SUM_RUNAWAYS])
        return ENDING_RUNAWAY;
    return sums[SUM_UNFINISHED] ? ENDING_HANG : ENDING_FINISHED;
}

static void conclude(struct runtime *runtime, const int64_t sums[SUM_COUNT])
{
    runtime->ending = ending_of(sums);
    if (runtime->ending == ENDING_HANG && sums[SUM_HELD_BACK] > 0) {
        unfolding_widen(runtime, WIDEN_FULLY);
        return;
    }
    runtime->is_over = true;
    rest_ring_bell(runtime->rest, INT_MAX);
}

void termination_consider(struct runtime *runtime)
{
    struct termination *termination = runtime->termination;
    if (runtime->is_over || termination->is_in_wave || !count_if_quiet(runtime, termination->sums))
        return;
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

#include "model/mpi/laps.h"

#include "model/mpi/collectives.h"
#include "model/mpi/requests.h"

static void apply_steps(const struct lap *lap, struct mpi_process *process)
{
    for (size_t i = 0; i < lap->step_count; i++) {
        struct operation *plan = lap->steps[i];
        if (plan->site->kind == KIND_COLLECTIVE)
            collective_enter(plan);
        else
            transfer_at_once(process, plan);
    }
}

/* Whether a step does no more than add to counts, so that its order among the others does not matter. */
static bool only_counts(const struct operation *plan)
{
    return plan->site->kind == KIND_TRANSFER && (plan->in || !operation_receives(plan)) &&
           (!plan->out || channel_run_goes_on(plan->out, plan->site, plan->sent));
}

static void apply_turns(const struct lap *lap, struct mpi_process *process, uint64_t turns)
{
    bool can_multiply = true;
    for (size_t i = 0; i < lap->step_count; i++)
        can_multiply &= only_counts(lap->steps[i]);
    if (!can_multiply) {
        for (uint64_t turn = 0; turn < turns; turn++)
            apply_steps(lap, process);
        return;
    }
    for (size_t i = 0; i < lap->step_count; i++) {
        const struct operation *plan = lap->steps[i];
        process->receives_posted += turns;
        if (plan->out) {
            plan->out->sent += turns;
            plan->out->last_run.end = plan->out->sent;
        }
        if (plan->in)
            plan->in->received += turns;
    }
}

/* Each comparison covers up to twice as many turns as the one before. */
static uint64_t count_turns(const uint8_t *lap_start, struct cursor in)
{
    size_t size = (size_t)(in.at - lap_start);
    uint64_t turns = 0;
    for (uint64_t more = 1; more > 0;) {
        size_t bytes = more * size;
        if (bytes <= (size_t)(in.end - in.at) && memcmp(in.at, lap_start, bytes) == 0) {
            in.at += bytes;
            turns += more;
            more *= 2;
        } else {
            more /= 2;
        }
    }
    return turns;
}

void lap_repeat(struct lap *lap, struct mpi_thread *thread, struct cursor *in)
{
    uint64_t turns = count_turns(lap->start, *in);
    if (turns == 0)
        return;
    apply_turns(lap, thread->process, turns);
    thread->stream->entries += turns * (thread->stream->entries - lap->entries_before);
    in->at += turns * (size_t)(in->at - lap->start);
    lap_start(lap, thread, in->at);
}

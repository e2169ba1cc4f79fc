#include "model/mpi/history/acts.h"

#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/requests.h"

static void add_half_act(struct track *track, enum act_kind kind, struct half *half, const struct site *call,
                         bool has_choice)
{
    struct act *act = track_append(track, kind);
    act->has_choice = has_choice;
    act->call = call;
    act->half = half_retain(half);
}

static void add_meeting_act(struct track *track, enum act_kind kind, const struct operation *operation,
                            const struct site *call, bool has_choice)
{
    operation->meeting->references++;
    struct act *act = track_append(track, kind);
    act->has_choice = has_choice;
    act->member = operation->member;
    act->call = call;
    act->meeting = operation->meeting;
}

static bool will_be_withdrawn(struct track *track, uint64_t posted)
{
    while (track->withdrawn_passed < arrlenu(track->withdrawn) &&
           track->withdrawn[track->withdrawn_passed] < posted)
        track->withdrawn_passed++;
    return track->withdrawn_passed < arrlenu(track->withdrawn) &&
           track->withdrawn[track->withdrawn_passed] == posted;
}

static struct half *post(struct mpi_thread *thread, enum half_kind kind, const struct operation *operation,
                         bool is_withdrawn)
{
    struct track *track = thread->process->track;
    struct half *half = half_create(track, kind, operation, thread->stream->number);
    struct channel *channel = kind == HALF_SEND ? operation->out : operation->in;
    half->is_withdrawn = is_withdrawn;
    if (channel)
        half->envelope = channel->envelope;
    if (!is_withdrawn)
        half_line_up(track, half, channel);
    add_half_act(track, ACT_POST, half, operation->site, false);
    return half;
}

static void start_transfer(struct mpi_thread *thread, struct operation *operation)
{
    bool is_withdrawn = will_be_withdrawn(thread->process->track, operation->posted);
    struct half *send = operation->out && !is_withdrawn ? post(thread, HALF_SEND, operation, false) : NULL;
    operation->half = send;
    if (operation_receives(operation)) {
        operation->half = post(thread, HALF_RECEIVE, operation, is_withdrawn);
        operation->half->sibling = send;
    }
}

void acts_start(struct mpi_thread *thread, struct operation *operation)
{
    struct track *track = thread->process->track;
    operation->half = NULL;
    if (!operation->comm || operation->comm->is_uncertain || operation_is(operation, TRAIT_PARTITIONED))
        track->job->misses_order = true;
    if (!operation->comm)
        return;
    if (operation->site->kind == KIND_TRANSFER) {
        if (!operation->comm->is_uncertain)
            start_transfer(thread, operation);
        return;
    }
    operation->meeting = meeting_enter(track->job, operation);
    if (operation->meeting)
        add_meeting_act(track, ACT_ARRIVE, operation, operation->site, false);
}

static bool has_halves(const struct operation *operation)
{
    return operation->site->kind == KIND_TRANSFER || operation->site->kind == KIND_MATCHED_RECEIVE;
}

static void complete_transfer(struct track *track, const struct operation *operation,
                              const struct open_call *call, bool has_choice)
{
    struct half *half = operation->half;
    struct half *send = half->kind == HALF_SEND ? half : half->sibling;
    if (send) {
        add_half_act(track, ACT_AWAIT, send, call->operation.site, has_choice);
        half_release(track->job, send);
    }
    if (half == send)
        return;
    if (operation->in)
        half->envelope = operation->in->envelope;
    if (!call->has_failed)
        half_settle(track->job, half);
    if (operation->site->kind == KIND_TRANSFER)
        add_half_act(track, ACT_AWAIT, half, call->operation.site, has_choice);
    half_release(track->job, half);
}

static void complete(struct track *track, struct operation *operation, const struct open_call *call,
                     bool has_choice)
{
    if (!operation->half)
        return;
    if (has_halves(operation)) {
        complete_transfer(track, operation, call, has_choice);
    } else {
        operation->meeting->is_excused |= call->has_failed;
        meeting_settle(track->job, operation->meeting);
        add_meeting_act(track, ACT_DEPART, operation, call->operation.site, has_choice);
        meeting_release(operation->meeting);
    }
    operation->half = NULL;
}

void acts_complete_request(struct mpi_thread *thread, struct operation *operation,
                           const struct open_call *call)
{
    /* A wait for a request that is marked for cancellation is local. */
    bool has_choice = operation_is(&call->operation, TRAIT_POLL) || operation->is_cancelled ||
                      call->has_failed ||
                      (operation_is(&call->operation, TRAIT_ANY) && arrlen(call->requests) > 1);
    complete(thread->process->track, operation, call, has_choice);
}

struct half *acts_probe(struct mpi_thread *thread, const struct operation *probe)
{
    struct track *track = thread->process->track;
    if (!probe->in || probe->comm->is_uncertain)
        return NULL;
    bool takes = operation_is(probe, TRAIT_MATCHES);
    struct half *half = post(thread, takes ? HALF_RECEIVE : HALF_PROBE, probe, false);
    add_half_act(track, ACT_AWAIT, half, probe->site, operation_is(probe, TRAIT_POLL));
    if (takes)
        return half;
    half_release(track->job, half);
    return NULL;
}

void acts_receive_held(struct operation *operation, struct half *half)
{
    operation->half = half;
    half->payload = operation->received;
    half->receiving_site = operation->site;
}

void acts_hand_over(struct mpi_thread *thread, struct open_call *call, struct operation *requested)
{
    struct operation *operation = &call->operation;
    if (operation_is(operation, TRAIT_PLANS)) {
        requested->meeting = NULL;
        return;
    }
    if (operation->half && !has_halves(operation))
        meeting_contribute(operation->meeting, thread, call);
    operation->half = NULL;
}

void acts_miss_order(struct track *track)
{
    track->job->misses_order = true;
}

void acts_leave(struct mpi_thread *thread, struct open_call *call)
{
    struct operation *operation = &call->operation;
    if (operation->half && !has_halves(operation))
        meeting_contribute(operation->meeting, thread, call);
    for (size_t kind = ARRAY_TYPE_MAP + 1; thread->has_arrays && thread->depth == 0 && kind < ARRAY_KINDS;
         kind++)
        arrfree(thread->arrays[kind]);
    if (thread->depth == 0)
        thread->has_arrays = thread->is_in_place = false;
    complete(thread->process->track, operation, call, call->has_failed);
}

void acts_abandon(struct track *track, struct operation *operation, bool is_unfinished)
{
    struct half *half = operation->half;
    if (!half)
        return;
    if (has_halves(operation)) {
        half->is_unfinished = is_unfinished;
        if (half->kind == HALF_RECEIVE && !operation->is_cancelled)
            half_settle(track->job, half);
        if (half->sibling)
            half_release(track->job, half->sibling);
        half_release(track->job, half);
    } else {
        operation->meeting->is_unfinished |= is_unfinished;
        meeting_settle(track->job, operation->meeting);
        meeting_release(operation->meeting);
    }
    operation->half = NULL;
}

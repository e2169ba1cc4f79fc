/* The entries and returns of calls. This is the analysis's hot path. */
#include "model/mpi/events.h"

#include "model/mpi/collectives.h"
#include "model/mpi/history/acts.h"
#include "model/mpi/notes.h"
#include "model/mpi/requests.h"
#include "model/mpi/shapes.h"
#include "model/mpi/sweep.h"
#include "model/mpi/violations.h"
#include "model/mpi/whole_calls.h"
#include "model/mpi/windows/windows.h"

/* A report lists a few; a program that polls with ever new tags must not fill the memory. */
enum {
    MAX_POLLS = 4096
};

static void notice_intercomm_race(struct mpi_thread *thread)
{
    FOR_EACH (other, thread->process->threads) {
        const struct open_call *call = mpi_thread_call(*other);
        if (*other != thread && call && call->operation.site->kind == KIND_INTERCOMM_CREATE)
            thread->process->intercomms_raced = true;
    }
}

static void take_held_message(struct mpi_process *process, struct operation *receive, uint64_t handle)
{
    FOR_EACH (message, process->held) {
        if (message->handle == handle) {
            if (message->half)
                acts_receive_held(receive, message->half);
            arrdelswap(process->held, message - process->held);
            return;
        }
    }
}

/* A communicator keeps its handle until the call returns, as callbacks may still use it. By then another
 * thread may have been given the same handle, so the call remembers which communicator it means. */
static void release_subject(struct mpi_thread *thread, struct open_call *call, const struct mpi_shape *shape)
{
    struct mpi_process *process = thread->process;
    call->handle_field = shape_subject(shape);
    call->handle = (uint64_t)shape_field(shape, call->handle_field);
    call->released = binding_of(process, call->handle_field, call->handle).comm;
    if (call->handle_field == FIELD_DATATYPE) {
        handle_map_set(&process->datatypes, call->handle, NULL);
        process->epoch++;
    }
}

static void enter_collective(struct mpi_thread *thread, struct open_call *call, const struct mpi_shape *shape)
{
    if (call->operation.comm)
        collective_enter(&call->operation);
    if (thread->process->track)
        acts_start(thread, &call->operation);
    if (operation_is(&call->operation, TRAIT_FREES))
        release_subject(thread, call, shape);
}

static void enter_transfer(struct mpi_thread *thread, struct open_call *call)
{
    transfer_start(thread->process, &call->operation);
    if (thread->process->track)
        acts_start(thread, &call->operation);
}

static void enter_rare(struct mpi_model *model, struct mpi_thread *thread, struct open_call *call,
                       const struct mpi_shape *shape)
{
    struct mpi_process *process = thread->process;
    struct operation *operation = &call->operation;
    switch (shape->site->kind) {
    case KIND_INIT:
        if (process->init && process->job && !process->untimely.site && !process->finalize)
            process->untimely = (struct untimely_call){shape->site, PHASE_OPEN};
        process->init = process->init ? process->init : shape->site;
        mpi_process_tell_stage(model->run, process);
        break;
    case KIND_SESSION_INIT:
        model->has_sessions = true;
        process->uses_sessions = true;
        process->open_sessions++;
        break;
    case KIND_SESSION_FINALIZE:
        process->open_sessions--;
        if (!process->init)
            process->finalize = process->open_sessions ? NULL : shape->site;
        break;
    case KIND_FINALIZE:
        process->finalize = process->finalize ? process->finalize : shape->site;
        break;
    case KIND_ABORT:
        process->abort.code = (int)shape_field(shape, FIELD_ERROR_CODE);
        break;
    case KIND_MATCHED_RECEIVE:
        take_held_message(process, operation, (uint64_t)shape_field(shape, FIELD_MESSAGE));
        break;
    case KIND_CREATE_GROUP: {
        struct binding group = operation->comm ? binding_of_group(thread, operation) : (struct binding){0};
        operation->comm = group.comm;
        operation->member = group.member;
        forget_listed_groups(thread);
        enter_collective(thread, call, shape);
        break;
    }
    case KIND_INTERCOMM_CREATE:
        notice_intercomm_race(thread);
        enter_collective(thread, call, shape);
        break;
    case KIND_RELEASE:
        release_subject(thread, call, shape);
        break;
    default:
        break;
    }
}

static void renew_plan(struct mpi_thread *thread, struct plan *plan, uint64_t shape_id)
{
    struct mpi_process *process = thread->process;
    if (process->job)
        job_sweep_if_due(process);
    shape_plan(process, thread->shapes[shape_id], &plan->operation);
    plan->shape = (uint32_t)shape_id;
    plan->is_on_window = shape_has(thread->shapes[shape_id], FIELD_WINDOW);
    plan->epoch = process->epoch;
}

static inline struct open_call *open_call(struct mpi_thread *thread)
{
    if (thread->depth == thread->deepest) {
        thread->calls = reallocate(thread->calls, ++thread->deepest * sizeof *thread->calls);
        thread->calls[thread->depth] = (struct open_call){0};
    }
    return &thread->calls[thread->depth++];
}

static inline bool enter(struct mpi_model *model, struct mpi_thread *thread, uint64_t shape_id,
                         struct lap *lap, struct cursor *in)
{
    if (shape_id >= arrlenu(thread->shapes) || thread->depth == MAX_CALL_DEPTH)
        return false;
    struct plan *plan = &thread->plans[shape_id & thread->process->plan_mask];
    if (plan->epoch != thread->process->epoch || plan->shape != shape_id) {
        lap->is_broken |= plan->shape != shape_id;
        renew_plan(thread, plan, shape_id);
    }
    const struct site *site = plan->operation.site;
    thread->stream->entries++;
    if (whole_call(thread, &plan->operation, lap, in)) {
        thread->last_call = site;
        thread->communicates = true;
        ARRAY_CLEAR(thread->polls);
        lap_go_on(lap, thread, in);
        return true;
    }
    lap->is_broken = true;
    struct open_call *call = open_call(thread);
    call->operation = plan->operation;
    call->is_on_window = plan->is_on_window;
    call->shape = (uint32_t)shape_id;
    call->released = NULL;

    call->has_failed = false;
    call->has_succeeded = false;
    ARRAY_CLEAR(call->requests);

    enum mpi_kind kind = site->kind;
    if (kind == KIND_QUERY)
        return true;
    thread->last_call = site;
    thread->communicates |= kind != KIND_OTHER;
    if (kind == KIND_TRANSFER && !(site->traits & TRAIT_PERSISTENT))
        enter_transfer(thread, call);
    else if (kind == KIND_COLLECTIVE)
        enter_collective(thread, call, thread->shapes[shape_id]);
    else if (kind != KIND_COMPLETION)
        enter_rare(model, thread, call, thread->shapes[shape_id]);
    return true;
}

static void remember_poll(struct mpi_thread *thread, const struct open_call *call)
{
    if (arrlen(thread->polls) > MAX_POLLS)
        return;
    if (call->operation.site->kind == KIND_PROBE)
        arrput(thread->polls, ((struct poll){call->operation, NO_REQUEST}));
    FOR_EACH (request, call->requests)
        arrput(thread->polls, ((struct poll){call->operation, *request}));
}

static void leave_rare(struct mpi_thread *thread, const struct open_call *call)
{
    struct mpi_process *process = thread->process;
    if (call->released && !call->has_failed &&
        binding_of(process, call->handle_field, call->handle).comm == call->released)
        release_handle(process, call->handle_field, call->handle);
    if (call->operation.site->kind == KIND_FINALIZE)
        process->is_finishing = process->open_sessions == 0;
    else if (call->operation.site->kind == KIND_BUFFER_DETACH)
        hmfree(process->buffered);
}

static inline bool leave(struct mpi_model *model, struct mpi_thread *thread)
{
    if (thread->depth == 0)
        return false;
    struct open_call *call = &thread->calls[--thread->depth];
    const struct site *site = call->operation.site;
    if (thread->process->track)
        acts_leave(thread, call);
    if (call->is_faulty || call->violations)
        violations_settle(thread->process, call);
    if ((site->traits & TRAIT_ANYTIME) && thread->process->unfinished_untimely.site == site)
        thread->process->unfinished_untimely.site = NULL;
    if (site->kind == KIND_QUERY)
        return true;
    if (call->is_on_window)
        window_call_leave(model, thread, call);
    if ((site->traits & TRAIT_POLL) && !call->has_succeeded) {
        remember_poll(thread, call);
        return true;
    }
    ARRAY_CLEAR(thread->polls);
    if (site->kind != KIND_TRANSFER)
        leave_rare(thread, call);
    else if (!(site->traits & (TRAIT_NONBLOCKING | TRAIT_PERSISTENT)))
        transfer_complete(&call->operation);
    return true;
}

static enum replay_step take_note(struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    if (note->type < NOTE_FIRST_OF_MODEL)
        return common_note_apply(model->run, thread->stream, note);
    bool is_sound = mpi_note_apply(model, thread, note);
    if (note->type == NOTE_NEW_HANDLE)
        forget_listed_groups(thread);
    return is_sound ? STEP_GO_ON : STEP_MALFORMED;
}

static inline enum replay_step take_record(struct mpi_model *model, struct mpi_thread *thread,
                                           struct lap *lap, struct cursor *in)
{
    uint64_t lead = 0;
    if (!cursor_varint(in, &lead))
        return STEP_MALFORMED;
    if (lead >= RECORD_FIRST_ENTRY)
        return enter(model, thread, lead - RECORD_FIRST_ENTRY, lap, in) ? STEP_GO_ON : STEP_MALFORMED;
    lap->is_broken = true;
    if (lead == RECORD_RETURN)
        return leave(model, thread) ? STEP_GO_ON : STEP_MALFORMED;
    if (lead == NOTE_SHAPE)
        return shape_define(thread, in) ? STEP_GO_ON : STEP_MALFORMED;
    struct note note;
    return note_decode(in, (unsigned)lead, &note) ? take_note(model, thread, &note) : STEP_MALFORMED;
}

enum replay_step mpi_replay(struct mpi_model *model, struct stream *stream, struct cursor *in)
{
    struct mpi_thread *thread = mpi_thread_of(model, stream);
    struct cursor rest = *in;
    struct lap lap;
    lap_start(&lap, thread, rest.at);
    enum replay_step step = STEP_GO_ON;
    while (step == STEP_GO_ON && rest.at < rest.end && !thread->process->is_sated)
        step = take_record(model, thread, &lap, &rest);
    if (stream->thread_id == 0) {
        for (; thread->depth > 0; thread->depth--) {
            if (thread->process->track)
                acts_abandon(thread->process->track, &mpi_thread_call(thread)->operation, false);
        }
        ARRAY_CLEAR(thread->polls);
    }
    *in = rest;
    return step;
}

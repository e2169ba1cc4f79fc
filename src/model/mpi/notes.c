#include "model/mpi/notes.h"

#include "model/mpi/buffer_notes.h"
#include "model/mpi/datatypes.h"
#include "model/mpi/history/acts.h"
#include "model/mpi/requests.h"
#include "model/mpi/violations.h"
#include "model/mpi/windows/windows.h"

enum {
    WORLD_RANK,
    WORLD_SIZE,
    WORLD_IS_CONCURRENT,
    WORLD_HANDLE,
    WORLD_SELF_HANDLE
};

static bool open_world(struct mpi_model *model, struct mpi_process *process, const struct note *note)
{
    if (process->job && process->uses_sessions)
        return true;
    if (!mpi_process_join(model, process, note_value(note, WORLD_RANK), note_value(note, WORLD_SIZE)))
        return false;

    process->allows_concurrent_calls = note_value(note, WORLD_IS_CONCURRENT);
    bind_predefined_comms(process, note_value(note, WORLD_HANDLE), note_value(note, WORLD_SELF_HANDLE));
    return true;
}

static bool list_members(struct mpi_thread *thread, const struct note *note)
{
    struct listed_group *group = &thread->listed[note_value(note, 0) != 0];
    for (size_t i = 1; i + 1 < note->count; i += 2) {
        uint64_t first = note->values[i] < MAX_RANKS ? note->values[i] : MAX_RANKS;
        uint64_t length = note->values[i + 1];
        if (length > (uint64_t)(MAX_RANKS - group->size))
            return false;
        listed_group_extend(group, (struct rank_run){(int)first, (int)length});
    }
    return true;
}

static bool extend_array(const struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    uint64_t kind = note_value(note, 0);
    if (note->count < 2 || kind >= ARRAY_KINDS || (kind != ARRAY_TYPE_MAP && !model->history))
        return true;
    size_t added = note->count - 1;
    thread->has_arrays |= kind != ARRAY_TYPE_MAP;
    memcpy(arraddnptr(thread->arrays[kind], added), note->values + 1, added * sizeof *note->values);
    return arrlen(thread->arrays[kind]) <= MAX_RANKS;
}

static void list_requests(struct mpi_thread *thread, struct open_call *call, const struct note *note)
{
    enum mpi_kind kind = call->operation.site->kind;
    uint32_t *listed = arraddnptr(call->requests, note->count);
    for (size_t i = 0; i < note->count; i++) {
        struct request *request = request_numbered(thread->process, note->values[i]);
        listed[i] = request ? (uint32_t)note->values[i] : NO_REQUEST;
        if (request && kind != KIND_COMPLETION)
            request_act(thread, kind, request);
    }
}

static void complete(struct mpi_thread *thread, struct open_call *call, uint64_t number)
{
    struct mpi_process *process = thread->process;
    struct request *request = request_numbered(process, number);
    if (request && process->track)
        acts_complete_request(thread, &request->operation, call);
    if (request)
        request_complete(process, request);
    call->has_succeeded = true;
}

static bool take_new_request(struct mpi_thread *thread, struct open_call *call, uint64_t number)
{
    struct mpi_process *process = thread->process;
    if (process->track && request_numbered(process, number))
        acts_abandon(process->track, &process->requests[number].operation, false);
    if (!request_add(process, number, &call->operation))
        return false;
    if (process->track)
        acts_hand_over(thread, call, &process->requests[number].operation);
    return true;
}

static void take_found(struct mpi_thread *thread, struct open_call *call)
{
    struct mpi_process *process = thread->process;
    call->has_succeeded = true;
    if (!process->track || operation_is(&call->operation, TRAIT_MATCHES))
        return;
    acts_probe(thread, &call->operation);
    /* The rank has seen the request complete, but a wildcard's match is told only later. */
    FOR_EACH (number, call->requests) {
        struct request *request = request_numbered(process, *number);
        if (request && operation_receives(&request->operation) && !request->operation.in)
            acts_miss_order(process->track);
        else if (request)
            acts_complete_request(thread, &request->operation, call);
    }
}

static void take_status(struct mpi_process *process, struct open_call *call, const struct note *note)
{
    struct request *request = request_numbered(process, note_value(note, 0));
    if (request || note_value(note, 0) == NO_REQUEST)
        transfer_match(request ? &request->operation : &call->operation, note_value(note, 1),
                       note_value(note, 2));
}

static void take_new_handle(struct mpi_thread *thread, struct operation *operation, const struct note *note)
{
    uint64_t field = note_value(note, 0);
    if (field != FIELD_MESSAGE) {
        bind_new_handle(thread, operation, (enum mpi_field)(field % FIELD_LIMIT), note_value(note, 1));
        return;
    }
    if (operation->in) {
        struct held_message message = {note_value(note, 1), operation->in, operation->in->received,
                                       operation->site,
                                       thread->process->track ? acts_probe(thread, operation) : NULL};
        arrput(thread->process->held, message);
    }
    transfer_complete(operation);
}

static void take_failure(struct mpi_process *process, struct open_call *call, enum mpi_failure failure)
{
    struct operation *operation = &call->operation;
    enum mpi_kind kind = operation->site->kind;
    call->has_failed = true;
    call->has_succeeded = true;
    if (failure == FAILURE_TRUNCATED)
        return;
    if (kind == KIND_TRANSFER && failure == FAILURE_REJECTED && !operation_is(operation, TRAIT_PERSISTENT))
        transfer_retract(process, operation);
    else if (kind == KIND_COLLECTIVE && failure == FAILURE_REJECTED)
        communicator_doubt_after(operation->comm, operation->ordinal);
    else if (kind == KIND_TRANSFER ? !operation_is(operation, TRAIT_PERSISTENT)
                                   : kind != KIND_PROBE && failure == FAILURE_REJECTED)
        communicator_doubt(operation->comm);
    FOR_EACH (number, call->requests) {
        const struct request *request = request_numbered(process, *number);
        if (request)
            communicator_doubt(request->operation.comm);
    }
}

static void take_untimely(struct mpi_thread *thread, const struct site *site, enum mpi_phase phase)
{
    struct mpi_process *process = thread->process;
    bool is_first_init = site->kind == KIND_INIT && phase == PHASE_BEFORE_INIT;
    if (is_first_init || thread->depth > 1 || process->untimely.site)
        return;
    if (site->traits & TRAIT_ANYTIME)
        process->unfinished_untimely = (struct untimely_call){site, phase};
    else
        process->untimely = (struct untimely_call){site, phase};
}

static void take_abort(struct run *run, struct mpi_thread *thread, const struct site *site,
                       const struct note *note)
{
    struct mpi_abort *abort = &thread->process->abort;
    uint64_t violation = note_value(note, 1) - 1;
    if (!abort->site)
        *abort = (struct mpi_abort){site,
                                    run_note_text(run, note),
                                    thread->stream,
                                    abort->code,
                                    node_time(thread->stream->node, note_value(note, 0)),
                                    violation < VIOLATION_KINDS,
                                    (enum violation_kind)violation};
}

static bool apply_to_call(struct mpi_model *model, struct mpi_thread *thread, struct open_call *call,
                          const struct note *note)
{
    struct mpi_process *process = thread->process;
    switch (note->type) {

    case NOTE_NEW_REQUEST:
        return take_new_request(thread, call, note_value(note, 0));
    case NOTE_REQUESTS:
        list_requests(thread, call, note);
        break;
    case NOTE_COMPLETED:
        for (size_t i = 0; i < note->count; i++)
            complete(thread, call, note->values[i]);
        break;
    case NOTE_COMPLETED_ALL:
        FOR_EACH (number, call->requests)
            complete(thread, call, *number);
        break;
    case NOTE_STATUS:
        take_status(process, call, note);
        break;
    case NOTE_CANCELLED:
        if (request_numbered(process, note_value(note, 0)))
            process->requests[note->values[0]].was_cancelled = true;
        break;
    case NOTE_FOUND:
        take_found(thread, call);
        break;
    case NOTE_NEW_HANDLE:
        take_new_handle(thread, &call->operation, note);
        break;
    case NOTE_FAILED:
        take_failure(process, call, (enum mpi_failure)note_value(note, 0));
        break;
    case NOTE_ABORT:
        take_abort(model->run, thread, call->operation.site, note);
        break;
    case NOTE_OUTSIDE:
        take_untimely(thread, call->operation.site,
                      note_value(note, 0) ? PHASE_AFTER_FINALIZE : PHASE_BEFORE_INIT);
        break;
    case NOTE_FINISHING:
        process->is_finishing = process->finalize && process->open_sessions == 0;
        break;
    case NOTE_WORLD:
        return (process->init || process->uses_sessions) && open_world(model, process, note);
    default:
        break;
    }
    return true;
}

bool mpi_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    struct mpi_process *process = thread->process;
    switch (note->type) {
    case NOTE_MEMBERS:
        return list_members(thread, note);
    case NOTE_LIBRARY_THREAD:
        arrput(process->library_threads,
               ((struct library_thread){(pid_t)note_value(note, 0), note_value(note, 1)}));
        return true;
    case NOTE_DATATYPE:
        datatype_define(model, thread, note);
        return true;
    case NOTE_IN_PLACE:
        thread->is_in_place = true;
        thread->in_place_entry = thread->stream->entries + 1;
        return true;
    case NOTE_ARRAY:
        return extend_array(model, thread, note);
    case NOTE_VIOLATION:
        return violation_take(thread, note);
    case NOTE_FIRST_OF_BUFFERS ... NOTE_FIRST_OF_WINDOWS - 1:
        return buffer_note_apply(model, thread, note);
    case NOTE_FIRST_OF_WINDOWS ... NOTE_LAST_OF_WINDOWS:
        return window_note_apply(model, thread, note);
    case NOTE_OPERATION:
        handle_map_set(&process->reductions, note_value(note, 0), run_note_text(model->run, note));
        return true;
    case NOTE_REQUESTS_LOST:
        run_add_trouble(model->run, "a process had more requests open at once than the probe follows");
        process->process->is_unrecorded = true;
        return true;
    default:
        return thread->depth > 0 && apply_to_call(model, thread, mpi_thread_call(thread), note);
    }
}

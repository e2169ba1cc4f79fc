/* Receives every MPI call from the loader, and decides whether it is the program's and how to record it. */
#include "probe/mpi/gate/gate.h"
#include "probe/mpi/guard/guard.h"
#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"

static void record_plainly(struct call *call)
{
    call_enter(call);
    call_run(call);
    call_leave(call);
}

static void record_other(struct call *call)
{
    if (call_has(call, ROLE_NEW_ERROR_HANDLER) || call_has(call, ROLE_FOUND_ERROR_HANDLER))
        record_error_handler_access(call);
    else
        record_plainly(call);
}

HOT static void record_query(struct call *call)
{
    call_enter_idle(call, false);
    call_run(call);
    call_leave(call);
}

static _Atomic bool has_stopped_recording;

/* MPICH's thread communicators make ranks of threads, for which no rule of the model holds. */
static void stop_recording(struct call *call)
{
    ring_report_trouble(probe_host->ring_folder, "a process is not checked after it calls %s",
                        call->function->info.name);
    has_stopped_recording = true;
    ring_writer_give_up(&call->recorder->ring);
    record_plainly(call);
}

static call_recorder *const RECORDERS[KIND_COUNT] = {
    [KIND_OTHER] = record_other,
    [KIND_QUERY] = record_query,
    [KIND_INIT] = record_init,
    [KIND_FINALIZE] = record_finalize,
    [KIND_ABORT] = record_abort,
    [KIND_SESSION_INIT] = record_session_init,
    [KIND_SESSION_FINALIZE] = record_session_finalize,
    [KIND_TRANSFER] = record_transfer,
    [KIND_PROBE] = record_probe,
    [KIND_MATCHED_RECEIVE] = record_matched_receive,
    [KIND_START] = record_start,
    [KIND_COMPLETION] = record_completion,
    [KIND_CANCEL] = record_cancel,
    [KIND_REQUEST_FREE] = record_request_free,
    [KIND_COLLECTIVE] = record_collective,
    [KIND_CREATE_GROUP] = record_create_group,
    [KIND_INTERCOMM_CREATE] = record_collective,
    [KIND_RELEASE] = record_plainly,
    [KIND_BUFFER_DETACH] = record_plainly,
    [KIND_TYPE_COMMIT] = record_plainly,
};

static call_recorder *recorder_of_function[FUNCTION_COUNT];

static void choose_recorders(void)
{
    for (size_t index = 0; index < FUNCTION_COUNT; index++) {
        const struct mpi_function *function = &mpi_functions[index];
        bool is_on_window =
            function->word_of[FIELD_WINDOW] != NO_WORD || function->word_of[ROLE_NEW_WINDOW] != NO_WORD;
        recorder_of_function[index] = is_on_window ? record_window_call : RECORDERS[function->info.kind];
    }
    recorder_of_function[FUNCTION_MPIX_Threadcomm_init] = stop_recording;
}

/* MPI libraries call MPI too. Such a call is part of the one that the program made. */
static bool is_library_work(const struct mpi_function *function, const struct call_frame *frame,
                            bool by_profiling_name)
{
    uintptr_t caller = frame->words[WORD_RETURN_ADDRESS];
    switch (library_kind_at(caller)) {
    case LIBRARY_MPI:
        /* A callback that ends in a jump to MPI seems to be the library, except that it was reached by a
         * pointer. */
        return by_profiling_name || returns_from_named_call(caller);
    case LIBRARY_MPI_BINDING:
        /* Outside MPI's lifetime it is the conversion that stops the program, before the real call is made.
         */
        return (function->info.traits & TRAIT_CONVERSION) && mpi_world_is_open();
    default:
        return false;
    }
}

static void fetch_handle(const struct mpi_function *function, struct call_frame *frame)
{
    const void *variable = (const void *)frame->words[function->handle_pointer_word];
    frame->words[WORD_SPARE] = 0;
    if (variable)
        memcpy(&frame->words[WORD_SPARE], variable, function->handle_size);
}

static inline struct call *open_call(struct mpi_thread *thread, unsigned depth, unsigned entry,
                                     struct call_frame *frame)
{
    struct open_call *open = &thread->open[depth];
    thread->depth = depth + 1;
    open->return_address = frame->words[WORD_RETURN_ADDRESS];
    open->call.function = &mpi_functions[entry / 2];
    open->call.frame = frame;
    open->call.target = probe_host->targets[entry];
    open->call.start_tick = 0;
    open->call.entry = (uint16_t)entry;
    open->call.has_entry = false;
    return &open->call;
}

static inline struct call_result close_call(struct mpi_thread *thread, unsigned depth,
                                            const struct call *call)
{
    struct call_result result = call->result;
    thread->depth = depth;
    thread_set_busy(thread, false);
    return result;
}

static __attribute__((noinline)) struct call_result intercept_afresh(unsigned entry, struct call_frame *frame)
{
    const struct mpi_function *function = &mpi_functions[entry / 2];
    bool by_profiling_name = entry % 2;
    void *target = probe_host->targets[entry];
    struct recorder *recorder = thread_recorder;
    struct mpi_thread *thread = recorder ? recorder->model_state : NULL;

    bool is_plain =
        thread && thread->depth == 0 && !by_profiling_name && !(function->info.traits & TRAIT_CONVERSION);
    if (!target || has_stopped_recording || probe_host->leads_to_tool[entry] || (thread && thread->busy) ||
        (!is_plain && is_library_work(function, frame, by_profiling_name)))
        return probe_host->forward(entry, frame);
    if (!recorder) {
        recorder = recorder_adopt();
        if (!recorder)
            return call_forward(target, frame);
        thread = recorder->model_state;
        thread_reset(recorder);
    }

    if (python_is_present)
        python_read_stack(&recorder->sites.script, frame->words[WORD_RETURN_ADDRESS]);
    thread_set_busy(thread, true);
    if (thread->depth > 0)
        thread_close_abandoned_calls(recorder, thread_live_depth(thread, frame));
    unsigned depth = thread->depth;
    if (depth == MAX_CALL_DEPTH) {
        ring_writer_give_up(&recorder->ring);
        thread_set_busy(thread, false);
        return call_forward(target, frame);
    }
    struct call *call = open_call(thread, depth, entry, frame);
    if (function->handle_pointer_word != NO_WORD)
        fetch_handle(function, frame);
    if (gate_is_ringing())
        gate_record(call, recorder_of_function[entry / 2]);
    else
        recorder_of_function[entry / 2](call);
    return close_call(thread, depth, call);
}

static inline void record_routine(struct call *call, const struct memo *memo)
{
    call_enter_routine(call);
    pending_check_held(call, &memo->buffers);
    call_invoke(call);
    if (memo->routine.kind == ROUTINE_NONBLOCKING && call_succeeded(call)) {
        request_note_plain(call, (const MPI_Request *)call->frame->words[memo->routine.request_word],
                           &memo->buffers);
        pending_sample(call, &memo->buffers);
    }
    call_leave(call);
}

HOT static struct call_result intercept(unsigned entry, struct call_frame *frame)
{
    struct recorder *recorder = thread_recorder;
    struct mpi_thread *thread = recorder ? recorder->model_state : NULL;
    if (!thread || thread->busy || thread->depth > 0 || turns_are_threaded() || gate_is_ringing())
        return intercept_afresh(entry, frame);
    thread_set_busy(thread, true);
    const struct memo *memo = routine_find(recorder, entry, frame);
    if (!memo) {
        thread_set_busy(thread, false);
        return intercept_afresh(entry, frame);
    }
    struct call *call = open_call(thread, 0, entry, frame);
    if (memo->routine.kind == ROUTINE_WAIT)
        record_routine_wait(call);
    else
        record_routine(call, memo);
    return close_call(thread, 0, call);
}

__attribute__((visibility("default"))) probe_attach_function parlens_probe_attach;

call_handler *parlens_probe_attach(const struct probe_host *host)
{
    library_adopt(host);
    mpi_functions_prepare();
    choose_recorders();
    if (!recording_start(host->ring_folder, MODEL_MPI, sizeof(struct mpi_thread)))
        return NULL;
    gate_listen();
    return guard_wrap(intercept);
}

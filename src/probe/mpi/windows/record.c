/* The calls that make, use and free windows. */
#include <inttypes.h>

#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"
#include "probe/mpi/violation.h"
#include "probe/mpi/windows/epochs.h"
#include "probe/mpi/windows/memory.h"
#include "probe/mpi/windows/signatures.h"
#include "probe/mpi/windows/sync_arguments.h"

static size_t function_of(const struct call *call)
{
    return (size_t)(call->function - mpi_functions);
}

/* Takes the tables. NULL if the window is not followed. */
static struct window *window_of(struct call *call)
{
    call_hold_tables(call);
    const struct handle *handle =
        mpi_is_usable() ? call_live_handle(call, HANDLE_WINDOW, FIELD_WINDOW) : NULL;
    return handle ? handle->state : NULL;
}

static void doubt(struct call *call, struct window *window)
{
    if (window->is_in_doubt)
        return;
    window->is_in_doubt = true;
    window_note(call, NOTE_WINDOW_ACTION, VALUES(ACTION_DOUBT));
    pending_release(call, window, ALL_TARGETS);
}

static enum window_flavour flavour_of(const struct call *call)
{
    if (!call_has(call, ROLE_WINDOW_SIZE))
        return FLAVOUR_DYNAMIC;
    return strstr(call->function->info.name, "_shared") ? FLAVOUR_SHARED : FLAVOUR_PRIVATE;
}

static __attribute__((noinline)) void record_making(struct call *call)
{
    call_enter(call);
    const struct buffer_list *buffers = call_inspect(call);
    window_note_memory(call, flavour_of(call));
    call_perform(call, buffers);
    note_new_object(call);
    if (call_succeeded(call) && mpi_is_usable()) {
        call_hold_tables(call);
        window_follow_new(call, flavour_of(call));
    }
    call_leave(call);
}

static __attribute__((cold, noinline)) void report_displacement(struct call *call, int64_t displacement)
{
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .fix = "count from the start of the target's window, in its displacement unit.",
        .is_excusable = true};
    violation_report(call, &violation, "%s is given the target displacement %" PRId64,
                     call->function->info.name, displacement);
}

/* Returns whether the access keeps to its epoch. */
static bool check_access(struct call *call, struct window *window, int target)
{
    int64_t displacement = (int64_t)call_word(call, ROLE_TARGET_OFFSET);
    enum access_epoch epoch = window->is_in_doubt ? EPOCH_UNKNOWN : window_epoch_for(window, target);
    enum access_epoch least = call_is(call, TRAIT_NONBLOCKING) ? EPOCH_SHARED_LOCK : EPOCH_FENCE;
    bool is_empty = call_has(call, FIELD_TARGET_COUNT) && call_count(call, FIELD_TARGET_COUNT) == 0;
    if (epoch < least && !window->is_in_doubt) {
        report_access_epoch(call, window, target);
    } else if (displacement < 0 && window->flavour != FLAVOUR_DYNAMIC && !is_empty) {
        report_displacement(call, displacement);
    } else {
        uint64_t step = (uint64_t)displacement - (uint64_t)window->last_displacement;
        window->last_displacement = displacement;
        window_note(call, NOTE_WINDOW_ACCESS, VALUES(varint_from_signed((int64_t)step), epoch));
    }
    return epoch >= least;
}

static bool shape_was_inspected(const struct call *call)
{
    const struct mpi_thread *thread = call->recorder->model_state;
    return thread->memos[call->recorder->sites.latest->id].epoch ==
           atomic_load_explicit(&handles_epoch, memory_order_relaxed);
}

/* The list leaves out a buffer whose datatype is unknown. */
static uint64_t bytes_of(const struct buffer_list *buffers)
{
    uint64_t bytes = buffers->count ? 0 : MOVING_UNIT;
    for (size_t i = 0; i < buffers->count; i++)
        bytes += (uint64_t)buffers->uses[i].map->size * (uint64_t)buffers->uses[i].count;
    return bytes;
}

HOT static void record_access(struct call *call)
{
    call_enter(call);
    bool is_repeat = shape_was_inspected(call);
    const struct buffer_list *buffers = call_inspect(call);
    struct window *window = window_of(call);
    int target = call_int(call, FIELD_DESTINATION);
    if (!window || target < 0 || target >= window->size) {
        call_perform(call, buffers);
        call_leave(call);
        return;
    }
    if (!is_repeat)
        check_access_signatures(call);
    bool is_in_epoch = check_access(call, window, target);
    struct past_call access = past_call_of(call, target);
    uint64_t epoch = atomic_load_explicit(&handles_epoch, memory_order_relaxed);
    call_perform(call, buffers);

    call_hold_tables(call);
    if (!call_succeeded(call))
        window = NULL;
    else if (epoch != atomic_load_explicit(&handles_epoch, memory_order_relaxed))
        window = window_of(call);
    if (window && is_in_epoch) {
        window->unfinished = access;
        window->was_accessed = true;
        window->moving_bytes += bytes_of(buffers);
        if (!window->is_in_doubt)
            pending_hold(call, buffers, window, target);
    } else if (window) {
        doubt(call, window);
    }
    call_leave(call);
}

static void note_sync(struct call *call, const struct window *window, const struct sync *sync)
{
    uint64_t values[NOTE_MAX_VALUES];
    for (int done = 0; done < sync->member_count;) {
        size_t count = 0;
        values[count++] = ACTION_GROUP;
        while (count < NOTE_MAX_VALUES && done < sync->member_count)
            values[count++] = (uint64_t)sync->members[done++];
        window_note(call, NOTE_WINDOW_ACTION, values, count);
    }
    if (sync->target != NO_TARGET)
        window_note(call, NOTE_WINDOW_ACTION,
                    VALUES(sync->action, sync->assertions, sync->lock, window->moving_bytes / MOVING_UNIT));
}

static bool completes_at_origin(const struct sync *sync)
{
    return sync->target != NO_TARGET && sync->action != ACTION_POST && sync->action != ACTION_START &&
           sync->action != ACTION_WAIT && sync->action != ACTION_LOCK;
}

static void record_sync(struct call *call, enum window_action action)
{
    call_enter(call);
    const struct buffer_list *buffers = call_inspect(call);
    struct window *window = window_of(call);
    struct sync sync = {.action = action};
    bool is_sound = window && sync_read_arguments(call, window, &sync) && !window->is_in_doubt &&
                    check_sync_epoch(call, window, &sync);
    if (is_sound || (window && window->is_in_doubt && action == ACTION_FREE))
        note_sync(call, window, &sync);
    call_perform(call, buffers);

    if (window && completes_at_origin(&sync))
        pending_release(call, window, sync.target);
    /* A wrong call that the library rejected has changed nothing. */
    window = action == ACTION_FREE && call_succeeded(call) ? NULL : window_of(call);
    if (window && is_sound != call_succeeded(call))
        doubt(call, window);
    else if (window && is_sound)
        window_apply(window, call, &sync);
    call_leave(call);
}

static void record_test(struct call *call)
{
    static const struct sync WAIT = {.action = ACTION_WAIT, .target = ALL_TARGETS};
    call_enter_idle(call, false);
    const struct buffer_list *buffers = call_inspect(call);
    struct window *window = window_of(call);
    bool is_sound = window && !window->is_in_doubt && check_sync_epoch(call, window, &WAIT);
    call_perform(call, buffers);

    window = call_succeeded(call) ? window_of(call) : NULL;
    if (window && !is_sound) {
        doubt(call, window);
    } else if (window && *(const int *)call_pointer(call, ROLE_FLAG)) {
        call_confirm(call);
        note_sync(call, window, &WAIT);
        window_apply(window, call, &WAIT);
    }
    call_leave(call);
}

static void record_attach(struct call *call)
{
    call_enter(call);
    const struct buffer_list *buffers = call_inspect(call);
    const struct window *window = window_of(call);
    if (window)
        window_note_attach(call, window);
    call_perform(call, buffers);
    call_leave(call);
}

static void record_detach(struct call *call)
{
    call_enter(call);
    call_run(call);
    if (call_succeeded(call) && window_of(call))
        window_note(call, NOTE_WINDOW_ACTION, VALUES(ACTION_DETACH, call_word(call, ROLE_WINDOW_BASE)));
    call_leave(call);
}

static void record_query(struct call *call)
{
    call_enter_idle(call, false);
    call_run(call);
    call_leave(call);
}

static const enum window_action SYNC_ACTIONS[FUNCTION_COUNT] = {
    [FUNCTION_MPI_Win_fence] = ACTION_FENCE,
    [FUNCTION_MPI_Win_post] = ACTION_POST,
    [FUNCTION_MPI_Win_start] = ACTION_START,
    [FUNCTION_MPI_Win_complete] = ACTION_COMPLETE,
    [FUNCTION_MPI_Win_wait] = ACTION_WAIT,
    [FUNCTION_MPI_Win_lock] = ACTION_LOCK,
    [FUNCTION_MPI_Win_lock_all] = ACTION_LOCK,
    [FUNCTION_MPI_Win_unlock] = ACTION_UNLOCK,
    [FUNCTION_MPI_Win_unlock_all] = ACTION_UNLOCK,
    [FUNCTION_MPI_Win_flush] = ACTION_FLUSH,
    [FUNCTION_MPI_Win_flush_all] = ACTION_FLUSH,
    [FUNCTION_MPI_Win_flush_local] = ACTION_FLUSH_LOCAL,
    [FUNCTION_MPI_Win_flush_local_all] = ACTION_FLUSH_LOCAL,
    [FUNCTION_MPI_Win_free] = ACTION_FREE,
};

void record_window_call(struct call *call)
{
    size_t function = function_of(call);
    if (call->function->info.kind == KIND_ONE_SIDED)
        record_access(call);
    else if (SYNC_ACTIONS[function])
        record_sync(call, SYNC_ACTIONS[function]);
    else if (call_has(call, ROLE_NEW_WINDOW))
        record_making(call);
    else if (function == FUNCTION_MPI_Win_test)
        record_test(call);
    else if (function == FUNCTION_MPI_Win_attach)
        record_attach(call);
    else if (function == FUNCTION_MPI_Win_detach)
        record_detach(call);
    else
        record_query(call);
}

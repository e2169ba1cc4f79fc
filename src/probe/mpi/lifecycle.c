/* MPI_Init, MPI_Finalize and MPI_Abort. */
#include "base/proc.h"
#include "probe/mpi/checks/leaks.h"
#include "probe/mpi/checks/pending.h"
#include "probe/mpi/checks/thread_level.h"
#include "probe/mpi/checks/variables.h"
#include "probe/mpi/lifetimes.h"
#include "probe/mpi/recorders.h"
#include "probe/mpi/sessions.h"
#include "probe/mpi/thread.h"
#include "probe/mpi/windows/epochs.h"
#include "probe/recorder/fate.h"

enum {
    MAX_THREADS_BEFORE_INIT = 1024
};

static const char OWN_THREADS[] = "/proc/self/task";

struct thread_census {
    struct ring_writer *ring;
    size_t count;
    pid_t known[MAX_THREADS_BEFORE_INIT];
};

static void remember_thread(pid_t id, void *context)
{
    struct thread_census *census = context;
    if (census->count < MAX_THREADS_BEFORE_INIT)
        census->known[census->count++] = id;
}

static void note_if_new_thread(pid_t id, void *context)
{
    const struct thread_census *census = context;
    for (size_t i = 0; i < census->count; i++) {
        if (census->known[i] == id)
            return;
    }
    /* Unless the caller was alone, another thread of the program may have started it. */
    ring_write_note(census->ring, NOTE_LIBRARY_THREAD, VALUES((uint64_t)id, census->count == 1), NULL);
}

static int note_finishing(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    thread_note_from_callback(NOTE_FINISHING, NULL, 0, NULL);
    /* Here, as a request that is still open may keep the library from returning. */
    struct mpi_thread *thread = thread_recorder ? thread_recorder->model_state : NULL;
    if (thread && !thread->busy && thread->depth > 0 && open_sessions == 0) {
        struct call *call = &thread->open[thread->depth - 1].call;
        /* Elsewhere, callbacks that close an epoch may be still to come. */
        if (library_is_mpich)
            windows_at_finalize(call);
        pending_at_finalize(call);
        call_release_tables(call);
    }
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes attributes, newest first, and their callbacks may compute and communicate. Ours is the
 * oldest on the last communicator that the library clears before it waits for the other ranks. */
static void watch_for_finishing(void)
{
    int key = MPI_KEYVAL_INVALID;
    REAL(Comm_create_keyval)(MPI_COMM_NULL_COPY_FN, note_finishing, &key, NULL);
    REAL(Comm_set_attr)(library_is_mpich ? MPI_COMM_WORLD : MPI_COMM_SELF, key, NULL);
    REAL(Comm_free_keyval)(&key);
}

static void open_world(struct call *call)
{
    int rank = 0;
    int size = 0;
    int thread_level = MPI_THREAD_SINGLE;
    REAL(Comm_rank)(MPI_COMM_WORLD, &rank);
    REAL(Comm_size)(MPI_COMM_WORLD, &size);
    REAL(Query_thread)(&thread_level);
    bool is_concurrent = thread_level == MPI_THREAD_MULTIPLE;
    if (is_concurrent)
        turns_expect_threads(call->recorder);
    thread_level_set(call, thread_level);
    watch_for_finishing();
    error_handlers_install();
    fate_watch_again();
    handles_add_predefined(call);
    call_note(call, NOTE_WORLD,
              VALUES((uint64_t)rank, (uint64_t)size, is_concurrent, HANDLE_BITS(MPI_COMM_WORLD),
                     HANDLE_BITS(MPI_COMM_SELF)));
    world_phase = PHASE_OPEN;
}

void record_init(struct call *call)
{
    struct thread_census census = {.ring = &call->recorder->ring};
    proc_list(OWN_THREADS, remember_thread, &census);
    call_enter(call);
    call_invoke(call);
    if (call_succeeded(call) && !mpi_world_is_open()) {
        proc_list(OWN_THREADS, note_if_new_thread, &census);
        open_world(call);
    }
    call_leave(call);
}

static void note_world_of_session(struct call *call)
{
    int rank = 0;
    int size = 0;
    MPI_Group world = world_group();
    REAL(Group_rank)(world, &rank);
    REAL(Group_size)(world, &size);
    REAL(Group_free)(&world);
    call_note(call, NOTE_WORLD,
              VALUES((uint64_t)rank, (uint64_t)size, true, HANDLE_BITS(MPI_COMM_WORLD),
                     HANDLE_BITS(MPI_COMM_SELF)));
}

void record_session_init(struct call *call)
{
    struct thread_census census = {.ring = &call->recorder->ring};
    bool is_first = !mpi_is_usable();
    turns_expect_threads(call->recorder);
    proc_list(OWN_THREADS, remember_thread, &census);
    call_enter(call);
    call_invoke(call);
    fate_watch_again();
    if (call_succeeded(call))
        session_add(call);
    if (is_first && mpi_is_usable()) {
        proc_list(OWN_THREADS, note_if_new_thread, &census);
        handles_add_predefined(call);
        note_world_of_session(call);
    }
    call_leave(call);
}

void record_session_finalize(struct call *call)
{
    call_enter(call);
    call_release_tables(call);
    session_remove(call);
    call_invoke(call);
    handles_epoch++;
    call_leave(call);
}

void record_finalize(struct call *call)
{
    call_enter(call);
    variables_before_end(call);
    check_finalizing_thread(call);
    call_invoke(call);
    world_phase = PHASE_AFTER_FINALIZE;
    /* Queries made in its callbacks must be written again if they come after it. */
    call_confirm(call);
    handles_epoch++;
    if (call_succeeded(call) && open_sessions == 0) {
        windows_at_finalize(call);
        pending_at_finalize(call);
        check_leaks_at_finalize(call);
    }
    call_leave(call);
}

void record_abort(struct call *call)
{
    call_enter(call);
    variables_before_end(call);
    call_note(call, NOTE_ABORT, VALUES(clock_nanoseconds()));
    ring_await_delivery(call->recorder->ring.hub);
    call_invoke(call);
    call_leave(call);
}

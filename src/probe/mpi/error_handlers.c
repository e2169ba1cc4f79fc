/* Records a fatal MPI error before it ends the job. Without this, the rank that erred dies like all the
 * others.
 *
 * A stand-in takes the place of MPI_ERRORS_ARE_FATAL. The program never sees it, and its errors stay fatal.
 */
#include "probe/mpi/error_handlers.h"

#include "probe/mpi/gate/gate.h"
#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"
#include "probe/recorder/fate.h"

_Atomic bool program_handles_errors;
_Atomic bool program_has_own_handler;

/* MPICH lets a communicator whose handler was never chosen follow that of MPI_COMM_WORLD, so there are two.
 */
static MPI_Errhandler default_stand_in;
static MPI_Errhandler chosen_stand_in;
static MPI_Errhandler window_stand_in;
static bool is_installed;

static bool is_stand_in(MPI_Errhandler handler)
{
    return is_installed &&
           (handler == default_stand_in || handler == chosen_stand_in || handler == window_stand_in);
}

/* VIOLATION_KINDS for a class that does not say that the program broke a rule. */
static enum violation_kind violation_of_class(int error_class)
{
    switch (error_class) {
    case MPI_ERR_ARG:
    case MPI_ERR_ASSERT:
    case MPI_ERR_BASE:
    case MPI_ERR_BUFFER:
    case MPI_ERR_COMM:
    case MPI_ERR_COUNT:
    case MPI_ERR_DIMS:
    case MPI_ERR_DISP:
    case MPI_ERR_GROUP:
    case MPI_ERR_INFO:
    case MPI_ERR_INFO_KEY:
    case MPI_ERR_INFO_NOKEY:
    case MPI_ERR_INFO_VALUE:
    case MPI_ERR_KEYVAL:
    case MPI_ERR_LOCKTYPE:
    case MPI_ERR_OP:
    case MPI_ERR_RANK:
    case MPI_ERR_RMA_FLAVOR:
    case MPI_ERR_ROOT:
    case MPI_ERR_SIZE:
    case MPI_ERR_TAG:
    case MPI_ERR_TOPOLOGY:
    case MPI_ERR_TYPE:
    case MPI_ERR_WIN:
        return VIOLATION_INVALID_ARGUMENT;
    case MPI_ERR_TRUNCATE:
        return VIOLATION_TRUNCATION;
    case MPI_ERR_RMA_SYNC:
        return VIOLATION_RMA_SYNC;
    case MPI_ERR_REQUEST:
        return VIOLATION_REQUEST_MISUSE;
    case MPI_ERR_RMA_RANGE:
        return VIOLATION_BUFFER_OVERRUN;
    default:
        return VIOLATION_KINDS;
    }
}

static void note_fatal_error(int code)
{
    char description[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    int error_class = MPI_ERR_UNKNOWN;
    REAL(Error_string)(code, description, &length);
    REAL(Error_class)(code, &error_class);
    enum violation_kind kind = violation_of_class(error_class);
    thread_note_from_callback(NOTE_ABORT, VALUES(clock_nanoseconds(), kind == VIOLATION_KINDS ? 0 : kind + 1),
                              description);
    if (thread_recorder && fate_is_watched())
        ring_await_delivery(thread_recorder->ring.hub);
    gate_tell_fatal_error(description);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void on_fatal_window_error(MPI_Win *window, int *code, ...)
{
    note_fatal_error(*code);
    REAL(Win_set_errhandler)(*window, MPI_ERRORS_ARE_FATAL);
    REAL(Win_call_errhandler)(*window, *code);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void on_fatal_error(MPI_Comm *comm, int *code, ...)
{
    note_fatal_error(*code);
    REAL(Comm_set_errhandler)(*comm, MPI_ERRORS_ARE_FATAL);
    REAL(Comm_call_errhandler)(*comm, *code);
}

static void on_error_by_default(MPI_Comm *comm, int *code, ...)
{
    if (library_is_mpich && *comm != MPI_COMM_WORLD)
        REAL(Comm_call_errhandler)(MPI_COMM_WORLD, *code);
    else
        on_fatal_error(comm, code);
}

void error_handlers_install(void)
{
    MPI_Errhandler initial = MPI_ERRHANDLER_NULL;
    REAL(Comm_get_errhandler)(MPI_COMM_WORLD, &initial);
    is_installed = initial == MPI_ERRORS_ARE_FATAL &&
                   REAL(Comm_create_errhandler)(on_error_by_default, &default_stand_in) == MPI_SUCCESS &&
                   REAL(Comm_create_errhandler)(on_fatal_error, &chosen_stand_in) == MPI_SUCCESS &&
                   REAL(Win_create_errhandler)(on_fatal_window_error, &window_stand_in) == MPI_SUCCESS;
    REAL(Errhandler_free)(&initial);
    if (is_installed)
        REAL(Comm_set_errhandler)(MPI_COMM_WORLD, default_stand_in);
    if (is_installed && !library_is_mpich)
        REAL(Comm_set_errhandler)(MPI_COMM_SELF, default_stand_in);
}

/* MPICH passes the errors of a window whose handler was never chosen to MPI_COMM_WORLD. */
void error_handlers_adopt_window(MPI_Win window)
{
    if (is_installed && !library_is_mpich)
        REAL(Win_set_errhandler)(window, window_stand_in);
}

/* The library must hand out the real handler itself, because it counts the references. */
static void hide_stand_in(MPI_Comm comm, MPI_Errhandler *found)
{
    MPI_Errhandler stand_in = *found;
    REAL(Errhandler_free)(found);
    REAL(Comm_set_errhandler)(comm, MPI_ERRORS_ARE_FATAL);
    REAL(Comm_get_errhandler)(comm, found);
    REAL(Comm_set_errhandler)(comm, stand_in);
}

static void hide_window_stand_in(MPI_Win window, MPI_Errhandler *found)
{
    REAL(Errhandler_free)(found);
    REAL(Win_set_errhandler)(window, MPI_ERRORS_ARE_FATAL);
    REAL(Win_get_errhandler)(window, found);
    REAL(Win_set_errhandler)(window, window_stand_in);
}

static void follow_choice(struct call *call)
{
    MPI_Errhandler handler = CALL_HANDLE(MPI_Errhandler, call, ROLE_NEW_ERROR_HANDLER);
    if (handler != MPI_ERRORS_ARE_FATAL) {
        program_handles_errors = true;
        if (handler != MPI_ERRORS_RETURN)
            program_has_own_handler = true;
    } else if (is_installed && call_has(call, FIELD_COMM)) {
        call_replace(call, ROLE_NEW_ERROR_HANDLER, (uintptr_t)chosen_stand_in);
    } else if (is_installed && call_has(call, ROLE_LOCAL_WINDOW)) {
        call_replace(call, ROLE_NEW_ERROR_HANDLER, (uintptr_t)window_stand_in);
    }
}

void record_error_handler_access(struct call *call)
{
    call_enter(call);
    if (call_has(call, ROLE_NEW_ERROR_HANDLER))
        follow_choice(call);
    call_run(call);
    MPI_Errhandler *found =
        call_has(call, ROLE_FOUND_ERROR_HANDLER) ? call_pointer(call, ROLE_FOUND_ERROR_HANDLER) : NULL;
    if (found && call_succeeded(call) && is_stand_in(*found)) {
        call_release_tables(call);
        if (call_has(call, FIELD_COMM))
            hide_stand_in(CALL_HANDLE(MPI_Comm, call, FIELD_COMM), found);
        else
            hide_window_stand_in(CALL_HANDLE(MPI_Win, call, ROLE_LOCAL_WINDOW), found);
    }
    call_leave(call);
}

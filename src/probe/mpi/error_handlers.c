/* Records a fatal MPI error before it ends the job. Without this, the rank that erred dies like all the
 * others.
 *
 * A stand-in takes the place of MPI_ERRORS_ARE_FATAL. The program never sees it, and its errors stay fatal.
 */
#include "probe/mpi/recorders.h"
#include "probe/mpi/thread.h"

/* MPICH lets a communicator whose handler was never chosen follow that of MPI_COMM_WORLD, so there are two.
 */
static MPI_Errhandler default_stand_in;
static MPI_Errhandler chosen_stand_in;
static bool is_installed;

static bool is_stand_in(MPI_Errhandler handler)
{
    return is_installed && (handler == default_stand_in || handler == chosen_stand_in);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void on_fatal_error(MPI_Comm *comm, int *code, ...)
{
    char description[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    REAL(Error_string)(*code, description, &length);
    thread_note_from_callback(NOTE_ABORT, VALUES(clock_nanoseconds()), description);
    REAL(Comm_set_errhandler)(*comm, MPI_ERRORS_ARE_FATAL);
    REAL(Comm_call_errhandler)(*comm, *code);
}

static void on_error_by_default(MPI_Comm *comm, int *code, ...)
{
    if (IS_MPICH && *comm != MPI_COMM_WORLD)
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
                   REAL(Comm_create_errhandler)(on_fatal_error, &chosen_stand_in) == MPI_SUCCESS;
    REAL(Errhandler_free)(&initial);
    if (is_installed)
        REAL(Comm_set_errhandler)(MPI_COMM_WORLD, default_stand_in);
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

void record_error_handler_access(struct call *call)
{
    call_enter(call);
    if (is_installed && call_has(call, ROLE_NEW_ERROR_HANDLER) &&
        CALL_HANDLE(MPI_Errhandler, call, ROLE_NEW_ERROR_HANDLER) == MPI_ERRORS_ARE_FATAL)
        call_replace(call, ROLE_NEW_ERROR_HANDLER, (uintptr_t)chosen_stand_in);
    call_invoke(call);
    if (call_has(call, ROLE_FOUND_ERROR_HANDLER) && call_succeeded(call)) {
        MPI_Errhandler *found = call_pointer(call, ROLE_FOUND_ERROR_HANDLER);
        if (is_stand_in(*found))
            hide_stand_in(CALL_HANDLE(MPI_Comm, call, FIELD_COMM), found);
    }
    call_leave(call);
}

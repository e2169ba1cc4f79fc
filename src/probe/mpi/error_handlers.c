/* Records a fatal MPI error before it ends the job. Without this, the rank that erred dies like all the
 * others.
 *
 * A stand-in takes the place of MPI_ERRORS_ARE_FATAL. The program never sees it, and its errors stay fatal.
 */
#include "probe/mpi/recorders.h"
#include "probe/mpi/thread.h"

static MPI_Errhandler stand_in;
static bool is_installed;
static _Atomic bool program_chose_fatal;

#ifdef MPICH
static const bool UNCHOSEN_HANDLERS_FOLLOW_WORLD = true;
#else
static const bool UNCHOSEN_HANDLERS_FOLLOW_WORLD = false;
#endif

static bool has_stand_in(MPI_Comm comm)
{
    MPI_Errhandler current = MPI_ERRHANDLER_NULL;
    if (REAL(Comm_get_errhandler)(comm, &current) != MPI_SUCCESS)
        return false;
    bool found = current == stand_in;
    REAL(Errhandler_free)(&current);
    return found;
}

/* MPICH lets a communicator whose handler was never chosen follow that of MPI_COMM_WORLD. */
static bool follows_world(MPI_Comm comm)
{
    return UNCHOSEN_HANDLERS_FOLLOW_WORLD && comm != MPI_COMM_WORLD && !program_chose_fatal &&
           !has_stand_in(MPI_COMM_WORLD);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void on_fatal_error(MPI_Comm *comm, int *code, ...)
{
    if (follows_world(*comm)) {
        REAL(Comm_call_errhandler)(MPI_COMM_WORLD, *code);
        return;
    }
    char description[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    REAL(Error_string)(*code, description, &length);
    thread_note_from_callback(NOTE_ABORT, VALUES(clock_nanoseconds()), description);
    REAL(Comm_set_errhandler)(*comm, MPI_ERRORS_ARE_FATAL);
    REAL(Comm_call_errhandler)(*comm, *code);
}

void error_handlers_install(void)
{
    MPI_Errhandler initial = MPI_ERRHANDLER_NULL;
    REAL(Comm_get_errhandler)(MPI_COMM_WORLD, &initial);
    is_installed = initial == MPI_ERRORS_ARE_FATAL &&
                   REAL(Comm_create_errhandler)(on_fatal_error, &stand_in) == MPI_SUCCESS;
    REAL(Errhandler_free)(&initial);
    if (is_installed)
        REAL(Comm_set_errhandler)(MPI_COMM_WORLD, stand_in);
}

/* The library must hand out the real handler itself, because it counts the references. */
static void hide_stand_in(MPI_Comm comm, MPI_Errhandler *found)
{
    REAL(Errhandler_free)(found);
    REAL(Comm_set_errhandler)(comm, MPI_ERRORS_ARE_FATAL);
    REAL(Comm_get_errhandler)(comm, found);
    REAL(Comm_set_errhandler)(comm, stand_in);
}

void record_error_handler_access(struct call *call)
{
    call_enter(call);
    if (is_installed && call_has(call, ROLE_NEW_ERROR_HANDLER) &&
        CALL_HANDLE(MPI_Errhandler, call, ROLE_NEW_ERROR_HANDLER) == MPI_ERRORS_ARE_FATAL) {
        program_chose_fatal = true;
        call_replace(call, ROLE_NEW_ERROR_HANDLER, (uintptr_t)stand_in);
    }
    call_invoke(call);
    if (is_installed && call_has(call, ROLE_FOUND_ERROR_HANDLER) && call_succeeded(call)) {
        MPI_Errhandler *found = call_pointer(call, ROLE_FOUND_ERROR_HANDLER);
        if (*found == stand_in)
            hide_stand_in(CALL_HANDLE(MPI_Comm, call, FIELD_COMM), found);
    }
    call_leave(call);
}

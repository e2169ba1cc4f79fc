/* Handles that are null, freed, not committed, or not the program's to free. */
#include "probe/mpi/checks/arguments/rules.h"
#include "probe/mpi/error_handlers.h"
#include "probe/mpi/failed_opens.h"
#include "probe/mpi/handle_terms.h"
#include "probe/mpi/thread.h"

static uint64_t null_handle(enum handle_kind kind)
{
    switch (kind) {
    case HANDLE_COMM:
        return HANDLE_BITS(MPI_COMM_NULL);
    case HANDLE_DATATYPE:
        return HANDLE_BITS(MPI_DATATYPE_NULL);
    case HANDLE_OPERATION:
        return HANDLE_BITS(MPI_OP_NULL);
    case HANDLE_GROUP:
        return HANDLE_BITS(MPI_GROUP_NULL);
    case HANDLE_WINDOW:
        return HANDLE_BITS(MPI_WIN_NULL);
    default:
        return HANDLE_BITS(MPI_FILE_NULL);
    }
}

static __attribute__((cold)) bool reject_null_handle(struct call *call, enum handle_kind kind,
                                                     const char *name)
{
    const struct handle_terms *terms = &HANDLE_TERMS[kind];
    struct words fix = words_of("pass %s %s that has been made: %s leaves %s in its variable.",
                                terms->article, terms->noun, terms->freeing_function, terms->null_name);
    if (kind == HANDLE_COMM)
        fix = words_of(
            "skip the call where the communicator is MPI_COMM_NULL, as it is on the ranks that were left "
            "out of it, and after MPI_Comm_free.");
    if (kind == HANDLE_FILE)
        fix = words_of(
            "test the result of MPI_File_open, which leaves MPI_FILE_NULL if it fails, as MPI_File_close "
            "does.");
    return reject(call, fix.text, "%s for %s", terms->null_name, name);
}

static __attribute__((cold)) bool reject_zero(struct call *call, enum handle_kind kind, const char *name)
{
    const struct handle_terms *terms = &HANDLE_TERMS[kind];
    return reject(
        call, words_of("set the variable to %s %s before this call.", terms->article, terms->noun).text,
        "%s for %s, which is no %s", HANDLES_ARE_NUMBERS ? "0" : "a null pointer", name, terms->noun);
}

static __attribute__((cold)) bool reject_freed(struct call *call, const struct handle *handle,
                                               const char *name)
{
    const struct handle_terms *terms = &HANDLE_TERMS[handle->kind];
    struct words freed = words_of("%s here", terms->freed);
    struct words fix =
        words_of("call %s once, after the last use of every copy of the handle.", terms->freeing_function);
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .places = {{.note = NULL}, {handle->freed_at, freed.text}, {handle->made_at, "made here"}},
        .fix = fix.text};
    return reject_as(call, violation, "a %s %s for %s", terms->freed, terms->noun, name);
}

static __attribute__((cold)) bool reject_uncommitted(struct call *call, const struct handle *handle,
                                                     const char *name)
{
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT,
                                  .places = {{.note = NULL}, {handle->made_at, "made here"}},
                                  .fix = "call MPI_Type_commit on it after it is made and before this call."};
    return reject_as(call, violation, "an uncommitted type from %s for %s", handle->made_by, name);
}

/* Every use is reported at the open, so that they and a fault in its own arguments are one finding. */
static __attribute__((cold)) bool reject_unopened(struct call *call, struct failed_open *failure)
{
    if (!failure->first_user || program_handles_errors) {
        call_confirm(call);
        failure->first_use = call_mark(call);
        failure->first_user = call->function->info.name;
    }
    struct words detail = words_of("MPI says: %s", failure->error.text);
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .places = {{failure->mark, "fails"}, {failure->first_use, "uses the file all the same"}},
        .detail = detail.text,
        .fix = "test the result of MPI_File_open: by default it only returns its error, and the program goes "
               "on.",
        .is_excusable = program_handles_errors};
    violation_report(call, &violation, "%s is given a file that MPI_File_open failed to open, \"%s\"",
                     failure->first_user, failure->name.text);
    return false;
}

/* An object lives on while the library uses it, and the library passes it to callbacks. */
static bool is_in_callback(const struct call *call)
{
    return ((const struct mpi_thread *)call->recorder->model_state)->depth > 1;
}

static bool check_bits(struct call *call, enum handle_kind kind, unsigned role, size_t index,
                       bool must_be_committed)
{
    uint64_t bits = index == WHOLE ? handle_bits_of_word(kind, call_word(call, role))
                                   : handle_bits_at(kind, call_pointer(call, role), index);
    struct failed_open *failure = kind == HANDLE_FILE ? failed_open_behind(bits) : NULL;
    if (failure)
        return reject_unopened(call, failure);
    if (bits == null_handle(kind))
        return reject_null_handle(call, kind, element_name(call, role, index).text);
    if (bits == 0)
        return reject_zero(call, kind, element_name(call, role, index).text);
    const struct handle *handle = handle_find(kind, bits);
    if (!handle || handle->name)
        return true;
    if (handle->references == 0)
        return is_in_callback(call) || reject_freed(call, handle, element_name(call, role, index).text);
    if (must_be_committed && !handle->is_committed)
        return reject_uncommitted(call, handle, element_name(call, role, index).text);
    return true;
}

bool check_handle(struct call *call, enum handle_kind kind, unsigned role)
{
    return check_bits(call, kind, role, WHOLE, false);
}

bool check_datatype(struct call *call, unsigned role, size_t index, bool must_be_committed)
{
    return check_bits(call, HANDLE_DATATYPE, role, index, must_be_committed);
}

/* The constructors of groups may give MPI_GROUP_EMPTY, so that one may be freed. */
bool check_release(struct call *call, enum handle_kind kind, unsigned role)
{
    const struct handle *handle = call_live_handle(call, kind, role);
    if (!handle || !handle->name || kind == HANDLE_GROUP)
        return true;
    return reject(call,
                  words_of("free only the %ss that the program has made.", HANDLE_TERMS[kind].noun).text,
                  "%s, which is predefined and must not be freed", handle->name);
}

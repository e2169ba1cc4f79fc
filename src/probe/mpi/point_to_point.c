/* Sends, receives and probes. */
#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"

/* Only the status says what a wildcard matched, so the call gets one even if the program wants none. */
static void supply_status(struct call *call, MPI_Status *spare)
{
    if (call_pointer(call, ROLE_STATUS) == MPI_STATUS_IGNORE)
        call_replace(call, ROLE_STATUS, (uintptr_t)spare);
}

static void note_match(struct call *call)
{
    const MPI_Status *status = call_pointer(call, ROLE_STATUS);
    call_note(call, NOTE_STATUS, VALUES(NO_REQUEST, (uint32_t)status->MPI_SOURCE, (uint32_t)status->MPI_TAG));
}

HOT void record_transfer(struct call *call)
{
    bool is_wildcard = call_has_wildcard(call);
    bool matches_now = is_wildcard && call_has(call, ROLE_STATUS);
    MPI_Status spare;
    if (matches_now)
        supply_status(call, &spare);
    call_enter(call);
    call_run(call);
    if (matches_now && call_succeeded(call))
        note_match(call);
    call_leave(call);
}

HOT void record_probe(struct call *call)
{
    bool is_poll = call_is(call, TRAIT_POLL);
    bool is_wildcard = call_has_wildcard(call);
    MPI_Status spare;
    if (is_wildcard)
        supply_status(call, &spare);
    if (is_poll)
        call_enter_idle(call, false);
    else
        call_enter(call);
    call_run(call);

    if (call_succeeded(call) && (!is_poll || *(const int *)call_pointer(call, ROLE_FLAG))) {
        call_confirm(call);
        if (is_wildcard)
            note_match(call);
        call_note(call, NOTE_FOUND, NULL, 0);
        if (call_has(call, ROLE_NEW_MESSAGE)) {
            const MPI_Message *message = call_pointer(call, ROLE_NEW_MESSAGE);
            call_note(call, NOTE_NEW_HANDLE, VALUES(FIELD_MESSAGE, HANDLE_BITS(*message)));
        }
    } else {
        count_one(&call->recorder->ring.header->failed_polls);
    }
    call_leave(call);
}

void record_matched_receive(struct call *call)
{
    call_enter(call);
    call_run(call);
    call_leave(call);
}

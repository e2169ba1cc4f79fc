#include "model/mpi/history/meetings.h"

#include "model/mpi/communicators.h"
#include "model/mpi/datatypes.h"
#include "model/mpi/history/conflicts.h"

static bool is_lost(const struct communicator *comm, uint64_t ordinal)
{
    return (comm->is_uncertain && ordinal >= comm->sure_collectives) ||
           (comm->mismatch && ordinal >= comm->mismatch->ordinal);
}

static struct meeting *meeting_create(struct communicator *comm, uint64_t ordinal)
{
    struct meeting *meeting = allocate(1, sizeof *meeting + arrlenu(comm->ranks) * sizeof *meeting->members);
    meeting->references = 1;
    meeting->comm = comm;
    meeting->ordinal = ordinal;
    meeting->root = PEER_NOBODY;
    comm->pins++;
    return meeting;
}

/* A communicator holds those that some member has yet to enter, which follow one another. */
struct meeting *meeting_enter(struct job_history *job, const struct operation *operation)
{
    struct communicator *comm = operation->comm;
    if (is_lost(comm, operation->ordinal)) {
        job->misses_order = true;
        return NULL;
    }
    size_t index = arrlen(comm->meetings) ? operation->ordinal - comm->meetings_start : 0;
    if (arrlen(comm->meetings) == 0)
        comm->meetings_start = operation->ordinal;
    if (index == arrlenu(comm->meetings))
        arrput(comm->meetings, meeting_create(comm, operation->ordinal));
    struct meeting *meeting = comm->meetings[index];
    if (operation->root >= 0)
        meeting->root = operation->root;
    if (++meeting->entered < communicator_size(comm)) {
        meeting->references++;
        return meeting;
    }
    comm->meetings[index] = NULL;
    if (2 * (index + 1) >= arrlenu(comm->meetings)) {
        arrdeln(comm->meetings, 0, index + 1);
        comm->meetings_start += index + 1;
    }
    return meeting;
}

void meeting_release(struct meeting *meeting)
{
    if (--meeting->references > 0)
        return;
    for (int member = 0; member < communicator_size(meeting->comm); member++) {
        uint64_t **arrays = meeting->members[member].contribution.arrays;
        for (size_t kind = 0; arrays && kind < ARRAY_KINDS; kind++)
            arrfree(arrays[kind]);
        free(arrays);
    }
    clock_release(meeting->clock);
    clock_release(meeting->root_clock);
    meeting->comm->pins--;
    free(meeting);
}

static uint64_t **take_arrays(struct mpi_thread *thread)
{
    uint64_t **arrays = allocate(ARRAY_KINDS, sizeof *arrays);
    for (size_t kind = ARRAY_TYPE_MAP + 1; kind < ARRAY_KINDS; kind++) {
        arrays[kind] = thread->arrays[kind];
        thread->arrays[kind] = NULL;
        bool holds_datatypes = kind == ARRAY_SEND_DATATYPES || kind == ARRAY_RECEIVE_DATATYPES;
        FOR_EACH (value, holds_datatypes ? arrays[kind] : NULL)
            *value = (uintptr_t)datatype_of(thread->process, *value);
    }
    return arrays;
}

void meeting_contribute(struct meeting *meeting, struct mpi_thread *thread, const struct open_call *call)
{
    const struct operation *operation = &call->operation;
    struct contribution *part = &meeting->members[operation->member].contribution;
    if (part->site)
        return;
    /* The probe logs no arrays of a call whose arguments are unsound. */
    meeting->is_excused |= call->violations != NULL;
    *part = (struct contribution){.site = operation->site,
                                  .sent = operation->sent,
                                  .received = operation->received,
                                  .is_in_place = thread->is_in_place,
                                  .arrays = thread->has_arrays ? take_arrays(thread) : NULL};
    thread->has_arrays = false;
    thread->is_in_place = false;
}

void meeting_settle(struct job_history *job, struct meeting *meeting)
{
    if (++meeting->settled == communicator_size(meeting->comm))
        conflict_check_meeting(job, meeting);
}

void meetings_abandon(struct job_history *job, struct communicator *comm)
{
    FOR_EACH (each, comm->meetings) {
        if (*each) {
            conflict_check_meeting(job, *each);
            meeting_release(*each);
        }
    }
    arrfree(comm->meetings);
}

void meeting_arrive(struct job_history *job, struct meeting *meeting, int member, enum order order)
{
    int size = communicator_size(meeting->comm);
    meeting->members[member].has_arrived[order] = true;
    bool is_last = ++meeting->arrived[order] == size;
    for (int other = 0; (is_last || (order == ORDER_CAUSAL && member == meeting->root)) && other < size;
         other++)
        track_wake(member_track(job, meeting->comm, other), order);
}

int meeting_absentee(struct meeting *meeting, enum order order)
{
    if (meeting->arrived[order] == communicator_size(meeting->comm) || meeting->comm->is_uncertain ||
        is_lost(meeting->comm, meeting->ordinal))
        return NOBODY_AWAITED;
    while (meeting->members[meeting->first_absent[order]].has_arrived[order])
        meeting->first_absent[order]++;
    return meeting->comm->ranks[meeting->first_absent[order]];
}

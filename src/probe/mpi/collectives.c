/* Collectives, and the members of the communicators that they make. The library is asked only while the
 * tables are not held: its own lock may belong to a thread that wants them. */
#include <limits.h>

#include "probe/mpi/agreed.h"
#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"
#include "probe/mpi/sessions.h"

enum {
    RANKS_PER_NOTE = (NOTE_MAX_VALUES - 1) / 2
};

static void write_member_runs(struct ring_writer *ring, bool is_remote, const int *members, int count)
{
    uint64_t values[NOTE_MAX_VALUES] = {is_remote};
    size_t used = 1;
    for (int i = 0; i < count; i++) {
        /* A process of another job gets a rank that no world has. */
        uint64_t member = members[i] == MPI_UNDEFINED ? INT_MAX : (uint64_t)members[i];
        if (i > 0 && member == values[used - 2] + values[used - 1]) {
            values[used - 1]++;
        } else {
            values[used++] = member;
            values[used++] = 1;
        }
    }
    ring_write_note(ring, NOTE_MEMBERS, values, used, NULL);
}

static void write_members(struct ring_writer *ring, MPI_Group group, bool is_remote)
{
    MPI_Group world = world_group();
    int size = 0;
    REAL(Group_size)(group, &size);
    for (int first = 0; first < size; first += RANKS_PER_NOTE) {
        int ranks[RANKS_PER_NOTE];
        int members[RANKS_PER_NOTE];
        int count = size - first < RANKS_PER_NOTE ? size - first : RANKS_PER_NOTE;
        for (int i = 0; i < count; i++)
            ranks[i] = first + i;
        REAL(Group_translate_ranks)(group, count, ranks, world, members);
        write_member_runs(ring, is_remote, members, count);
    }
    REAL(Group_free)(&world);
}

static void write_comm_members(struct ring_writer *ring, MPI_Comm comm)
{
    MPI_Group group = MPI_GROUP_NULL;
    int is_inter = 0;
    REAL(Comm_group)(comm, &group);
    write_members(ring, group, false);
    REAL(Group_free)(&group);
    REAL(Comm_test_inter)(comm, &is_inter);
    if (is_inter) {
        REAL(Comm_remote_group)(comm, &group);
        write_members(ring, group, true);
        REAL(Group_free)(&group);
    }
}

/* An object without a list of members has those of its parent. */
static __attribute__((noinline)) void note_new_comm(struct call *call)
{
    MPI_Comm comm = *(const MPI_Comm *)call_pointer(call, ROLE_NEW_COMM);
    if (comm == MPI_COMM_NULL || !mpi_is_usable())
        return;
    int likeness = MPI_CONGRUENT;
    if (!call_is(call, TRAIT_NONBLOCKING) && call->function->info.kind != KIND_CREATE_GROUP)
        REAL(Comm_compare)(CALL_HANDLE(MPI_Comm, call, FIELD_COMM), comm, &likeness);
    if (likeness != MPI_CONGRUENT)
        write_comm_members(&call->recorder->ring, comm);
    call_note(call, NOTE_NEW_HANDLE, VALUES(FIELD_COMM, HANDLE_BITS(comm)));
}

void note_new_object(struct call *call)
{
    if (!call->function->changes_handles || !call_succeeded(call))
        return;
    call_release_tables(call);
    if (call_has(call, ROLE_NEW_COMM)) {
        note_new_comm(call);
    } else if (call_has(call, ROLE_NEW_WINDOW)) {
        const MPI_Win *window = call_pointer(call, ROLE_NEW_WINDOW);
        call_note(call, NOTE_NEW_HANDLE, VALUES(FIELD_WINDOW, HANDLE_BITS(*window)));
    } else if (call_has(call, ROLE_NEW_FILE)) {
        const MPI_File *file = call_pointer(call, ROLE_NEW_FILE);
        call_note(call, NOTE_NEW_HANDLE, VALUES(FIELD_FILE, HANDLE_BITS(*file)));
    }
}

static bool is_in_place(const struct call *call)
{
    return call_is(call, TRAIT_SEND_SPLIT | TRAIT_RECEIVE_SPLIT) && !call_has(call, FIELD_OPERATION) &&
           call_pointer(call, call_is(call, TRAIT_FROM_ROOT) ? ROLE_RECEIVE_BUFFER : ROLE_BUFFER) ==
               MPI_IN_PLACE;
}

HOT void record_collective(struct call *call)
{
    /* First, as a record that ended between the two would show arguments that MPI ignores. */
    if (is_in_place(call))
        call_note(call, NOTE_IN_PLACE, NULL, 0);
    call_enter(call);
    const struct buffer_list *buffers = call_inspect(call);
    if (call->function->buffer_count == 0)
        note_agreed_arguments(call);
    call_perform(call, buffers);
    note_new_object(call);
    call_leave(call);
}

/* Its group says who takes part, so the members come before the entry. */
void record_create_group(struct call *call)
{
    MPI_Group group = CALL_HANDLE(MPI_Group, call, ROLE_GROUP);
    if (mpi_is_usable() && group && group != MPI_GROUP_NULL)
        write_members(&call->recorder->ring, group, false);
    record_collective(call);
}

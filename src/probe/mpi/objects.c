/* Collectives, and what the handles of communicators, files, windows, datatypes and operations stand for.
 * The library is asked only while the tables are not held: its own lock may belong to a thread that wants
 * them. */
#include <limits.h>

#include "base/memory.h"
#include "probe/mpi/recorders.h"
#include "probe/mpi/requests.h"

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
    MPI_Group world = MPI_GROUP_NULL;
    int size = 0;
    REAL(Comm_group)(MPI_COMM_WORLD, &world);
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
    if (comm == MPI_COMM_NULL || !mpi_world_is_open())
        return;
    int likeness = MPI_CONGRUENT;
    if (!call_is(call, TRAIT_NONBLOCKING) && call->function->info.kind != KIND_CREATE_GROUP)
        REAL(Comm_compare)(CALL_HANDLE(MPI_Comm, call, FIELD_COMM), comm, &likeness);
    if (likeness != MPI_CONGRUENT)
        write_comm_members(&call->recorder->ring, comm);
    call_note(call, NOTE_NEW_HANDLE, VALUES(FIELD_COMM, HANDLE_BITS(comm)));
}

static void note_new_object(struct call *call)
{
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

HOT void record_collective(struct call *call)
{
    call_enter(call);
    call_invoke(call);
    if (call_succeeded(call))
        note_new_object(call);
    request_note_new(call, false);
    call_leave(call);
}

/* Its group says who takes part, so the members come before the entry. */
void record_create_group(struct call *call)
{
    MPI_Group group = CALL_HANDLE(MPI_Group, call, ROLE_GROUP);
    if (mpi_world_is_open() && group && group != MPI_GROUP_NULL)
        write_members(&call->recorder->ring, group, false);
    record_collective(call);
}

static uint64_t size_of_datatype(MPI_Datatype datatype)
{
    MPI_Count size = 0;
    REAL(Type_size_x)(datatype, &size);
    return size > 0 ? (uint64_t)size : 0;
}

void record_type_commit(struct call *call)
{
    call_enter(call);
    call_invoke(call);
    if (call_succeeded(call)) {
        MPI_Datatype datatype = CALL_HANDLE(MPI_Datatype, call, FIELD_DATATYPE);
        call_note(call, NOTE_DATATYPE, VALUES(HANDLE_BITS(datatype), size_of_datatype(datatype)));
    }
    call_leave(call);
}

// clang-format off
#define NAMED(handle) {handle, #handle}

static const struct {
    MPI_Datatype handle;
    const char *name;
} DATATYPES[] = {
    NAMED(MPI_CHAR), NAMED(MPI_SIGNED_CHAR), NAMED(MPI_UNSIGNED_CHAR), NAMED(MPI_WCHAR), NAMED(MPI_BYTE),
    NAMED(MPI_SHORT), NAMED(MPI_UNSIGNED_SHORT), NAMED(MPI_INT), NAMED(MPI_UNSIGNED), NAMED(MPI_LONG),
    NAMED(MPI_UNSIGNED_LONG), NAMED(MPI_LONG_LONG), NAMED(MPI_UNSIGNED_LONG_LONG), NAMED(MPI_FLOAT),
    NAMED(MPI_DOUBLE), NAMED(MPI_LONG_DOUBLE), NAMED(MPI_C_BOOL), NAMED(MPI_PACKED),
    NAMED(MPI_INT8_T), NAMED(MPI_INT16_T), NAMED(MPI_INT32_T), NAMED(MPI_INT64_T),
    NAMED(MPI_UINT8_T), NAMED(MPI_UINT16_T), NAMED(MPI_UINT32_T), NAMED(MPI_UINT64_T),
    NAMED(MPI_C_FLOAT_COMPLEX), NAMED(MPI_C_DOUBLE_COMPLEX), NAMED(MPI_C_LONG_DOUBLE_COMPLEX),
    NAMED(MPI_CXX_BOOL), NAMED(MPI_CXX_FLOAT_COMPLEX), NAMED(MPI_CXX_DOUBLE_COMPLEX),
    NAMED(MPI_AINT), NAMED(MPI_OFFSET), NAMED(MPI_COUNT),
    NAMED(MPI_2INT), NAMED(MPI_SHORT_INT), NAMED(MPI_LONG_INT), NAMED(MPI_FLOAT_INT), NAMED(MPI_DOUBLE_INT),
    NAMED(MPI_LONG_DOUBLE_INT),
    NAMED(MPI_CHARACTER), NAMED(MPI_LOGICAL), NAMED(MPI_INTEGER), NAMED(MPI_REAL), NAMED(MPI_DOUBLE_PRECISION),
    NAMED(MPI_COMPLEX), NAMED(MPI_DOUBLE_COMPLEX), NAMED(MPI_2INTEGER), NAMED(MPI_2REAL),
    NAMED(MPI_2DOUBLE_PRECISION),
#ifdef MPI_INTEGER8 /* optional, and absent from a library built without Fortran */
    NAMED(MPI_INTEGER4), NAMED(MPI_INTEGER8), NAMED(MPI_REAL4), NAMED(MPI_REAL8), NAMED(MPI_COMPLEX8),
    NAMED(MPI_COMPLEX16),
#endif
};

static const struct {
    MPI_Op handle;
    const char *name;
} OPERATIONS[] = {
    NAMED(MPI_MAX), NAMED(MPI_MIN), NAMED(MPI_SUM), NAMED(MPI_PROD), NAMED(MPI_LAND), NAMED(MPI_BAND),
    NAMED(MPI_LOR), NAMED(MPI_BOR), NAMED(MPI_LXOR), NAMED(MPI_BXOR), NAMED(MPI_MINLOC), NAMED(MPI_MAXLOC),
    NAMED(MPI_REPLACE), NAMED(MPI_NO_OP), NAMED(MPI_OP_NULL),
};
// clang-format on

void describe_predefined_objects(struct ring_writer *ring)
{
    for (size_t i = 0; i < COUNT_OF(DATATYPES); i++) {
        MPI_Datatype datatype = DATATYPES[i].handle;
        if (datatype != MPI_DATATYPE_NULL)
            ring_write_note(ring, NOTE_DATATYPE, VALUES(HANDLE_BITS(datatype), size_of_datatype(datatype)),
                            DATATYPES[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        ring_write_note(ring, NOTE_OPERATION, VALUES(HANDLE_BITS(OPERATIONS[i].handle)), OPERATIONS[i].name);
}

/* The handles that exist from the start. */
#include "base/memory.h"
#include "log/type_coding.h"
#include "probe/mpi/lifetimes.h"

#ifndef MPI_INTEGER8
#define WITHOUT_SIZED_FORTRAN_TYPES
#endif

// clang-format off
#define NAMED(handle) handle, #handle

static const struct {
    MPI_Datatype handle;
    enum basic_type basic;
} BASIC_DATATYPES[] = {
#define BASIC(name, ...) {MPI_##name, BASIC_##name},
#include "log/mpi_types.def"
#undef BASIC
};

static const struct {
    MPI_Datatype handle;
    const char *name;
    MPI_Datatype value;
    MPI_Datatype index;
} PAIRS[] = {
    {NAMED(MPI_2INT), MPI_INT, MPI_INT},
    {NAMED(MPI_SHORT_INT), MPI_SHORT, MPI_INT},
    {NAMED(MPI_LONG_INT), MPI_LONG, MPI_INT},
    {NAMED(MPI_FLOAT_INT), MPI_FLOAT, MPI_INT},
    {NAMED(MPI_DOUBLE_INT), MPI_DOUBLE, MPI_INT},
    {NAMED(MPI_LONG_DOUBLE_INT), MPI_LONG_DOUBLE, MPI_INT},
    {NAMED(MPI_2INTEGER), MPI_INTEGER, MPI_INTEGER},
    {NAMED(MPI_2REAL), MPI_REAL, MPI_REAL},
    {NAMED(MPI_2DOUBLE_PRECISION), MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
};

static const struct {
    MPI_Op handle;
    const char *name;
} OPERATIONS[] = {
    {NAMED(MPI_MAX)}, {NAMED(MPI_MIN)}, {NAMED(MPI_SUM)}, {NAMED(MPI_PROD)}, {NAMED(MPI_LAND)}, {NAMED(MPI_BAND)},
    {NAMED(MPI_LOR)}, {NAMED(MPI_BOR)}, {NAMED(MPI_LXOR)}, {NAMED(MPI_BXOR)}, {NAMED(MPI_MINLOC)},
    {NAMED(MPI_MAXLOC)}, {NAMED(MPI_REPLACE)}, {NAMED(MPI_NO_OP)},
};
// clang-format on

/* The most that a pair's map takes. */
enum {
    PREDEFINED_MAP_VALUES = 32
};

static struct handle *add_predefined(struct call *call, enum handle_kind kind, uint64_t bits,
                                     const char *name)
{
    call_hold_tables(call);
    struct handle *handle = handle_add(kind, bits);
    /* A library may give two names to one handle. */
    if (!handle || handle->name)
        return NULL;
    handle->name = name;
    return handle;
}

/* Takes the reference to the map. */
static void add_datatype(struct call *call, MPI_Datatype datatype, const char *name,
                         const struct type_map *map)
{
    struct handle *handle = map ? add_predefined(call, HANDLE_DATATYPE, HANDLE_BITS(datatype), name) : NULL;
    if (handle) {
        handle->map = type_map_retain(map);
        handle->is_committed = true;
        uint64_t values[1 + PREDEFINED_MAP_VALUES] = {ARRAY_TYPE_MAP};
        call_note(call, NOTE_ARRAY, values, 1 + type_map_encode(map, values + 1, PREDEFINED_MAP_VALUES));
        ring_write_note(&call->recorder->ring, NOTE_DATATYPE, VALUES(handle->bits, (uint64_t)map->size),
                        name);
    }
    type_map_release(map);
    call_release_tables(call);
}

static const struct type_map *map_of_pair(struct call *call, MPI_Datatype pair, MPI_Datatype value,
                                          MPI_Datatype index)
{
    MPI_Count low = 0;
    MPI_Count extent = 0;
    MPI_Count true_extent = 0;
    REAL(Type_get_extent_x)(pair, &low, &extent);
    REAL(Type_get_true_extent_x)(pair, &low, &true_extent);
    call_hold_tables(call);
    const struct handle *first = handle_find(HANDLE_DATATYPE, HANDLE_BITS(value));
    const struct handle *second = handle_find(HANDLE_DATATYPE, HANDLE_BITS(index));
    if (!first || !second || !second->map)
        return NULL;
    const struct type_block blocks[] = {{first->map, 0, 1, 0},
                                        {second->map, true_extent - second->map->size, 1, 0}};
    return type_map_of_blocks(blocks, COUNT_OF(blocks), extent);
}

static void add_datatypes(struct call *call)
{
    for (size_t i = 0; i < COUNT_OF(BASIC_DATATYPES); i++) {
        enum basic_type basic = BASIC_DATATYPES[i].basic;
        MPI_Count size = 0;
        if (BASIC_DATATYPES[i].handle != MPI_DATATYPE_NULL)
            REAL(Type_size_x)(BASIC_DATATYPES[i].handle, &size);
        add_datatype(call, BASIC_DATATYPES[i].handle, BASIC_TYPES[basic].name,
                     type_map_of_basic(basic, size));
    }
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        if (PAIRS[i].handle != MPI_DATATYPE_NULL)
            add_datatype(call, PAIRS[i].handle, PAIRS[i].name,
                         map_of_pair(call, PAIRS[i].handle, PAIRS[i].value, PAIRS[i].index));
    }
}

static void add_comm(struct call *call, MPI_Comm comm, const char *name)
{
    struct comm_facts facts = comm_facts_of(comm);
    struct handle *handle = add_predefined(call, HANDLE_COMM, HANDLE_BITS(comm), name);
    if (handle)
        handle->comm = facts;
    call_release_tables(call);
}

static void find_largest_tag(void)
{
    const int *bound = NULL;
    int is_set = 0;
    REAL(Comm_get_attr)(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &is_set);
    if (is_set)
        largest_tag = *bound;
}

void handles_add_predefined(struct call *call)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    call_release_tables(call);
    if (call->function->info.kind == KIND_INIT) {
        add_comm(call, MPI_COMM_WORLD, "MPI_COMM_WORLD");
        add_comm(call, MPI_COMM_SELF, "MPI_COMM_SELF");
        find_largest_tag();
    }
    if (atomic_flag_test_and_set(&is_done))
        return;
    add_datatypes(call);
    add_predefined(call, HANDLE_GROUP, HANDLE_BITS(MPI_GROUP_EMPTY), "MPI_GROUP_EMPTY");
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        uint64_t bits = HANDLE_BITS(OPERATIONS[i].handle);
        add_predefined(call, HANDLE_OPERATION, bits, OPERATIONS[i].name);
        ring_write_note(&call->recorder->ring, NOTE_OPERATION, VALUES(bits), OPERATIONS[i].name);
    }
    ring_write_note(&call->recorder->ring, NOTE_OPERATION, VALUES(HANDLE_BITS(MPI_OP_NULL)), "MPI_OP_NULL");
    call_release_tables(call);
}

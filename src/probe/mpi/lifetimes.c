/* The library is asked only while the tables are not held: its own lock may belong to a thread that wants
 * them. */
#include "probe/mpi/lifetimes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "log/type_coding.h"
#include "probe/mpi/error_handlers.h"
#include "probe/mpi/failed_opens.h"
#include "probe/mpi/origins.h"

static void count_neighbours(MPI_Comm comm, struct comm_facts *facts)
{
    int is_weighted = 0;
    if (facts->topology == MPI_CART) {
        REAL(Cartdim_get)(comm, &facts->dimensions);
        facts->source_count = facts->destination_count = 2 * facts->dimensions;
    } else if (facts->topology == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(comm, facts->rank, &facts->source_count);
        facts->destination_count = facts->source_count;
    } else if (facts->topology == MPI_DIST_GRAPH) {
        REAL(Dist_graph_neighbors_count)(comm, &facts->source_count, &facts->destination_count, &is_weighted);
    }
}

static void describe_grid(MPI_Comm comm, struct comm_facts *facts, int *room)
{
    int *periods = room + facts->dimensions;
    int *coordinates = periods + facts->dimensions;
    REAL(Cart_get)(comm, facts->dimensions, room, periods, coordinates);
    facts->lengths = room;
    facts->periods = periods;
}

static void list_neighbours(MPI_Comm comm, struct comm_facts *facts)
{
    size_t count = (size_t)facts->source_count + (size_t)facts->destination_count;
    /* The second half takes the weights, or the shape of the grid. */
    int *sources = facts->neighbours = count ? calloc(2 * count, sizeof *sources) : NULL;
    if (!sources)
        return;
    int *destinations = sources + facts->source_count;
    if (facts->topology == MPI_DIST_GRAPH) {
        REAL(Dist_graph_neighbors)
        (comm, facts->source_count, sources, sources + count, facts->destination_count, destinations,
         destinations + count);
        return;
    }
    if (facts->topology == MPI_GRAPH)
        REAL(Graph_neighbors)(comm, facts->rank, facts->source_count, sources);
    else
        describe_grid(comm, facts, sources + count);
    for (size_t axis = 0; axis < (size_t)facts->dimensions; axis++)
        REAL(Cart_shift)(comm, (int)axis, 1, &sources[2 * axis], &sources[2 * axis + 1]);
    memcpy(destinations, sources, (size_t)facts->source_count * sizeof *sources);
}

static struct comm_facts group_facts_of(MPI_Comm comm)
{
    struct comm_facts facts = {.topology = MPI_UNDEFINED};
    int is_inter = 0;
    REAL(Comm_rank)(comm, &facts.rank);
    REAL(Comm_size)(comm, &facts.size);
    REAL(Comm_test_inter)(comm, &is_inter);
    facts.is_inter = is_inter;
    facts.peers = facts.size;
    if (is_inter)
        REAL(Comm_remote_size)(comm, &facts.peers);
    return facts;
}

struct comm_facts comm_facts_of(MPI_Comm comm)
{
    struct comm_facts facts = group_facts_of(comm);
    if (!facts.is_inter)
        REAL(Topo_test)(comm, &facts.topology);
    count_neighbours(comm, &facts);
    list_neighbours(comm, &facts);
    return facts;
}

/* Takes the tables. Returns NULL for a predefined handle, or if the table is full. */
static struct handle *add_handle(struct call *call, enum handle_kind kind, const void *variable)
{
    static unsigned comms_made;
    call_hold_tables(call);
    struct handle *handle = handle_add(kind, handle_bits_at(kind, variable, 0));
    if (!handle || handle->name)
        return NULL;
    handle->made_at = call_mark(call);
    handle->made_by = call->function->info.name;
    if (kind == HANDLE_COMM)
        handle->ordinal = ++comms_made;
    return handle;
}

/* The same for one that the program must free. */
static struct handle *add_made(struct call *call, enum handle_kind kind, unsigned role)
{
    struct handle *handle = add_handle(call, kind, call_pointer(call, role));
    if (handle)
        holder_add(handle, origin_of_call(call, kind), call_word(call, role));
    return handle;
}

static void follow_new_comm(struct call *call)
{
    MPI_Comm comm = *(const MPI_Comm *)call_pointer(call, ROLE_NEW_COMM);
    if (comm == MPI_COMM_NULL)
        return;
    /* An unfinished duplicate must not be asked, and is like its original. */
    struct comm_facts facts =
        comm_facts_of(call_is(call, TRAIT_NONBLOCKING) ? CALL_HANDLE(MPI_Comm, call, FIELD_COMM) : comm);
    struct handle *handle = add_made(call, HANDLE_COMM, ROLE_NEW_COMM);
    free(handle ? handle->comm.neighbours : facts.neighbours);
    if (handle)
        handle->comm = facts;
}

static void follow_new_object_of_comm(struct call *call, enum handle_kind kind, unsigned role)
{
    struct comm_facts facts = group_facts_of(CALL_HANDLE(MPI_Comm, call, FIELD_COMM));
    if (kind == HANDLE_WINDOW)
        error_handlers_adopt_window(*(const MPI_Win *)call_pointer(call, role));
    struct handle *handle = add_made(call, kind, role);
    if (!handle)
        return;
    handle->comm = facts;
    if (kind == HANDLE_FILE) {
        handle->file = (struct file_facts){.access_mode = call_int(call, ROLE_ACCESS_MODE)};
        failed_opens_notice_success(call);
    }
}

static void follow_new_group(struct call *call)
{
    MPI_Group group = *(const MPI_Group *)call_pointer(call, ROLE_NEW_GROUP);
    int size = 0;
    if (group == MPI_GROUP_NULL)
        return;
    REAL(Group_size)(group, &size);
    struct handle *handle = add_made(call, HANDLE_GROUP, ROLE_NEW_GROUP);
    if (handle)
        handle->group_size = size;
}

static void follow_new_info(struct call *call)
{
    if (*(const MPI_Info *)call_pointer(call, ROLE_NEW_INFO) != MPI_INFO_NULL)
        add_made(call, HANDLE_INFO, ROLE_NEW_INFO);
}

static void describe_datatype(struct call *call, const struct handle *handle, uint64_t bits, MPI_Count size)
{
    static uint64_t values[MAX_LOGGED_VALUES];
    size_t count = handle && handle->map ? type_map_encode(handle->map, values, COUNT_OF(values)) : 0;
    struct array_writer array;
    array_begin(&array, call, ARRAY_TYPE_MAP);
    for (size_t i = 0; i < count; i++)
        array_put(&array, values[i]);
    array_end(&array);
    struct mark made_at = handle ? handle->made_at : (struct mark){0};
    call_note(call, NOTE_DATATYPE,
              VALUES(bits, size > 0 ? (uint64_t)size : 0, made_at.stream, made_at.definition));
}

static void follow_commit(struct call *call)
{
    MPI_Datatype datatype = CALL_HANDLE(MPI_Datatype, call, FIELD_DATATYPE);
    MPI_Count size = 0;
    REAL(Type_size_x)(datatype, &size);
    call_hold_tables(call);
    struct handle *handle = call_live_handle(call, HANDLE_DATATYPE, FIELD_DATATYPE);
    if (handle && handle->name)
        return;
    if (handle)
        handle->is_committed = true;
    describe_datatype(call, handle, HANDLE_BITS(datatype), size);
}

static void follow_new_datatype(struct call *call)
{
    MPI_Datatype datatype = *(const MPI_Datatype *)call_pointer(call, ROLE_NEW_DATATYPE);
    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;
    MPI_Count size = 0;
    REAL(Type_get_extent_x)(datatype, &lower_bound, &extent);
    REAL(Type_size_x)(datatype, &size);
    struct handle *handle = add_made(call, HANDLE_DATATYPE, ROLE_NEW_DATATYPE);
    if (!handle)
        return;
    const struct type_map *map = type_map_of_constructor(call, extent);
    type_map_release(handle->map);
    handle->map = map && map->size == size ? type_map_retain(map) : NULL;
    type_map_release(map);
    if (call->function->info.kind != KIND_TYPE_COMMIT) {
        handle->is_committed = false;
        return;
    }
    const struct handle *original = call_live_handle(call, HANDLE_DATATYPE, ROLE_OLD_DATATYPE);
    handle->is_committed = !original || original->is_committed;
    describe_datatype(call, handle, HANDLE_BITS(datatype), size);
}

/* Whether such a handle is a copy, is committed or must be freed differs from one library to the next. */
static void follow_found_datatypes(struct call *call, unsigned role, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const MPI_Datatype *variable = (const MPI_Datatype *)call_pointer(call, role) + i;
        struct handle *handle =
            *variable == MPI_DATATYPE_NULL ? NULL : add_handle(call, HANDLE_DATATYPE, variable);
        if (!handle)
            continue;
        handle->is_borrowed = handle->is_committed = true;
        holder_add(handle, NULL, (uintptr_t)variable);
    }
}

typedef int large_envelope_query(MPI_Datatype, MPI_Count *, MPI_Count *, MPI_Count *, MPI_Count *, int *);

static size_t count_contents(const struct call *call)
{
    MPI_Datatype datatype = CALL_HANDLE(MPI_Datatype, call, ROLE_OLD_DATATYPE);
    int combiner = 0;
    large_envelope_query *get_large_envelope = REAL_AS(large_envelope_query, Type_get_envelope_c);
    if (get_large_envelope) {
        MPI_Count unused = 0;
        MPI_Count count = 0;
        get_large_envelope(datatype, &unused, &unused, &unused, &count, &combiner);
        return (size_t)count;
    }
    int unused = 0;
    int count = 0;
    REAL(Type_get_envelope)(datatype, &unused, &unused, &count, &combiner);
    return (size_t)count;
}

static void follow_release(struct call *call)
{
    static const struct {
        enum handle_kind kind;
        unsigned role;
    } SUBJECTS[] = {
        {HANDLE_COMM, FIELD_COMM},  {HANDLE_DATATYPE, FIELD_DATATYPE}, {HANDLE_OPERATION, FIELD_OPERATION},
        {HANDLE_GROUP, ROLE_GROUP}, {HANDLE_WINDOW, FIELD_WINDOW},     {HANDLE_FILE, FIELD_FILE},
        {HANDLE_INFO, ROLE_INFO}};
    call_hold_tables(call);
    for (size_t i = 0; i < COUNT_OF(SUBJECTS); i++) {
        struct handle *handle = call_live_handle(call, SUBJECTS[i].kind, SUBJECTS[i].role);
        if (!handle)
            continue;
        holder_remove(handle, call->frame->words[call->function->handle_pointer_word]);
        handle_release(handle, call_mark(call));
    }
    if (call_has(call, FIELD_FILE))
        failed_opens_notice_close();
}

static void follow_split_step(struct call *call)
{
    call_hold_tables(call);
    struct handle *handle = call_live_handle(call, HANDLE_FILE, FIELD_FILE);
    if (!handle)
        return;
    handle->file.split_begun_by =
        call->function->split_step == SPLIT_BEGIN ? call->function->info.name : NULL;
    handle->file.split_begun_at = call_mark(call);
    /* What is valid on the file has changed. */
    handles_epoch++;
}

static void follow_success(struct call *call)
{
    enum mpi_kind kind = call->function->info.kind;
    if (kind == KIND_RELEASE || call_is(call, TRAIT_FREES))
        follow_release(call);
    else if (call->function->split_step != SPLIT_NONE)
        follow_split_step(call);
    else if (call_has(call, ROLE_NEW_DATATYPE))
        follow_new_datatype(call);
    else if (kind == KIND_TYPE_COMMIT)
        follow_commit(call);
    else if (call_has(call, ROLE_NEW_COMM))
        follow_new_comm(call);
    else if (call_has(call, ROLE_NEW_WINDOW))
        follow_new_object_of_comm(call, HANDLE_WINDOW, ROLE_NEW_WINDOW);
    else if (call_has(call, ROLE_NEW_FILE))
        follow_new_object_of_comm(call, HANDLE_FILE, ROLE_NEW_FILE);
    else if (call_has(call, ROLE_NEW_GROUP))
        follow_new_group(call);
    else if (call_has(call, ROLE_NEW_OPERATION))
        add_made(call, HANDLE_OPERATION, ROLE_NEW_OPERATION);
    else if (call_has(call, ROLE_NEW_INFO))
        follow_new_info(call);
    else if (call_has(call, ROLE_FOUND_DATATYPES))
        follow_found_datatypes(call, ROLE_FOUND_DATATYPES, count_contents(call));
    else if (call_has(call, ROLE_FOUND_DATATYPE))
        follow_found_datatypes(call, ROLE_FOUND_DATATYPE, 1);
    if (call_has(call, ROLE_OTHER_FOUND_DATATYPE))
        follow_found_datatypes(call, ROLE_OTHER_FOUND_DATATYPE, 1);
}

void handles_follow_call(struct call *call)
{
    call_release_tables(call);
    if (call_succeeded(call))
        follow_success(call);
    else if (call_has(call, ROLE_NEW_FILE))
        failed_opens_add(call);
    call_release_tables(call);
}

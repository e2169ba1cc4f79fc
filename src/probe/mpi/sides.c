#include "probe/mpi/sides.h"

#include "base/memory.h"

static unsigned role_if_any(const struct call *call, unsigned role)
{
    return call_has(call, role) ? role : NO_ROLE;
}

static struct side side_with_roles(const struct call *call, enum side_index index)
{
    static const struct side ROLES[SIDE_COUNT] = {[SIDE_SEND] = {.buffer = ROLE_BUFFER,
                                                                 .count = FIELD_COUNT,
                                                                 .counts = ROLE_COUNTS,
                                                                 .offsets = ROLE_OFFSETS,
                                                                 .datatype = FIELD_DATATYPE,
                                                                 .datatypes = ROLE_DATATYPES},
                                                  [SIDE_RECEIVE] = {.buffer = ROLE_RECEIVE_BUFFER,
                                                                    .count = FIELD_RECEIVE_COUNT,
                                                                    .counts = ROLE_RECEIVE_COUNTS,
                                                                    .offsets = ROLE_RECEIVE_OFFSETS,
                                                                    .datatype = FIELD_RECEIVE_DATATYPE,
                                                                    .datatypes = ROLE_RECEIVE_DATATYPES}};
    bool has_own = call_has(call, ROLES[index].datatype) || call_has(call, ROLES[index].datatypes);
    const struct side *roles = &ROLES[has_own ? index : SIDE_RECEIVE - index];
    return (struct side){.has_data = call_has(call, ROLES[index].buffer),
                         .blocks = 1,
                         .buffer = role_if_any(call, ROLES[index].buffer),
                         .count = role_if_any(call, roles->count),
                         .counts = role_if_any(call, roles->counts),
                         .offsets = role_if_any(call, roles->offsets),
                         .datatype = role_if_any(call, roles->datatype),
                         .datatypes = role_if_any(call, roles->datatypes)};
}

/* What follows from the function alone is worked out at its first call. */
static const struct sides *sides_of_function(const struct call *call)
{
    static struct sides known[FUNCTION_COUNT];
    struct sides *sides = &known[function_index(call->function)];
    if (sides->side[SIDE_SEND].blocks == 0) {
        sides->side[SIDE_SEND] = side_with_roles(call, SIDE_SEND);
        sides->side[SIDE_RECEIVE] = side_with_roles(call, SIDE_RECEIVE);
    }
    return sides;
}

static const struct comm_facts *facts_of_subject(const struct call *call)
{
    const struct handle *handle = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
    if (!handle)
        handle = call_live_handle(call, HANDLE_WINDOW, FIELD_WINDOW);
    if (!handle)
        handle = call_live_handle(call, HANDLE_FILE, FIELD_FILE);
    return handle ? &handle->comm : NULL;
}

static bool call_is_root(const struct call *call, const struct comm_facts *comm)
{
    return call_int(call, FIELD_ROOT) == (comm->is_inter ? MPI_ROOT : comm->rank);
}

static void apply_root(const struct call *call, struct sides *sides)
{
    const struct comm_facts *comm = sides->comm;
    int root = call_int(call, FIELD_ROOT);
    bool is_root = call_is_root(call, comm);
    bool is_leaf = root >= 0 && root < comm->peers;
    if (!call_has(call, ROLE_RECEIVE_BUFFER)) {
        sides->side[SIDE_SEND].has_data = is_root || is_leaf;
        return;
    }
    enum side_index roots_side = call_is(call, TRAIT_FROM_ROOT) ? SIDE_SEND : SIDE_RECEIVE;
    sides->side[roots_side].has_data = is_root;
    sides->side[SIDE_RECEIVE - roots_side].has_data = is_leaf;
}

static void apply_splits(const struct call *call, struct sides *sides)
{
    const struct comm_facts *comm = sides->comm;
    struct side *send = &sides->side[SIDE_SEND];
    struct side *receive = &sides->side[SIDE_RECEIVE];
    send->is_split = call_is(call, TRAIT_SEND_SPLIT);
    receive->is_split = call_is(call, TRAIT_RECEIVE_SPLIT);
    if (call_is(call, TRAIT_NEIGHBOURS)) {
        receive->blocks = comm->neighbours ? comm->source_count : 0;
        send->blocks = comm->neighbours ? comm->destination_count : 0;
        receive->neighbours = comm->neighbours;
        send->neighbours = comm->neighbours ? comm->neighbours + comm->source_count : NULL;
        return;
    }
    /* A reduction is scattered over the sender's own group, even in an intercommunicator. */
    if (send->is_split)
        send->blocks = call_has(call, FIELD_OPERATION) ? comm->size : comm->peers;
    if (receive->is_split)
        receive->blocks = comm->peers;
}

static void apply_in_place(const struct call *call, struct sides *sides)
{
    struct side *side = &sides->side[call_is(call, TRAIT_FROM_ROOT) ? SIDE_RECEIVE : SIDE_SEND];
    bool is_allowed = !sides->comm->is_inter && !call_is(call, TRAIT_NEIGHBOURS) &&
                      (!call_has(call, FIELD_ROOT) || call_is_root(call, sides->comm));
    if (!is_allowed || !side->has_data || call_pointer(call, side->buffer) != MPI_IN_PLACE)
        return;
    side->is_in_place = true;
    side->has_data = false;
    /* The receive buffer of a scattered reduction then holds the whole input. */
    if (side->is_split && call_has(call, FIELD_OPERATION)) {
        sides->side[SIDE_RECEIVE].is_split = true;
        sides->side[SIDE_RECEIVE].blocks = side->blocks;
    }
}

struct sides sides_of_call(const struct call *call)
{
    struct sides sides = *sides_of_function(call);
    sides.comm = facts_of_subject(call);
    struct side *send = &sides.side[SIDE_SEND];
    struct side *receive = &sides.side[SIDE_RECEIVE];
    enum mpi_kind kind = call->function->info.kind;
    if (kind == KIND_ONE_SIDED && receive->has_data && call_has(call, FIELD_OPERATION) &&
        CALL_HANDLE(MPI_Op, call, FIELD_OPERATION) == MPI_NO_OP)
        send->has_data = false;
    if (kind != KIND_COLLECTIVE || !call_has(call, FIELD_COMM) || !send->has_data)
        return sides;
    if (!sides.comm) {
        send->has_data = receive->has_data = false;
        return sides;
    }
    if (call_has(call, FIELD_ROOT))
        apply_root(call, &sides);
    apply_splits(call, &sides);
    apply_in_place(call, &sides);
    if (call_is(call, TRAIT_SKIPS_FIRST) && sides.comm->rank == 0 && !send->is_in_place)
        receive->has_data = false;
    return sides;
}

int64_t side_count(const struct call *call, const struct side *side, size_t block)
{
    if (side->counts != NO_ROLE)
        return call_count_at(call, side->counts, block);
    return side->count != NO_ROLE ? call_count(call, side->count) : 1;
}

uint64_t side_datatype(const struct call *call, const struct side *side, size_t block)
{
    if (side->datatypes != NO_ROLE)
        return handle_bits_at(HANDLE_DATATYPE, call_pointer(call, side->datatypes), block);
    return handle_bits_of_word(HANDLE_DATATYPE, call_word(call, side->datatype));
}

static void note_side(struct call *call, const struct side *side, enum side_index index)
{
    static const struct {
        enum mpi_array counts;
        enum mpi_array datatypes;
        enum mpi_array neighbours;
    } ARRAYS[SIDE_COUNT] = {[SIDE_SEND] = {ARRAY_SEND_COUNTS, ARRAY_SEND_DATATYPES, ARRAY_DESTINATIONS},
                            [SIDE_RECEIVE] = {ARRAY_RECEIVE_COUNTS, ARRAY_RECEIVE_DATATYPES, ARRAY_SOURCES}};
    size_t blocks = side->has_data ? (size_t)side->blocks : 0;
    struct array_writer array;
    array_begin(&array, call, ARRAYS[index].counts);
    for (size_t i = 0; side->is_split && side->counts != NO_ROLE && i < blocks; i++)
        array_put(&array, (uint64_t)side_count(call, side, i));
    array_end(&array);
    array_begin(&array, call, ARRAYS[index].datatypes);
    for (size_t i = 0; side->datatypes != NO_ROLE && i < blocks; i++)
        array_put(&array, side_datatype(call, side, i));
    array_end(&array);
    array_begin(&array, call, ARRAYS[index].neighbours);
    for (size_t i = 0; side->neighbours && i < blocks; i++)
        array_put(&array, varint_from_signed(side->neighbours[i] < 0 ? PEER_NOBODY : side->neighbours[i]));
    array_end(&array);
}

void sides_note(struct call *call, const struct sides *sides)
{

    note_side(call, &sides->side[SIDE_SEND], SIDE_SEND);
    note_side(call, &sides->side[SIDE_RECEIVE], SIDE_RECEIVE);
    if (call_is(call, TRAIT_NEIGHBOURS) && sides->comm)
        call_note(call, NOTE_ARRAY, VALUES(ARRAY_IS_CARTESIAN, sides->comm->topology == MPI_CART));
}

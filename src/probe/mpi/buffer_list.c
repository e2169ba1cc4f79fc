/* From a call's sides to the memory that it uses. */
#include "probe/mpi/buffer_list.h"

#include <stdlib.h>

static bool is_listed_by_block(const struct side *side)
{
    return side->is_split && (side->offsets != NO_ROLE || side->neighbours);
}

size_t buffer_list_bound(const struct sides *sides)
{
    size_t bound = 1; /* for the buffer that MPI_Compare_and_swap compares with */
    for (const struct side *side = sides->side; side < sides->side + SIDE_COUNT; side++)
        bound += is_listed_by_block(side) ? (size_t)side->blocks : 1;
    return bound;
}

static const struct handle *known_datatype(const struct call *call, const struct side *side, size_t block)
{
    const struct handle *datatype = handle_find(HANDLE_DATATYPE, side_datatype(call, side, block));
    return datatype && datatype->map ? datatype : NULL;
}

/* The use is built where it stays: copying a struct that was just filled stalls the processor. */
static void add_use(struct buffer_list *list, unsigned role, bool is_written, uintptr_t address,
                    int64_t count, const struct handle *datatype)
{
    if (!datatype || count <= 0 || datatype->map->size == 0)
        return;
    const struct type_map *map = datatype->map;
    int64_t low = 0;
    int64_t high = 0;
    if (map->basic != BASIC_NONE ? __builtin_mul_overflow(count, map->size, &high)
                                 : !type_map_span(map, count, &low, &high))
        return;
    list->uses[list->count++] = (struct buffer_use){.address = address,
                                                    .map = map,
                                                    .count = count,
                                                    .low = address + (uintptr_t)low,
                                                    .high = address + (uintptr_t)high,
                                                    .datatype = datatype,
                                                    .role = role,
                                                    .is_written = is_written};
}

static uintptr_t block_offset(const struct call *call, const struct side *side, size_t block,
                              const struct handle *datatype)
{
    uintptr_t extent = (uintptr_t)datatype->map->extent;
    if (side->offsets == NO_ROLE)
        return block * (uintptr_t)side_count(call, side, block) * extent;
    if (side->datatypes == NO_ROLE)
        return (uintptr_t)call_count_at(call, side->offsets, block) * extent;
    if (call_is(call, TRAIT_NEIGHBOURS))
        return (uintptr_t)((const MPI_Aint *)call_pointer(call, side->offsets))[block];
    return (uintptr_t)call_count_at(call, side->offsets, block);
}

static void add_blocks(struct buffer_list *list, const struct call *call, const struct side *side,
                       bool is_written)
{
    const struct handle *datatype = NULL;
    for (size_t block = 0; block < (size_t)side->blocks; block++) {
        int64_t count = side_count(call, side, block);
        if (count <= 0 || (side->neighbours && side->neighbours[block] == MPI_PROC_NULL))
            continue;
        if (!datatype || side->datatypes != NO_ROLE)
            datatype = known_datatype(call, side, block);
        if (datatype)
            add_use(list, side->buffer, is_written,
                    call_word(call, side->buffer) + block_offset(call, side, block, datatype), count,
                    datatype);
    }
}

/* Zero on overflow. */
static int64_t whole_count(const struct call *call, const struct sides *sides, const struct side *side)
{
    int64_t count = 0;
    if (side->counts == NO_ROLE) {
        int64_t copies = side->is_split ? side->blocks : 1;
        if (call_has(call, FIELD_PARTITIONS))
            copies = call_int(call, FIELD_PARTITIONS);
        return __builtin_mul_overflow(side_count(call, side, 0), copies, &count) ? 0 : count;
    }
    if (!side->is_split)
        return side_count(call, side, (size_t)sides->comm->rank);
    for (size_t block = 0; block < (size_t)side->blocks; block++) {
        if (__builtin_add_overflow(count, side_count(call, side, block), &count))
            return 0;
    }
    return count;
}

static bool is_nobody(const struct call *call, enum mpi_field peer)
{
    return call_has(call, peer) && call_int(call, peer) == MPI_PROC_NULL;
}

/* The one buffer of MPI_Bcast and of MPI_Sendrecv_replace is on the sending side, and may be written too. */
static bool also_receives(const struct call *call, const struct sides *sides)
{
    if (call_has(call, ROLE_RECEIVE_BUFFER))
        return false;
    if (call_is(call, TRAIT_FROM_ROOT))
        return call_int(call, FIELD_ROOT) != (sides->comm->is_inter ? MPI_ROOT : sides->comm->rank);
    return call_has(call, FIELD_SOURCE) && !is_nobody(call, FIELD_SOURCE);
}

static bool moves_nothing(const struct call *call, const struct side *side, enum side_index index)
{
    if (index == SIDE_RECEIVE && call->function->info.kind != KIND_ONE_SIDED)
        return is_nobody(call, FIELD_SOURCE) ||
               (call_has(call, FIELD_MESSAGE) &&
                CALL_HANDLE(MPI_Message, call, FIELD_MESSAGE) == MPI_MESSAGE_NO_PROC);
    bool has_peer = !call_is(call, TRAIT_NEIGHBOURS);
    for (int block = 0; side->neighbours && block < side->blocks; block++)
        has_peer |= side->neighbours[block] != MPI_PROC_NULL;
    return !has_peer || is_nobody(call, FIELD_DESTINATION);
}

void buffer_list_fill(struct buffer_list *list, const struct call *call, const struct sides *sides)
{
    for (enum side_index index = SIDE_SEND; index < SIDE_COUNT; index++) {
        const struct side *side = &sides->side[index];
        if (!side->has_data)
            continue;
        bool is_both = index == SIDE_SEND && also_receives(call, sides);
        if (!is_both && moves_nothing(call, side, index))
            continue;
        bool is_written = is_both || index == SIDE_RECEIVE;
        if (is_listed_by_block(side)) {
            add_blocks(list, call, side, is_written);
            continue;
        }
        if (side->datatypes != NO_ROLE)
            continue;
        int64_t count = whole_count(call, sides, side);
        const struct handle *datatype = known_datatype(call, side, 0);
        add_use(list, side->buffer, is_written, call_word(call, side->buffer), count, datatype);
        if (index == SIDE_SEND && call_has(call, ROLE_COMPARE_BUFFER))
            add_use(list, ROLE_COMPARE_BUFFER, false, call_word(call, ROLE_COMPARE_BUFFER), count, datatype);
    }
}

static void add_around_own_block(struct buffer_list *list, const struct call *call, const struct side *side,
                                 size_t own, const struct buffer_use *use)
{
    const struct handle *datatype = known_datatype(call, side, own);
    int64_t own_count = side_count(call, side, own);
    if (!datatype || own_count <= 0) {
        list->uses[list->count++] = *use;
        return;
    }
    uintptr_t address = call_word(call, side->buffer) + block_offset(call, side, own, datatype);
    if (!is_listed_by_block(side)) {
        int64_t before = (int64_t)own * own_count;
        add_use(list, use->role, use->is_written, use->address, before, datatype);
        add_use(list, use->role, use->is_written,
                address + (uintptr_t)own_count * (uintptr_t)datatype->map->extent,
                use->count - before - own_count, datatype);
    } else if (use->address != address || use->datatype != datatype) {
        list->uses[list->count++] = *use;
        return;
    }
    if (!call_has(call, FIELD_ROOT))
        add_use(list, use->role, false, address, own_count, datatype);
}

const struct buffer_list *buffer_list_as_touched(const struct call *call, const struct buffer_list *buffers)
{
    enum {
        MOST_PARTS = 3
    };
    static struct buffer_list touched;
    if (buffers->count == 0 || !call_is(call, TRAIT_SEND_SPLIT | TRAIT_RECEIVE_SPLIT) ||
        call_has(call, FIELD_OPERATION))
        return buffers;
    struct sides sides = sides_of_call(call);
    bool is_scatter = sides.side[SIDE_RECEIVE].is_in_place;
    if (!is_scatter && !sides.side[SIDE_SEND].is_in_place)
        return buffers;
    free(touched.uses);
    touched = (struct buffer_list){calloc(buffers->count * MOST_PARTS, sizeof *touched.uses), 0};
    for (size_t i = 0; touched.uses && i < buffers->count; i++)
        add_around_own_block(&touched, call, &sides.side[is_scatter ? SIDE_SEND : SIDE_RECEIVE],
                             (size_t)sides.comm->rank, &buffers->uses[i]);
    return &touched;
}

/* The counts and datatypes that describe a call's data. Libraries differ on whether the datatype of nothing
 * must be valid, so it is left to them. */
#include "probe/mpi/checks/arguments/rules.h"

static bool check_block_counts(struct call *call, const struct side *side, bool *has_items)
{
    if (!check_array(call, side->counts, side->blocks) || !check_array(call, side->offsets, side->blocks) ||
        !check_array(call, side->datatypes, side->blocks))
        return false;
    for (size_t block = 0; block < (size_t)side->blocks; block++) {
        int64_t count = side_count(call, side, block);
        if (count == 0 || (side->neighbours && side->neighbours[block] == MPI_PROC_NULL))
            continue;
        if (!check_not_negative(call, side->counts, block, count) ||
            (side->datatypes != NO_ROLE && !check_datatype(call, side->datatypes, block, true)))
            return false;
        *has_items = true;
    }
    return true;
}

static bool check_side(struct call *call, const struct side *side, bool *has_items)
{
    if (side->counts == NO_ROLE) {
        int64_t count = side_count(call, side, 0);
        if (!check_not_negative(call, side->count, WHOLE, count))
            return false;
        *has_items = count > 0;
    } else if (side->is_split && !check_block_counts(call, side, has_items)) {
        return false;
    }
    return !*has_items || side->datatype == NO_ROLE || check_datatype(call, side->datatype, WHOLE, true);
}

static bool check_target(struct call *call)
{
    int64_t count = call_count(call, FIELD_TARGET_COUNT);
    return check_not_negative(call, FIELD_TARGET_COUNT, WHOLE, count) &&
           (count == 0 || check_datatype(call, FIELD_TARGET_DATATYPE, WHOLE, true));
}

bool check_data(struct call *call, const struct sides *sides)
{
    unsigned reduced = NO_ROLE;
    bool takes_part = false;
    for (const struct side *side = sides->side; side < sides->side + SIDE_COUNT; side++) {
        bool has_items = false;
        if (side->has_data && !check_side(call, side, &has_items))
            return false;
        takes_part |= side->has_data;
        reduced = has_items ? side->datatype : reduced;
    }
    if (call_has(call, FIELD_TARGET_COUNT)) {
        if (!check_target(call))
            return false;
        reduced = call_count(call, FIELD_TARGET_COUNT) > 0 ? FIELD_TARGET_DATATYPE : NO_ROLE;
    }
    if (call_has(call, ROLE_COMPARE_BUFFER))
        return check_swapped_datatype(call);
    if (!takes_part || !call_has(call, FIELD_OPERATION))
        return true;
    return check_handle(call, HANDLE_OPERATION, FIELD_OPERATION) &&
           (reduced == NO_ROLE || check_operation(call, reduced));
}

/* Packed data takes at least its own size in every library. */
bool check_packing(struct call *call, const struct sides *sides)
{
    bool packs = sides->side[SIDE_SEND].has_data;
    const struct side *side = &sides->side[packs ? SIDE_SEND : SIDE_RECEIVE];
    int64_t size = call_count(call, ROLE_PACKED_SIZE);
    int64_t position = call_count_at(call, ROLE_POSITION, 0);
    if (!check_not_negative(call, ROLE_PACKED_SIZE, WHOLE, size) ||
        !check_not_negative(call, ROLE_POSITION, WHOLE, position))
        return false;
    const struct handle *datatype = call_live_handle(call, HANDLE_DATATYPE, side->datatype);
    int64_t bytes = 0;
    if (!datatype || !datatype->map ||
        __builtin_mul_overflow(side_count(call, side, 0), datatype->map->size, &bytes) || bytes == 0)
        return true;
    if (!call_pointer(call, ROLE_PACKED_BUFFER))
        return reject_null(call, parameter_name(call, ROLE_PACKED_BUFFER).text,
                           "pass the buffer of packed data.");
    if (bytes <= size - position)
        return true;
    return reject(call,
                  packs ? "size the buffer with MPI_Pack_size, and set position to 0 before the first item."
                        : "unpack no more than was packed, and set position to 0 before the first item.",
                  "%s = %" PRId64 ", which is too small for %" PRId64 " bytes at position %" PRId64,
                  parameter_name(call, ROLE_PACKED_SIZE).text, size, bytes, position);
}

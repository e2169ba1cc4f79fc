#include "probe/mpi/gate/call_data.h"

static const struct region NO_DATA = {0};

/* What a one-sided call fetches is there only after a later call, and a file may end before the buffer does.
 */
static bool has_received(const struct call *call, bool is_over)
{
    return is_over && !call_has(call, ROLE_NEW_REQUEST) && call->function->info.kind != KIND_ONE_SIDED &&
           !call_has(call, FIELD_FILE) && call_succeeded(call);
}

/* Its one buffer counts as the sending side on every rank. */
static bool is_broadcast_to_here(const struct call *call, const struct comm_facts *comm)
{
    return comm && call_has(call, FIELD_ROOT) && !call_has(call, ROLE_RECEIVE_BUFFER) &&
           call_int(call, FIELD_ROOT) != (comm->is_inter ? MPI_ROOT : comm->rank);
}

static bool is_for_nobody(const struct call *call, bool is_received)
{
    enum mpi_field peer = is_received && call_has(call, FIELD_SOURCE) ? FIELD_SOURCE : FIELD_DESTINATION;
    return call_has(call, peer) && call_int(call, peer) == MPI_PROC_NULL;
}

static bool lacks_a_neighbour(const struct side *side)
{
    for (int i = 0; side->is_split && side->neighbours && i < side->blocks; i++) {
        if (side->neighbours[i] < 0)
            return true;
    }
    return false;
}

static struct region blocks_of(const struct call *call, const struct side *side, int first, int blocks)
{
    if (!side->has_data || side->count == NO_ROLE || side->datatype == NO_ROLE || lacks_a_neighbour(side))
        return NO_DATA;
    const struct handle *datatype = call_live_handle(call, HANDLE_DATATYPE, side->datatype);
    int64_t each = side_count(call, side, 0);
    int64_t count = 0;
    if (!datatype || !datatype->map || __builtin_mul_overflow(each, blocks, &count))
        return NO_DATA;
    uintptr_t offset = (uintptr_t)first * (uintptr_t)each * (uintptr_t)datatype->map->extent;
    return region_make(call_word(call, side->buffer) + offset, count, datatype->map);
}

static struct region all_of(const struct call *call, const struct side *side)
{
    return blocks_of(call, side, 0, side->is_split ? side->blocks : 1);
}

static struct region data_received(const struct call *call, const struct sides *sides)
{
    const struct side *receive = &sides->side[SIDE_RECEIVE];
    /* A reduction that is scattered in place leaves its result in the first block. */
    return call_has(call, FIELD_OPERATION) ? blocks_of(call, receive, 0, 1) : all_of(call, receive);
}

static struct region data_sent(const struct call *call, const struct sides *sides)
{
    const struct side *send = &sides->side[SIDE_SEND];
    const struct side *receive = &sides->side[SIDE_RECEIVE];
    if (!send->is_in_place)
        return all_of(call, send);
    bool gathers = receive->is_split && !send->is_split;
    return gathers ? blocks_of(call, receive, sides->comm->rank, 1) : all_of(call, receive);
}

struct region call_data(const struct call *call, bool is_over)
{
    struct sides sides = sides_of_call(call);
    bool is_received = has_received(call, is_over);
    /* A persistent request reads its buffer only when it is started. */
    if (call_is(call, TRAIT_PERSISTENT) || call_is(call, TRAIT_PLANS) ||
        (!is_received && is_broadcast_to_here(call, sides.comm)))
        return NO_DATA;
    struct region data = is_received && sides.side[SIDE_RECEIVE].has_data ? data_received(call, &sides)
                                                                          : data_sent(call, &sides);
    if (is_for_nobody(call, is_received))
        data.count = 0;
    return data;
}

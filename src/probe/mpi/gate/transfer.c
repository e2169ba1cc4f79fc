#include "probe/mpi/gate/transfer.h"

#include "probe/recorder/hash.h"
#include "probe/recorder/pages.h"

enum {
    MATCHED_BITS = 10
};

/* By the number of the request, where that `is_debugged`. */
static struct transfer *receives;

/* A matched receive does not name its communicator. */
static struct matched_message {
    uint64_t bits;
    const struct handle *comm;
} matched[1 << MATCHED_BITS];

static struct matched_message *matched_place(uint64_t bits)
{
    return &matched[hash_index(hash_step(0, bits), MATCHED_BITS)];
}

static struct transfer begin_transfer(const struct handle *comm, int peer, int tag)
{
    if (!comm || !comm->references || peer == MPI_PROC_NULL)
        return (struct transfer){0};
    return (struct transfer){comm, comm->ordinal, peer, UNKNOWN_RANK, tag, .trusts_status = true};
}

static struct transfer begin_matched_receive(const struct call *call)
{
    uint64_t bits = HANDLE_BITS(CALL_HANDLE(MPI_Message, call, FIELD_MESSAGE));
    const struct matched_message *message = matched_place(bits);
    return begin_transfer(message->bits == bits ? message->comm : NULL, MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static struct region data_of_side(const struct call *call, enum side_index side)
{
    bool is_receive_buffer = side == SIDE_RECEIVE && call_has(call, ROLE_RECEIVE_BUFFER);
    const struct handle *datatype =
        call_live_handle(call, HANDLE_DATATYPE, is_receive_buffer ? FIELD_RECEIVE_DATATYPE : FIELD_DATATYPE);
    return region_make(call_word(call, is_receive_buffer ? ROLE_RECEIVE_BUFFER : ROLE_BUFFER),
                       call_count(call, is_receive_buffer ? FIELD_RECEIVE_COUNT : FIELD_COUNT),
                       datatype ? datatype->map : NULL);
}

struct transfer transfer_of_call(struct call *call, enum side_index side)
{
    call_hold_tables(call);
    bool sends = side == SIDE_SEND;
    struct transfer transfer =
        call_has(call, FIELD_MESSAGE)
            ? begin_matched_receive(call)
            : begin_transfer(call_live_handle(call, HANDLE_COMM, FIELD_COMM),
                             call_int(call, sends ? FIELD_DESTINATION : FIELD_SOURCE),
                             call_int(call, sends ? FIELD_SEND_TAG : FIELD_RECEIVE_TAG));
    if (transfer.comm)
        transfer.data = data_of_side(call, side);
    call_release_tables(call);
    /* MPICH leaves the status of MPI_Isendrecv empty. */
    transfer.trusts_status = !call_has(call, FIELD_DESTINATION) || !call_is(call, TRAIT_NONBLOCKING);
    transfer.world_peer = world_rank_of(transfer.comm, transfer.peer);
    return transfer;
}

static struct transfer transfer_of_plan(const struct request *request, enum side_index side)
{
    const struct mpi_function *function = request->function;
    const struct request_plan *plan = request->plan;
    bool sends = side == SIDE_SEND;
    if (!plan || function->word_of[sends ? FIELD_DESTINATION : FIELD_SOURCE] == NO_WORD ||
        request->is_active == sends)
        return (struct transfer){0};
    struct transfer transfer = begin_transfer(plan->envelope.comm, plan->envelope.peer, plan->envelope.tag);
    if (transfer.comm_ordinal != plan->envelope.comm_ordinal)
        return (struct transfer){0};
    bool is_partitioned = function->info.traits & TRAIT_PARTITIONED;
    transfer.trusts_status = !is_partitioned;
    /* Partitions are filled only after the start. */
    if (transfer.comm && plan->buffers.count > 0 && !(is_partitioned && sends))
        transfer.data = region_make(plan->uses[0].address, plan->uses[0].count, plan->uses[0].map);
    return transfer;
}

struct transfer transfer_of_request(struct call *call, const MPI_Request *variable, enum side_index side)
{
    if (*variable == MPI_REQUEST_NULL)
        return (struct transfer){0};
    call_hold_tables(call);
    uint32_t number = request_peek(variable);
    const struct request *request = number == NO_REQUEST ? NULL : &request_table[number];
    /* MPI_Request_get_status has told of its message. */
    if (request && request->is_seen_complete && side == SIDE_RECEIVE)
        request = NULL;
    bool is_persistent = request && request->is_persistent;
    struct transfer transfer = {0};
    if (is_persistent) {
        transfer = transfer_of_plan(request, side);
    } else if (request && request->is_debugged && side == SIDE_RECEIVE) {
        transfer = receives[number];
        type_map_retain(transfer.data.map);
    }
    call_release_tables(call);
    if (is_persistent)
        transfer.world_peer = world_rank_of(transfer.comm, transfer.peer);
    return transfer;
}

void transfer_release(struct transfer *transfer)
{
    region_release(&transfer->data);
    transfer->comm = NULL;
}

void transfer_remember_request(struct call *call, struct transfer *transfer)
{
    call_hold_tables(call);
    if (!receives)
        receives = pages_reserve(MAX_REQUESTS * sizeof *receives);
    uint32_t number = request_peek(call_pointer(call, ROLE_NEW_REQUEST));
    if (receives && number != NO_REQUEST) {
        transfer_release(&receives[number]);
        receives[number] = *transfer;
        request_table[number].is_debugged = true;
        *transfer = (struct transfer){0};
    }
    call_release_tables(call);
}

void transfer_remember_message(struct call *call)
{
    if (call_has(call, ROLE_FLAG) && !*(const int *)call_pointer(call, ROLE_FLAG))
        return;
    MPI_Message message = *(const MPI_Message *)call_pointer(call, ROLE_NEW_MESSAGE);
    call_hold_tables(call);
    if (message != MPI_MESSAGE_NO_PROC)
        *matched_place(HANDLE_BITS(message)) =
            (struct matched_message){HANDLE_BITS(message), call_live_handle(call, HANDLE_COMM, FIELD_COMM)};
    call_release_tables(call);
}

int64_t transfer_complete(struct transfer *transfer, const MPI_Status *status)
{
    int was_cancelled = 0;
    MPI_Count size = WHOLE_REGION;
    if (transfer->trusts_status) {
        REAL(Test_cancelled)(status, &was_cancelled);
        REAL(Get_elements_x)(status, MPI_BYTE, &size);
        const struct handle *comm = transfer->comm;
        if (transfer->peer == MPI_ANY_SOURCE && comm->references && comm->ordinal == transfer->comm_ordinal) {
            transfer->peer = status->MPI_SOURCE;
            transfer->world_peer = world_rank_of(comm, transfer->peer);
        }
        if (transfer->tag == MPI_ANY_TAG)
            transfer->tag = status->MPI_TAG;
    }
    if (was_cancelled || transfer->world_peer == UNKNOWN_RANK || transfer->tag < 0)
        transfer_release(transfer);
    return size < 0 ? WHOLE_REGION : size;
}

#include "model/mpi/requests.h"

/* They bound the time and the memory that a loop of freed receives can take. */
enum {
    MOST_RIVALS_SEARCHED = 256,
    MAX_ABANDONED = 1 << 16
};

void transfer_retract(struct operation *operation)
{
    if (operation->out)
        channel_retract(operation->out, operation->ordinal);
    operation->out = NULL;
    operation->in = NULL;
    operation->source = PEER_NOBODY;
}

void transfer_match(struct operation *operation, uint64_t source, uint64_t tag)
{
    if (!operation_receives(operation))
        return;
    struct peers peers = communicator_peers(operation->comm, operation->member);
    /* MPICH leaves the status of MPI_Isendrecv empty, which would pass for rank 0 and tag 0. */
    bool status_is_filled = !operation->out || !operation_is(operation, TRAIT_NONBLOCKING);
    if (status_is_filled && source < (uint64_t)peers.count && tag <= INT32_MAX)
        operation->in = channel_for(operation->comm, peers.first + (int)source, operation->member, (int)tag);
}

static bool may_come_first(const struct operation *other, const struct operation *receive)
{
    return other->posted < receive->posted && other->comm == receive->comm &&
           (other->source == PEER_ANY || other->source == receive->source) &&
           (other->tag == TAG_ANY || other->tag == receive->tag);
}

/* Then the channel's next message is this receive's, whether or not it has been sent. */
static bool is_first_in_line(const struct mpi_process *process, const struct operation *receive)
{
    if (arrlen(process->requests) + arrlen(process->abandoned) > MOST_RIVALS_SEARCHED ||
        arrlen(process->threads) > 1)
        return false;
    FOR_EACH (request, process->requests) {
        if (request->exists && request->is_active && may_come_first(&request->operation, receive))
            return false;
    }
    FOR_EACH (other, process->abandoned) {
        if (may_come_first(other, receive))
            return false;
    }
    return true;
}

static void request_free(struct mpi_process *process, struct request *request)
{
    const struct operation *operation = &request->operation;
    request->exists = false;
    if (!request->is_active)
        return;
    /* Nobody will learn whether a cancelled send was delivered. A receive stays posted, and may take a
     * message. */
    bool is_untraceable = operation->out && operation->is_cancelled;
    if (is_untraceable || (operation_receives(operation) && arrlen(process->abandoned) == MAX_ABANDONED))
        communicator_doubt(operation->comm);
    else if (operation->in && !operation->is_cancelled && is_first_in_line(process, operation))
        transfer_complete(operation);
    else if (operation_receives(operation))
        arrput(process->abandoned, *operation);
}

void request_act(struct mpi_process *process, enum mpi_kind kind, struct request *request)
{
    if (kind == KIND_START && !request->is_active) {
        request->is_active = true;
        transfer_start(process, &request->operation);
    } else if (kind == KIND_CANCEL) {
        request->operation.is_cancelled = request->is_active;
    } else if (kind == KIND_REQUEST_FREE) {
        request_free(process, request);
    }
}

#include "model/mpi/requests.h"

#include "model/mpi/collectives.h"
#include "model/mpi/history/acts.h"

/* They bound the time and the memory that a loop of freed receives can take. */
enum {
    MOST_RIVALS_SEARCHED = 256,
    MAX_ABANDONED = 1 << 16,
    MAX_WITHDRAWN = 1 << 22
};

void transfer_withdraw(struct mpi_process *process, const struct operation *operation)
{
    if (operation->out)
        channel_retract(operation->out, operation->ordinal);
    if (arrlen(process->withdrawn) < MAX_WITHDRAWN)
        arrput(process->withdrawn, operation->posted);
    else
        process->lost_withdrawn = true;
}

void transfer_retract(struct mpi_process *process, struct operation *operation)
{
    transfer_withdraw(process, operation);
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

void operation_set_apart(struct mpi_process *process, struct operation *operation)
{

    if (operation_is(operation, TRAIT_PLANS)) {
        operation->comm =
            communicator_derive(operation->comm, OBJECT_PLAN, operation->ordinal, operation->site);
        return;
    }
    struct channel **channel = operation->out ? &operation->out : &operation->in;
    if (!*channel)
        return;
    struct envelope envelope = (*channel)->envelope;
    /* A rank may be both ends of one channel. */
    struct envelope key = {envelope.comm, operation->out ? envelope.tag : -1 - envelope.tag, envelope.source,
                           envelope.destination};
    uint64_t ordinal = hmget(process->partitioned_made, key);
    hmput(process->partitioned_made, key, ordinal + 1);
    envelope.comm->pins += ordinal == 0;
    operation->comm = communicator_derive(envelope.comm, OBJECT_PARTITIONS, ordinal, operation->site);
    *channel = channel_for(operation->comm, envelope.source, envelope.destination, (int)envelope.tag);
}

struct operation *request_start_transfer(struct mpi_process *process, uint64_t number,
                                         const struct operation *plan)
{
    if (!request_add(process, number, plan))
        return NULL;
    struct operation *operation = &process->requests[number].operation;
    transfer_start(process, operation);
    return operation;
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
    struct operation *operation = &request->operation;
    request->exists = false;
    if (operation->comm && operation->comm->kind == OBJECT_PLAN)
        operation->comm->releases++;
    if (!request->is_active)
        return;
    if (process->track) {
        acts_abandon(process->track, operation, false);
        if (operation_receives(operation) && (!operation->in || operation->is_cancelled))
            communicator_doubt(operation->comm);
    }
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

static void request_start(struct mpi_thread *thread, struct request *request)
{
    struct operation *operation = &request->operation;
    request->is_active = true;
    if (!operation_is(operation, TRAIT_PLANS))
        transfer_start(thread->process, operation);
    else if (operation->comm)
        collective_enter(operation);
    if (thread->process->track)
        acts_start(thread, operation);
}

void request_act(struct mpi_thread *thread, enum mpi_kind kind, struct request *request)
{
    if (kind == KIND_START && !request->is_active) {
        request_start(thread, request);
    } else if (kind == KIND_START) {
        /* Libraries differ on whether this sends or receives once more. */
        communicator_doubt(request->operation.comm);
    } else if (kind == KIND_CANCEL) {
        request->operation.is_cancelled = request->is_active;
    } else if (kind == KIND_REQUEST_FREE) {
        request_free(thread->process, request);
    }
}

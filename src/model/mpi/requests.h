/* The life of a send or a receive: started by a call or through a request, then completed, cancelled or given
 * up. */
#pragma once

#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"

static inline bool operation_receives(const struct operation *operation)
{
    return operation->source != PEER_NOBODY;
}

static inline void transfer_start(struct mpi_process *process, struct operation *operation)
{
    if (operation->out)
        operation->ordinal = channel_send(operation->out, operation->site, operation->sent);
    operation->posted = ++process->receives_posted;
    if (operation->out && operation_is(operation, TRAIT_BUFFERED))
        hmput(process->buffered, operation->out, *operation);
}

static inline void transfer_complete(const struct operation *operation)
{
    if (operation->in)
        operation->in->received++;
    else if (operation_receives(operation))
        communicator_doubt(operation->comm);
}

/* Starts and completes a transfer that does not use the attached buffer. */
static inline void transfer_at_once(struct mpi_process *process, const struct operation *plan)
{
    process->receives_posted++;
    if (plan->out)
        channel_send(plan->out, plan->site, plan->sent);
    transfer_complete(plan);
}

/* The transfer had no effect. */
void transfer_retract(struct mpi_process *process, struct operation *operation);

/* The same for one that may be started again. */
void transfer_withdraw(struct mpi_process *process, const struct operation *operation);

/* Tells a wildcard what it matched. `source` is a rank of its communicator. */
void transfer_match(struct operation *operation, uint64_t source, uint64_t tag);

/* NULL unless the request exists. */
static inline struct request *request_numbered(const struct mpi_process *process, uint64_t number)
{
    return number < arrlenu(process->requests) && process->requests[number].exists
               ? &process->requests[number]
               : NULL;
}

/* Moves a persistent collective or a partitioned transfer to a communicator of its own. */
void operation_set_apart(struct mpi_process *process, struct operation *operation);

/* Returns false for an impossible number. */
static inline bool request_add(struct mpi_process *process, uint64_t number,
                               const struct operation *operation)
{
    if (number == NO_REQUEST || number >= MAX_REQUESTS)
        return false;
    while (arrlenu(process->requests) <= number)
        arrput(process->requests, (struct request){0});
    struct request *request = &process->requests[number];
    request->operation = *operation;
    request->exists = true;
    request->is_active = !operation_is(operation, TRAIT_PERSISTENT | TRAIT_PLANS);
    if (operation->comm && operation_is(operation, TRAIT_PLANS | TRAIT_PARTITIONED))
        operation_set_apart(process, &request->operation);
    request->was_cancelled = false;
    return true;
}

/* Adds a request and starts its transfer. Returns that, or NULL for an impossible number. */
struct operation *request_start_transfer(struct mpi_process *process, uint64_t number,
                                         const struct operation *plan);

/* What a call does to each request that it lists, by its kind: start, cancel or free. */
void request_act(struct mpi_thread *thread, enum mpi_kind kind, struct request *request);

static inline void request_complete(struct mpi_process *process, struct request *request)
{
    struct operation *operation = &request->operation;
    if (!request->is_active)
        return;
    if (!request->was_cancelled)
        transfer_complete(operation);
    else
        transfer_withdraw(process, operation);
    request->is_active = false;
    request->exists = operation_is(operation, TRAIT_PERSISTENT | TRAIT_PLANS);
    if (request->exists) {
        request->was_cancelled = false;
        operation->is_cancelled = false;
        if (operation->source == PEER_ANY || operation->tag == TAG_ANY)
            operation->in = NULL;
    }
}

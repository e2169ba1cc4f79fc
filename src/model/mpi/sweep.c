#include "model/mpi/sweep.h"

#include "model/mpi/channels.h"
#include "model/mpi/collectives.h"
#include "model/mpi/communicators.h"

static void mark_operation(const struct operation *operation)
{
    if (operation->comm)
        operation->comm->is_marked = true;
    if (operation->out)
        operation->out->is_marked = true;
    if (operation->in)
        operation->in->is_marked = true;
}

static void mark_process(struct mpi_process *process)
{
    FOR_EACH (request, process->requests) {
        if (request->exists)
            mark_operation(&request->operation);
    }
    FOR_EACH (receive, process->abandoned)
        mark_operation(receive);
    FOR_EACH (message, process->held)
        message->channel->is_marked = true;
    for (ptrdiff_t i = hmlen(process->buffered) - 1; i >= 0; i--) {
        const struct channel *channel = process->buffered[i].key;
        if (process->buffered[i].value.ordinal < channel->received)
            (void)hmdel(process->buffered, channel);
        else
            mark_operation(&process->buffered[i].value);
    }
    for (ptrdiff_t i = 0; i < hmlen(process->bindings); i++) {
        if (process->bindings[i].value.comm)
            process->bindings[i].value.comm->is_marked = true;
    }
    FOR_EACH (thread, process->threads) {
        for (unsigned depth = 0; depth < (*thread)->depth; depth++)
            mark_operation(&(*thread)->calls[depth].operation);
        FOR_EACH (plan, (*thread)->plans) {
            if (plan->epoch == process->epoch)
                mark_operation(&plan->operation);
        }
        FOR_EACH (poll, (*thread)->polls)
            mark_operation(&poll->operation);
    }
}

static void sweep_communicators(struct job *job)
{
    for (ptrdiff_t i = hmlen(job->comms) - 1; i >= 0; i--) {
        struct communicator *comm = job->comms[i].value;
        if (comm->is_marked || comm->pins || comm == job->world || comm->releases < communicator_size(comm) ||
            comm->mismatch || !collectives_are_even(comm)) {
            comm->is_marked = false;
        } else {
            struct identity identity = job->comms[i].key;
            (void)hmdel(job->comms, identity);
            communicator_destroy(comm);
        }
    }
}

void job_sweep(struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank])
            mark_process(job->processes[rank]);
    }
    channels_sweep(job, OBJECTS_BETWEEN_SWEEPS);
    sweep_communicators(job);
    job->objects_before_sweep = 2 * (arrlenu(job->channels) + hmlenu(job->comms));
}

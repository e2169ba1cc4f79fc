#include "model/mpi/collectives.h"

#include "model/mpi/communicators.h"

/* Without the limit, a member that was not recorded would make the others' collectives pile up for ever. */
enum {
    RUNS_BETWEEN_TRIMS = 1024,
    MAX_OPEN_RUNS = 1 << 20
};

bool collective_calls_agree(const struct collective_call *first, const struct collective_call *second)
{
    bool roots_agree =
        first->root == second->root || first->root == PEER_NOBODY || second->root == PEER_NOBODY;
    bool reductions_agree = first->reduction == second->reduction || !first->reduction || !second->reduction;
    return first->site->family == second->site->family && reductions_agree && roots_agree;
}

void collective_call_complete(struct collective_call *call, const struct collective_call *agreeing)
{
    if (call->root == PEER_NOBODY) {
        call->root = agreeing->root;
        call->reduction = agreeing->reduction;
    }
}

static void trim_runs(struct communicator *comm)
{
    size_t spent = arrlenu(comm->runs);
    for (int member = 0; member < communicator_size(comm); member++)
        spent = comm->members[member].run < spent ? comm->members[member].run : spent;
    arrdeln(comm->runs, 0, spent);
    for (int member = 0; member < communicator_size(comm); member++)
        comm->members[member].run -= spent;
    comm->runs_before_trim = 2 * arrlenu(comm->runs) + RUNS_BETWEEN_TRIMS + (size_t)communicator_size(comm);
    if (arrlenu(comm->runs) > MAX_OPEN_RUNS)
        communicator_doubt(comm);
}

static void lead(struct communicator *comm, int member, const struct collective_call *call, uint64_t ordinal)
{
    struct collective_run *last = arrlen(comm->runs) ? &arrlast(comm->runs) : NULL;
    /* In an intercommunicator a later member may fill in the root, which then holds for that one call only.
     */
    if (last && last->call.site == call->site && last->call.reduction == call->reduction &&
        last->call.root == call->root && !communicator_is_inter(comm)) {
        last->end = ordinal + 1;
        return;
    }
    arrput(comm->runs, ((struct collective_run){*call, ordinal + 1, member, false}));
    comm->members[member].run = arrlenu(comm->runs) - 1;
    if (arrlenu(comm->runs) > comm->runs_before_trim)
        trim_runs(comm);
}

static void open_mismatch(struct communicator *comm, const struct collective_run *run, uint64_t ordinal)
{
    size_t size = arrlenu(comm->ranks);
    if (!comm->mismatch) {
        comm->mismatch = NEW(struct mismatch);
        comm->mismatch->calls = allocate(size, sizeof *comm->mismatch->calls);
        comm->mismatch->site_is_borrowed = allocate(size, sizeof(bool));
    }
    comm->mismatch->ordinal = ordinal;
    for (size_t i = 0; i < size; i++) {
        const struct member *member = &comm->members[i];
        struct collective_call call = member->collectives > ordinal ? run->call : (struct collective_call){0};
        if (member->collectives == ordinal + 1)
            call.site = member->last_collective;
        comm->mismatch->calls[i] = call;
        comm->mismatch->site_is_borrowed[i] =
            member->collectives > ordinal + 1 && run->sites_differ && (int)i != run->first_member;
    }
}

static void follow(struct communicator *comm, struct member *member, const struct collective_call *call)
{
    while (comm->runs[member->run].end <= member->collectives)
        member->run++;
    struct collective_run *run = &comm->runs[member->run];
    if (!collective_calls_agree(&run->call, call)) {
        open_mismatch(comm, run, member->collectives);
        return;
    }
    run->sites_differ |= run->call.site != call->site;
    collective_call_complete(&run->call, call);
}

void collective_enter(struct operation *operation)
{
    struct communicator *comm = operation->comm;
    struct member *member = &comm->members[operation->member];
    struct collective_call call = {operation->site, operation->reduction, operation->root};
    uint64_t ordinal = member->collectives;
    if (!comm->is_uncertain && (!comm->mismatch || ordinal < comm->mismatch->ordinal)) {
        if (arrlen(comm->runs) && ordinal < arrlast(comm->runs).end)
            follow(comm, member, &call);
        else
            lead(comm, operation->member, &call, ordinal);
    }
    if (comm->mismatch && comm->mismatch->ordinal == ordinal)
        comm->mismatch->calls[operation->member] = call;
    operation->ordinal = ordinal;
    member->collectives++;
    member->last_collective = operation->site;
}

const struct collective_run *collective_run_of(const struct communicator *comm, uint64_t ordinal)
{
    FOR_EACH (run, comm->runs) {
        if (ordinal < run->end)
            return run;
    }
    return NULL;
}

bool collectives_are_even(const struct communicator *comm)
{
    for (int member = 1; member < communicator_size(comm); member++) {
        if (comm->members[member].collectives != comm->members[0].collectives)
            return false;
    }
    return true;
}

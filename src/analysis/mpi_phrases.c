#include "analysis/mpi_phrases.h"

#include <inttypes.h>

#include "analysis/places.h"
#include "base/rank_set.h"
#include "model/mpi/communicators.h"

const char *phrase_comm(struct case_file *file, const struct communicator *comm)
{
    switch (comm->kind) {
    case OBJECT_WORLD:
        return "MPI_COMM_WORLD";
    case OBJECT_SELF:
        return "MPI_COMM_SELF";
    case OBJECT_FILE:
        return phrase(file, "the file opened %s", phrase_place(file, comm->made_at));
    case OBJECT_WINDOW:
        return phrase(file, "the window made %s", phrase_place(file, comm->made_at));
    case OBJECT_GROUP:
        return "its group";
    default:
        return phrase(file, "the %s made %s",
                      communicator_is_inter(comm) ? "intercommunicator" : "communicator",
                      phrase_place(file, comm->made_at));
    }
}

const char *phrase_on_comm(struct case_file *file, const struct communicator *comm)
{
    return comm->kind == OBJECT_WORLD ? "" : phrase(file, " on %s", phrase_comm(file, comm));
}

const char *phrase_payload(struct case_file *file, struct payload payload)
{
    const struct datatype *datatype = payload.datatype;
    if (datatype && datatype->name)
        return phrase(file, "%" PRId64 " x %s", payload.count, datatype->name);
    if (datatype)
        return phrase(file, "%" PRIu64 " bytes", payload_bytes(payload, 0));
    return phrase(file, "%" PRId64 " x a derived datatype", payload.count);
}

const char *phrase_wanted(struct case_file *file, const struct operation *receive)
{
    const char *tag = receive->tag == TAG_ANY ? "any tag" : phrase(file, "tag %d", receive->tag);
    const char *source = receive->source == PEER_ANY
                             ? "any rank"
                             : phrase(file, "rank %d", receive->comm->ranks[receive->source]);
    return phrase(file, "%s from %s%s", tag, source, phrase_on_comm(file, receive->comm));
}

static void add_other_peers(int **ranks, const struct operation *receive)
{
    struct peers peers = communicator_peers(receive->comm, receive->member);
    for (int member = peers.first; member < peers.first + peers.count; member++) {
        if (member != receive->member)
            rank_set_add(ranks, receive->comm->ranks[member]);
    }
}

static const struct {
    const char *deed;
    const char *fix;
} WINDOW_NEEDS[NEED_KINDS] = {
    [NEED_POST] =
        {"call MPI_Win_post",
         "let each target call MPI_Win_post, with this rank in its group, before it starts an epoch of "
         "its own or waits for anything else."},
    [NEED_COMPLETE] =
        {"call MPI_Win_complete",
         "let each rank in the group of MPI_Win_post call MPI_Win_start and MPI_Win_complete for "
         "this rank, and complete before waiting."},
    [NEED_UNLOCK] =
        {"release its lock",
         "take locks in one order on all ranks, and hold none while waiting for a rank that needs it."},
};

const char *window_need_deed(const struct need *need)
{
    return WINDOW_NEEDS[need->kind].deed;
}

const char *window_need_fix(const struct need *need)
{
    return WINDOW_NEEDS[need->kind].fix;
}

int *ranks_owing(const struct need *need)
{
    const struct operation *operation = need->operation;
    const struct communicator *comm = operation->comm;
    int *ranks = NULL;
    if (need->kind == NEED_MESSAGE && operation->source == PEER_ANY) {
        add_other_peers(&ranks, operation);
    } else if (need->kind == NEED_MESSAGE) {
        rank_set_add(&ranks, comm->ranks[operation->source]);
    } else if (need->kind == NEED_RECEIVER) {
        rank_set_add(&ranks, comm->ranks[operation->out->envelope.destination]);
    } else if (window_need_deed(need)) {
        rank_set_add(&ranks, need->debtor);
    } else if (need->kind == NEED_LEADER) {
        rank_set_add(&ranks,
                     operation->remote_leader >= 0 ? operation->remote_leader : comm->ranks[operation->root]);
    } else {
        for (int member = 0; member < communicator_size(comm); member++) {
            if (comm->members[member].collectives <= operation->ordinal)
                rank_set_add(&ranks, comm->ranks[member]);
        }
    }
    return ranks;
}

static const char *phrase_need(struct case_file *file, const struct need *need)
{
    const struct operation *operation = need->operation;
    if (need->kind == NEED_MESSAGE)
        return phrase_wanted(file, operation);
    int *owing = ranks_owing(need);
    const char *who = owing ? phrase_ranks(file, owing) : "the others";
    arrfree(owing);
    if (need->kind == NEED_RECEIVER)
        return phrase(file, "%s to receive %s with tag %" PRId64 "%s", who,
                      phrase_payload(file, operation->sent), operation->out->envelope.tag,
                      phrase_on_comm(file, operation->comm));
    if (window_need_deed(need))
        return phrase(file, "%s to %s on %s", who, window_need_deed(need),
                      phrase_comm(file, operation->comm));
    if (need->kind == NEED_LEADER)
        return phrase(file, "%s to call it as a leader, with tag %d", who, operation->tag);
    return phrase(file, "%s to join it on %s", who, phrase_comm(file, operation->comm));
}

const char *phrase_wait(struct case_file *file, const struct wait *wait, const struct need *need)
{
    const struct site *started = need->operation->site;
    const char *origin = "";
    if (started->kind != wait->call->kind)
        origin = phrase(file, " (%s %s)", started->function, phrase_place(file, started));
    return phrase(file, "Rank %d %s %s for %s%s.", wait->thread->process->rank,
                  wait->activity == ACTIVITY_POLLING ? "polls with" : "waits in", wait->call->function,
                  phrase_need(file, need), origin);
}

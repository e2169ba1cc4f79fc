#include "model/mpi/matching.h"

#include "model/mpi/requests.h"

/* Pending receives with one pattern that need not take from one given channel: wildcards, or cancelled ones.
 */
struct rivals {
    int source;
    int tag;
    bool are_sure; /* they take a message if there is one */
    uint64_t count;
    uint64_t supply; /* unreceived messages that fit the pattern */
};

/* What awaits one member of one communicator. */
struct mailbox {
    const struct channel **channels; /* vectors */
    struct rivals *rivals;
};

struct mailbox_key {
    const struct communicator *comm;
    int64_t member;
};

struct matching {
    struct {
        struct mailbox_key key;
        struct mailbox value;
    } * mailboxes;
    struct {
        const struct channel *key;
        uint64_t value;
    } * claims; /* pending receives that name the channel */
    struct {
        const struct operation *key;
        enum match value;
    } * verdicts;
    const struct channel **unwanted;
    const struct operation **unserved;
};

static struct mailbox *mailbox_of(struct matching *matching, const struct communicator *comm, int member)
{
    struct mailbox_key key = {comm, member};
    if (hmgeti(matching->mailboxes, key) < 0)
        hmput(matching->mailboxes, key, (struct mailbox){0});
    return &hmgetp(matching->mailboxes, key)->value;
}

static bool fits(int source, int tag, const struct channel *channel)
{
    return (source == PEER_ANY || source == channel->envelope.source) &&
           (tag == TAG_ANY || tag == channel->envelope.tag);
}

/* A vector of the channels from which the receive could take a message now. */
static const struct channel **candidates_of(const struct mailbox *mailbox, const struct operation *receive)
{
    const struct channel **candidates = NULL;
    if (receive->in) {
        if (channel_unreceived(receive->in))
            arrput(candidates, receive->in);
        return candidates;
    }
    FOR_EACH (channel, mailbox->channels) {
        if (fits(receive->source, receive->tag, *channel))
            arrput(candidates, *channel);
    }
    return candidates;
}

static uint64_t supply_for(int source, int tag, const struct channel *const *channels)
{
    uint64_t supply = 0;
    FOR_EACH (channel, channels)
        supply += fits(source, tag, *channel) ? channel_unreceived(*channel) : 0;
    return supply;
}

/* Judges a receive that comes after all those registered so far. */
static enum match judge_receive(struct matching *matching, const struct operation *receive)
{
    const struct mailbox *mailbox = mailbox_of(matching, receive->comm, receive->member);
    const struct channel **candidates = candidates_of(mailbox, receive);
    uint64_t supply = supply_for(PEER_ANY, TAG_ANY, candidates);
    uint64_t unclaimed = 0;
    FOR_EACH (channel, candidates) {
        uint64_t claims = hmget(matching->claims, *channel);
        unclaimed += channel_unreceived(*channel) > claims ? channel_unreceived(*channel) - claims : 0;
    }
    uint64_t may_take = 0;
    uint64_t must_take = 0;
    FOR_EACH (rivals, mailbox->rivals) {
        uint64_t shared = supply_for(rivals->source, rivals->tag, candidates);
        may_take += shared > 0 ? rivals->count : 0;
        must_take += rivals->are_sure && shared == supply && rivals->supply == supply ? rivals->count : 0;
    }
    /* Among several channels, a wildcard may take what a named receive wanted, and so leave more than
     * `unclaimed`. */
    uint64_t most_left = arrlen(candidates) > 1 ? supply : unclaimed;
    arrfree(candidates);
    if (unclaimed > may_take)
        return MATCH_MADE;
    return unclaimed == 0 || most_left <= must_take ? MATCH_NONE : MATCH_CONTESTED;
}

static void register_receive(struct matching *matching, const struct operation *receive)
{
    if (receive->in && !receive->is_cancelled) {
        uint64_t claims = hmget(matching->claims, receive->in);
        hmput(matching->claims, receive->in, claims + 1);
        return;
    }
    struct mailbox *mailbox = mailbox_of(matching, receive->comm, receive->member);
    FOR_EACH (rivals, mailbox->rivals) {
        if (rivals->source == receive->source && rivals->tag == receive->tag &&
            rivals->are_sure == !receive->is_cancelled) {
            rivals->count++;
            return;
        }
    }
    uint64_t supply = supply_for(receive->source, receive->tag, mailbox->channels);
    if (supply > 0)
        arrput(mailbox->rivals,
               ((struct rivals){receive->source, receive->tag, !receive->is_cancelled, 1, supply}));
}

static int by_posting_order(const void *left, const void *right)
{
    uint64_t first = (*(const struct operation *const *)left)->posted;
    uint64_t second = (*(const struct operation *const *)right)->posted;
    return (first > second) - (first < second);
}

static const struct operation **pending_receives(const struct mpi_process *process)
{
    const struct operation **receives = NULL;
    FOR_EACH (request, process->requests) {
        if (request->exists && request->is_active && operation_receives(&request->operation))
            arrput(receives, &request->operation);
    }
    FOR_EACH (receive, process->abandoned)
        arrput(receives, receive);
    FOR_EACH (thread, process->threads) {
        for (unsigned depth = 0; depth < (*thread)->depth; depth++) {
            const struct operation *call = &(*thread)->calls[depth].operation;
            if (call->site->kind == KIND_TRANSFER && operation_receives(call) &&
                !operation_is(call, TRAIT_NONBLOCKING | TRAIT_PERSISTENT))
                arrput(receives, call);
        }
    }
    if (receives)
        qsort(receives, arrlenu(receives), sizeof(struct operation *), by_posting_order);
    return receives;
}

static void match_process(struct matching *matching, const struct mpi_process *process)
{
    const struct operation **receives = pending_receives(process);
    FOR_EACH (receive, receives) {
        enum match match = judge_receive(matching, *receive);
        hmput(matching->verdicts, *receive, match);
        if (match == MATCH_NONE && !(*receive)->is_cancelled && !(*receive)->comm->is_uncertain)
            arrput(matching->unserved, *receive);
        register_receive(matching, *receive);
    }
    arrfree(receives);
}

/* By ranks and tag, so that a report does not depend on which stream was replayed first. */
static int by_envelope(const void *left, const void *right)
{
    const struct envelope *first = &(*(const struct channel *const *)left)->envelope;
    const struct envelope *second = &(*(const struct channel *const *)right)->envelope;
    const int64_t differences[] = {first->comm->ranks[first->source] - second->comm->ranks[second->source],
                                   first->comm->ranks[first->destination] -
                                       second->comm->ranks[second->destination],
                                   first->tag - second->tag, (int64_t)(first->comm->id - second->comm->id)};
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

struct matching *matching_create(const struct job *job)
{
    struct matching *matching = NEW(struct matching);
    for (ptrdiff_t i = 0; i < hmlen(job->channels); i++) {
        const struct channel *channel = job->channels[i].value;
        if (channel_unreceived(channel)) {
            struct mailbox *mailbox =
                mailbox_of(matching, channel->envelope.comm, channel->envelope.destination);
            arrput(mailbox->channels, channel);
        }
    }
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank])
            match_process(matching, job->processes[rank]);
    }
    for (ptrdiff_t i = 0; i < hmlen(job->channels); i++) {
        const struct channel *channel = job->channels[i].value;
        const struct envelope *envelope = &channel->envelope;
        if (channel_unreceived(channel) && matching_first_unwanted(matching, channel) < channel->sent &&
            !envelope->comm->is_uncertain &&
            mpi_process_is_known(member_process(envelope->comm, envelope->destination)))
            arrput(matching->unwanted, channel);
    }
    if (matching->unwanted)
        qsort(matching->unwanted, arrlenu(matching->unwanted), sizeof(struct channel *), by_envelope);
    return matching;
}

void matching_destroy(struct matching *matching)
{
    if (!matching)
        return;
    for (ptrdiff_t i = 0; i < hmlen(matching->mailboxes); i++) {
        arrfree(matching->mailboxes[i].value.channels);
        arrfree(matching->mailboxes[i].value.rivals);
    }
    hmfree(matching->mailboxes);
    hmfree(matching->claims);
    hmfree(matching->verdicts);
    arrfree(matching->unwanted);
    arrfree(matching->unserved);
    free(matching);
}

enum match matching_of_receive(struct matching *matching, const struct operation *receive)
{
    ptrdiff_t known = hmgeti(matching->verdicts, receive);
    return known >= 0 ? matching->verdicts[known].value : judge_receive(matching, receive);
}

/* The ordinal up to which pending receives take the channel's messages: surely, or else possibly. */
static uint64_t taken_up_to(struct matching *matching, const struct channel *channel, bool surely)
{
    uint64_t end = channel->received + hmget(matching->claims, channel);
    const struct mailbox *mailbox =
        mailbox_of(matching, channel->envelope.comm, channel->envelope.destination);
    FOR_EACH (rivals, mailbox->rivals) {
        bool has_no_choice = rivals->are_sure && rivals->supply == channel_unreceived(channel);
        if (fits(rivals->source, rivals->tag, channel) && (has_no_choice || !surely))
            end += rivals->count;
    }
    return end;
}

uint64_t matching_first_unwanted(struct matching *matching, const struct channel *channel)
{
    return taken_up_to(matching, channel, false);
}

enum match matching_of_send(struct matching *matching, const struct channel *channel, uint64_t ordinal)
{
    if (ordinal < taken_up_to(matching, channel, true))
        return MATCH_MADE;
    return ordinal < taken_up_to(matching, channel, false) ? MATCH_CONTESTED : MATCH_NONE;
}

const struct channel *const *matching_unwanted(const struct matching *matching)
{
    return matching->unwanted;
}

const struct operation *const *matching_unserved(const struct matching *matching)
{
    return matching->unserved;
}

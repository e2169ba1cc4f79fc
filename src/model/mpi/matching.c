#include "model/mpi/matching.h"

#include "model/mpi/requests.h"

/* A source and a tag, either of which may be a wildcard, as seen by one member of one communicator. */
struct pattern_key {
    const struct communicator *comm;
    int64_t member;
    int64_t source; /* a word each: in the map's hash, a negative int hides the one that shares its word */
    int64_t tag;
};

/* Rivals are pending receives that need not take from one given channel: wildcards, and cancelled ones. */
struct pattern {
    uint64_t supply;    /* unreceived messages that fit */
    uint64_t unclaimed; /* of those, the ones that no receive has asked for by name */
    uint64_t channels;
    uint64_t claims;      /* receives that name exactly this channel */
    uint64_t rivals;      /* with exactly this pattern */
    uint64_t sure_rivals; /* of those, the ones that take a message if there is one */
    uint64_t narrower_rivals;
    /* Only in a member's widest pattern: its rivals that have just this one wildcard. */
    uint64_t any_source_rivals;
    uint64_t any_tag_rivals;
};

/* A pattern itself, then those that cover it; the last has both wildcards. */
enum {
    MOST_COVERS = 4
};
struct covers {
    size_t count;
    struct pattern *patterns[MOST_COVERS];
};

struct matching {
    struct {
        struct pattern_key key;
        struct pattern value;
    } * patterns; /* only those with a supply */
    struct {
        const struct operation *key;
        enum match value;
    } * verdicts;
    struct loose_ends of_any_rank;
    struct loose_ends *loose_ends; /* by rank */
    int size;
};

static struct pattern_key key_of_channel(const struct channel *channel)
{
    const struct envelope *envelope = &channel->envelope;
    return (struct pattern_key){envelope->comm, envelope->destination, envelope->source, envelope->tag};
}

static struct pattern_key key_of_receive(const struct operation *receive)
{
    if (receive->in)
        return key_of_channel(receive->in);
    return (struct pattern_key){receive->comm, receive->member, receive->source, receive->tag};
}

static size_t covering_keys(struct pattern_key key, struct pattern_key keys[MOST_COVERS])
{
    size_t count = 0;
    keys[count++] = key;
    if (key.source != PEER_ANY)
        keys[count++] = (struct pattern_key){key.comm, key.member, PEER_ANY, key.tag};
    if (key.tag != TAG_ANY)
        keys[count++] = (struct pattern_key){key.comm, key.member, key.source, TAG_ANY};
    if (key.source != PEER_ANY && key.tag != TAG_ANY)
        keys[count++] = (struct pattern_key){key.comm, key.member, PEER_ANY, TAG_ANY};
    return count;
}

/* Empty if no message fits the key. */
static struct covers covers_of(struct matching *matching, struct pattern_key key)
{
    struct pattern_key keys[MOST_COVERS];
    struct covers covers = {.count = hmgeti(matching->patterns, key) < 0 ? 0 : covering_keys(key, keys)};
    for (size_t i = 0; i < covers.count; i++)
        covers.patterns[i] = &hmgetp(matching->patterns, keys[i])->value;
    return covers;
}

static void add_supply(struct matching *matching, const struct channel *channel)
{
    struct pattern_key keys[MOST_COVERS];
    size_t count = covering_keys(key_of_channel(channel), keys);
    for (size_t i = 0; i < count; i++) {
        struct pattern pattern = hmget(matching->patterns, keys[i]);
        pattern.supply += channel_unreceived(channel);
        pattern.unclaimed += channel_unreceived(channel);
        pattern.channels++;
        hmput(matching->patterns, keys[i], pattern);
    }
}

struct competition {
    uint64_t may_take;  /* at most so many of the pattern's messages go to rivals */
    uint64_t must_take; /* at least so many do, while they last */
};

static struct competition competition_for(const struct covers *covers, struct pattern_key key)
{
    const struct pattern *own = covers->patterns[0];
    const struct pattern *widest = covers->patterns[covers->count - 1];
    struct competition competition = {.may_take = own->narrower_rivals};
    for (size_t i = 0; i < covers->count; i++) {
        const struct pattern *cover = covers->patterns[i];
        competition.may_take += cover->rivals;
        competition.must_take += cover->supply == own->supply ? cover->sure_rivals : 0;
    }
    /* Any source with one tag crosses one source with any tag. */
    if ((key.source == PEER_ANY) != (key.tag == TAG_ANY))
        competition.may_take += key.source == PEER_ANY ? widest->any_tag_rivals : widest->any_source_rivals;
    return competition;
}

/* Judges a receive that comes after all those registered so far. */
static enum match judge_receive(struct matching *matching, const struct operation *receive)
{
    struct pattern_key key = key_of_receive(receive);
    struct covers covers = covers_of(matching, key);
    if (covers.count == 0 || covers.patterns[0]->unclaimed == 0)
        return MATCH_NONE;
    const struct pattern *own = covers.patterns[0];
    struct competition competition = competition_for(&covers, key);
    if (own->unclaimed > competition.may_take)
        return MATCH_MADE;
    /* Among several channels, a wildcard may take what a named receive wanted, and so leave more than
     * `unclaimed`. */
    uint64_t most_left = own->channels > 1 ? own->supply : own->unclaimed;
    return most_left <= competition.must_take ? MATCH_NONE : MATCH_CONTESTED;
}

static void register_receive(struct matching *matching, const struct operation *receive)
{
    struct pattern_key key = key_of_receive(receive);
    struct covers covers = covers_of(matching, key);
    if (covers.count == 0)
        return;
    struct pattern *own = covers.patterns[0];
    if (receive->in && !receive->is_cancelled) {
        bool takes_one = own->claims++ < own->supply;
        for (size_t i = 0; i < covers.count; i++)
            covers.patterns[i]->unclaimed -= takes_one;
        return;
    }
    own->rivals++;
    own->sure_rivals += !receive->is_cancelled;
    for (size_t i = 1; i < covers.count; i++)
        covers.patterns[i]->narrower_rivals++;
    struct pattern *widest = covers.patterns[covers.count - 1];
    widest->any_source_rivals += key.source == PEER_ANY && key.tag != TAG_ANY;
    widest->any_tag_rivals += key.source != PEER_ANY && key.tag == TAG_ANY;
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

static void add_unserved(struct matching *matching, const struct operation *receive)
{
    const int *ranks = receive->comm->ranks;
    arrput(matching->loose_ends[ranks[receive->member]].unserved, receive);
    if (receive->source == PEER_ANY)
        arrput(matching->of_any_rank.unserved, receive);
    else if (receive->source != receive->member)
        arrput(matching->loose_ends[ranks[receive->source]].unserved, receive);
}

static void add_unwanted(struct matching *matching, const struct channel *channel)
{
    const struct envelope *envelope = &channel->envelope;
    arrput(matching->loose_ends[envelope->comm->ranks[envelope->destination]].unwanted, channel);
    if (envelope->source != envelope->destination)
        arrput(matching->loose_ends[envelope->comm->ranks[envelope->source]].unwanted, channel);
}

static void match_process(struct matching *matching, const struct mpi_process *process)
{
    const struct operation **receives = pending_receives(process);
    FOR_EACH (receive, receives) {
        enum match match = judge_receive(matching, *receive);
        hmput(matching->verdicts, *receive, match);
        if (match == MATCH_NONE && !(*receive)->is_cancelled && !(*receive)->comm->is_uncertain)
            add_unserved(matching, *receive);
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
    matching->size = job->size;
    matching->loose_ends = allocate((size_t)job->size, sizeof *matching->loose_ends);
    for (ptrdiff_t i = 0; i < arrlen(job->channels); i++) {
        const struct channel *channel = job->channels[i];
        if (channel_unreceived(channel))
            add_supply(matching, channel);
    }
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank])
            match_process(matching, job->processes[rank]);
    }
    for (ptrdiff_t i = 0; i < arrlen(job->channels); i++) {
        const struct channel *channel = job->channels[i];
        const struct envelope *envelope = &channel->envelope;
        if (channel_unreceived(channel) && matching_first_unwanted(matching, channel) < channel->sent &&
            !envelope->comm->is_uncertain &&
            mpi_process_is_known(member_process(envelope->comm, envelope->destination)))
            arrput(matching->of_any_rank.unwanted, channel);
    }
    const struct channel **unwanted = matching->of_any_rank.unwanted;
    if (unwanted)
        qsort(unwanted, arrlenu(unwanted), sizeof(struct channel *), by_envelope);
    FOR_EACH (channel, unwanted)
        add_unwanted(matching, *channel);
    return matching;
}

static void loose_ends_free(struct loose_ends *ends)
{
    arrfree(ends->unwanted);
    arrfree(ends->unserved);
}

void matching_destroy(struct matching *matching)
{
    if (!matching)
        return;
    hmfree(matching->patterns);
    hmfree(matching->verdicts);
    for (int rank = 0; rank < matching->size; rank++)
        loose_ends_free(&matching->loose_ends[rank]);
    loose_ends_free(&matching->of_any_rank);
    free(matching->loose_ends);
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
    struct pattern_key key = key_of_channel(channel);
    struct covers covers = covers_of(matching, key);
    if (covers.count == 0)
        return channel->received;
    struct competition competition = competition_for(&covers, key);
    return channel->received + covers.patterns[0]->claims +
           (surely ? competition.must_take : competition.may_take);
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

const struct loose_ends *matching_loose_ends(const struct matching *matching, int rank)
{
    return rank == PEER_ANY ? &matching->of_any_rank : &matching->loose_ends[rank];
}

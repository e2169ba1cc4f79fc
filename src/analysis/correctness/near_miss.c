#include "analysis/correctness/near_miss.h"

#include <inttypes.h>

#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "model/mpi/channels.h"

/* A wait may list thousands of requests, and thousands of ranks may have one peer. */
enum {
    MOST_SEARCHES_PER_WAIT = 64,
    MOST_CANDIDATES_PER_RANK = 256
};

static int sender_of(const struct channel *channel)
{
    return channel->envelope.comm->ranks[channel->envelope.source];
}

static int receiver_of(const struct channel *channel)
{
    return channel->envelope.comm->ranks[channel->envelope.destination];
}

static enum difference compare(const struct channel *channel, const struct operation *receive)
{
    const int *ranks = receive->comm->ranks;
    const bool differs[] = {
        [DIFFERS_IN_SOURCE] = receive->source != PEER_ANY && ranks[receive->source] != sender_of(channel),
        [DIFFERS_IN_DESTINATION] = ranks[receive->member] != receiver_of(channel),
        [DIFFERS_IN_COMM] = receive->comm != channel->envelope.comm,
        [DIFFERS_IN_TAG] = receive->tag != TAG_ANY && receive->tag != channel->envelope.tag,
    };
    enum difference found = DIFFERS_TOO_MUCH;
    for (enum difference part = DIFFERS_IN_SOURCE; part <= DIFFERS_IN_TAG; part++) {
        if (differs[part] && found != DIFFERS_TOO_MUCH)
            return DIFFERS_TOO_MUCH;
        found = differs[part] ? part : found;
    }
    return found;
}

/* Ends that differ in only one part have the receiver or the sender in common. */
static struct near_miss near_miss_of_receive(struct matching *matching, const struct operation *receive)
{
    const int *ranks = receive->comm->ranks;
    const int ends[] = {ranks[receive->member],
                        receive->source == PEER_ANY ? PEER_ANY : ranks[receive->source]};
    struct near_miss best = {.receive = receive, .message_is_sought = true};
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        const struct channel *const *unwanted = matching_loose_ends(matching, ends[end])->unwanted;
        for (ptrdiff_t i = 0; i < arrlen(unwanted) && i < MOST_CANDIDATES_PER_RANK; i++) {
            enum difference difference = compare(unwanted[i], receive);
            if (difference > best.difference) {
                best.difference = difference;
                best.channel = unwanted[i];
                best.ordinal = matching_first_unwanted(matching, unwanted[i]);
            }
        }
    }
    return best;
}

struct near_miss near_miss_of_message(struct matching *matching, const struct channel *channel,
                                      uint64_t ordinal)
{
    const int ends[] = {receiver_of(channel), sender_of(channel), PEER_ANY};
    struct near_miss best = {.channel = channel, .ordinal = ordinal};
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        const struct operation *const *unserved = matching_loose_ends(matching, ends[end])->unserved;
        for (ptrdiff_t i = 0; i < arrlen(unserved) && i < MOST_CANDIDATES_PER_RANK; i++) {
            enum difference difference = compare(channel, unserved[i]);
            if (difference > best.difference) {
                best.difference = difference;
                best.receive = unserved[i];
            }
        }
    }
    return best;
}

const struct need *near_miss_of_wait(const struct waits *waits, const struct wait *wait,
                                     struct near_miss *miss)
{
    const struct need *chosen = wait_main_need(waits, wait);
    *miss = (struct near_miss){0};
    int searches_left = MOST_SEARCHES_PER_WAIT;
    FOR_EACH (need, wait->needs) {
        const struct operation *operation = need->operation;
        struct near_miss candidate = {0};
        if (!need_is_hopeless(waits, need) || searches_left-- <= 0)
            continue;
        if (need->kind == NEED_MESSAGE)
            candidate = near_miss_of_receive(waits->matching, operation);
        else if (need->kind == NEED_RECEIVER && operation->ordinal >= operation->out->received)
            candidate = near_miss_of_message(waits->matching, operation->out, operation->ordinal);
        if (near_miss_weight(&candidate) > near_miss_weight(miss)) {
            *miss = candidate;
            chosen = need;
        }
    }
    return chosen;
}

int near_miss_weight(const struct near_miss *miss)
{
    return miss->difference == DIFFERS_TOO_MUCH ? 0 : 2 * (int)miss->difference + miss->message_is_sought;
}

static void report_message(struct case_file *file, struct finding *finding, const struct near_miss *miss)
{
    const struct envelope *envelope = &miss->channel->envelope;
    const struct site *sent_at = channel_run_of(miss->channel, miss->ordinal)->site;
    const char *where = phrase_on_comm(file, envelope->comm);
    if (miss->difference == DIFFERS_IN_COMM)
        where = phrase(file, " on %s", phrase_comm(file, envelope->comm));
    else if (miss->difference == DIFFERS_IN_DESTINATION)
        where = phrase(file, " for rank %d%s", receiver_of(miss->channel), where);
    size_t index =
        locations_add(file, &finding->locations, sent_at, sender_of(miss->channel), "the queued message");
    finding->locations[index].is_past = true;
    sentences_add(&finding->notes, "A message with tag %" PRId64 " from rank %d is queued%s, sent %s.",
                  envelope->tag, sender_of(miss->channel), where, phrase_place(file, sent_at));
    if (miss->difference == DIFFERS_IN_COMM && miss->receive->comm->kind == OBJECT_WORLD)
        sentences_add(&finding->notes, "The receive is on MPI_COMM_WORLD.");
}

void near_miss_report(struct case_file *file, struct finding *finding, const struct near_miss *miss)
{
    if (miss->difference == DIFFERS_TOO_MUCH)
        return;
    if (miss->message_is_sought) {
        report_message(file, finding, miss);
        return;
    }
    const struct operation *receive = miss->receive;
    int rank = receive->comm->ranks[receive->member];
    size_t index = locations_add(file, &finding->locations, receive->site, rank, "the pending receive");
    finding->locations[index].is_past = true;
    sentences_add(&finding->notes, "Rank %d has a receive pending for %s%s, posted %s.", rank,
                  phrase_wanted(file, receive),
                  miss->difference == DIFFERS_IN_COMM && receive->comm->kind == OBJECT_WORLD
                      ? " on MPI_COMM_WORLD"
                      : "",
                  phrase_place(file, receive->site));
}

const char *near_miss_fix(const struct near_miss *miss)
{
    static const char *const FIXES[] = {
        [DIFFERS_IN_SOURCE] = "check the source of the receive against the ranks that really send.",
        [DIFFERS_IN_DESTINATION] = "check the destination of the send against the rank that waits for it.",
        [DIFFERS_IN_COMM] = "use the same communicator on both sides.",
        [DIFFERS_IN_TAG] = "use the same tag on both sides.",
    };
    return FIXES[miss->difference];
}

#include "debug/mpi/pending.h"

#include <inttypes.h>

#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "base/order.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "model/mpi/channels.h"

struct listing {
    struct case_file *file;
    struct matching *matching;
    json_t *entries;
    int rank;
};

static void add_entry(struct listing *listing, const char *kind, const struct site *site, const char *text,
                      json_t *details)
{
    struct case_file *file = listing->file;
    const struct frame *place = &place_of(file, site)->place;
    const char *call = site ? site->function : "an unknown call";
    json_t *entry = json_pack("{s:i, s:s, s:s, s:s*, s:i, s:o}", "rank", listing->rank, "kind", kind, "call",
                              call, "file", place->file, "line", place->line, "text",
                              json_of_text(phrase(file, "%s %s: %s", call, phrase_place(file, site), text)));
    json_object_update_new(entry, details);
    json_array_append_new(listing->entries, entry);
}

static const char *match_words(enum match match, const char *made, const char *none)
{
    if (match == MATCH_CONTESTED)
        return "a wildcard decides whether it is matched";
    return match == MATCH_MADE ? made : none;
}

static int sender_of(const struct channel *channel)
{
    return channel->envelope.comm->ranks[channel->envelope.source];
}

static int receiver_of(const struct channel *channel)
{
    return channel->envelope.comm->ranks[channel->envelope.destination];
}

static void add_sends(struct listing *listing, const struct channel *channel)
{
    struct case_file *file = listing->file;
    const struct envelope *envelope = &channel->envelope;
    uint64_t first_unwanted = matching_first_unwanted(listing->matching, channel);
    for (uint64_t first = channel->received, end = 0; first < channel->sent; first = end) {
        const struct send_run *run = channel_run_of(channel, first);
        end = run->end > first && run->end < channel->sent ? run->end : channel->sent;
        end = first < first_unwanted && first_unwanted < end ? first_unwanted : end;
        enum match match = matching_of_send(listing->matching, channel, first);
        const char *text =
            phrase(file, "%s of %s with tag %" PRId64 " to rank %d%s; %s",
                   phrase_keep(file, count_words(end - first, "message")), phrase_payload(file, run->payload),
                   envelope->tag, receiver_of(channel), phrase_on_comm(file, envelope->comm),
                   match_words(match, "matched, not yet received", "no receive is posted"));
        add_entry(listing, "send", run->site, text,
                  json_pack("{s:i, s:I, s:I, s:b}", "peer", receiver_of(channel), "tag",
                            (json_int_t)envelope->tag, "messages", (json_int_t)(end - first), "matched",
                            match == MATCH_MADE));
    }
}

static bool receives(const struct operation *operation)
{
    return operation->comm && operation->source != PEER_NOBODY &&
           (operation->site->kind == KIND_TRANSFER || operation->site->kind == KIND_PROBE);
}

static void add_receive(struct listing *listing, const struct operation *receive)
{
    struct case_file *file = listing->file;
    enum match match = matching_of_receive(listing->matching, receive);
    const char *text = phrase(file, "wants %s; %s", phrase_wanted(file, receive),
                              match_words(match, "matched, not yet completed", "no such message is sent"));
    int peer = receive->source == PEER_ANY ? PEER_ANY : receive->comm->ranks[receive->source];
    add_entry(
        listing, "receive", receive->site, text,
        json_pack("{s:i, s:i, s:b}", "peer", peer, "tag", receive->tag, "matched", match == MATCH_MADE));
}

static const char *request_words(struct case_file *file, const struct request *request)
{
    const struct operation *operation = &request->operation;
    if (!request->is_active)
        return "a persistent request, not started";
    if (operation->out)
        return phrase(file, "the request for tag %" PRId64 " to rank %d%s is not yet completed",
                      operation->out->envelope.tag, receiver_of(operation->out),
                      phrase_on_comm(file, operation->comm));
    return phrase(file, "the request%s is not yet completed",
                  operation->comm ? phrase_on_comm(file, operation->comm) : "");
}

static void add_open_work(struct listing *listing, const struct mpi_process *process)
{
    FOR_EACH (thread, process->threads) {
        const struct open_call *call = mpi_thread_call(*thread);
        if (call && receives(&call->operation) && !call->has_succeeded &&
            !operation_is(&call->operation, TRAIT_NONBLOCKING | TRAIT_PERSISTENT | TRAIT_POLL))
            add_receive(listing, &call->operation);
    }
    FOR_EACH (request, process->requests) {
        if (request->exists && request->is_active && receives(&request->operation))
            add_receive(listing, &request->operation);
        else if (request->exists)
            add_entry(listing, "request", request->operation.site, request_words(listing->file, request),
                      json_pack("{s:b}", "active", request->is_active));
    }
    FOR_EACH (receive, process->abandoned) {
        if (receives(receive))
            add_receive(listing, receive);
    }
    FOR_EACH (held, process->held) {
        if (!held->channel)
            continue;
        int64_t tag = held->channel->envelope.tag;
        add_entry(listing, "receive", held->probed_at,
                  phrase(listing->file, "has taken tag %" PRId64 " from rank %d, which awaits MPI_Mrecv", tag,
                         sender_of(held->channel)),
                  json_pack("{s:i, s:I, s:b}", "peer", sender_of(held->channel), "tag", (json_int_t)tag,
                            "matched", true));
    }
}

static int compare_channels(const void *left, const void *right)
{
    const struct channel *first = *(const struct channel *const *)left;
    const struct channel *second = *(const struct channel *const *)right;
    if (sender_of(first) != sender_of(second))
        return ORDER(sender_of(first), sender_of(second));
    if (receiver_of(first) != receiver_of(second))
        return ORDER(receiver_of(first), receiver_of(second));
    if (first->envelope.tag != second->envelope.tag)
        return ORDER(first->envelope.tag, second->envelope.tag);
    return ORDER(first->envelope.comm->id, second->envelope.comm->id);
}

/* A vector, by sender. */
static const struct channel **list_open_channels(const struct job *job, const json_t *ranks)
{
    const struct channel **open = NULL;
    FOR_EACH (channel, job->channels) {
        if (channel_unreceived(*channel) > 0 &&
            (ranks_have(ranks, sender_of(*channel)) || ranks_have(ranks, receiver_of(*channel))))
            arrput(open, *channel);
    }
    if (open)
        qsort((void *)open, arrlenu(open), sizeof(struct channel *), compare_channels);
    return open;
}

json_t *pending_list(struct case_file *file, const struct job *job, const json_t *ranks)
{
    struct listing listing = {file, matching_create(job), json_array(), 0};
    const struct channel **channels = list_open_channels(job, ranks);
    ptrdiff_t next = 0;
    for (; listing.rank < job->size; listing.rank++) {
        for (; next < arrlen(channels) && sender_of(channels[next]) == listing.rank; next++)
            add_sends(&listing, channels[next]);
        if (ranks_have(ranks, listing.rank) && mpi_process_is_known(job->processes[listing.rank]))
            add_open_work(&listing, job->processes[listing.rank]);
    }
    arrfree(channels);
    matching_destroy(listing.matching);
    return listing.entries;
}

/* unmatched-message: messages still queued when both their ends have finished. One finding for each sending
 * line. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/correctness/ending.h"
#include "analysis/correctness/near_miss.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"

struct leftover {
    const struct site *site;
    const struct channel *channel; /* of the first one */
    uint64_t ordinal;
    uint64_t count;
    int *senders;
    int *receivers;
};

static struct leftover *leftover_at(struct case_file *file, struct leftover **leftovers,
                                    const struct site *site, const struct channel *channel, uint64_t ordinal)
{
    struct leftover *leftover = NULL;
    FOR_EACH (known, *leftovers) {
        if (same_place(file, known->site, site))
            leftover = known;
    }
    if (!leftover) {
        arrput(*leftovers, ((struct leftover){.site = site, .channel = channel, .ordinal = ordinal}));
        leftover = &arrlast(*leftovers);
    }
    const struct envelope *envelope = &channel->envelope;
    rank_set_add(&leftover->senders, envelope->comm->ranks[envelope->source]);
    rank_set_add(&leftover->receivers, envelope->comm->ranks[envelope->destination]);
    return leftover;
}

/* MPICH 5 stops a rank that lets go of a communicator, or of MPI, while a message waits for it there. */
static bool was_refused(const struct case_file *file, const struct mpi_process *receiver,
                        const struct communicator *comm)
{
    if (!mpi_process_is_known(receiver) || ending_of(file->run, receiver->process).kind != ENDING_MPI_ERROR)
        return false;
    FOR_EACH (thread, receiver->threads) {
        const struct open_call *call = mpi_thread_call(*thread);
        if (call && (receiver->is_finishing || call->released == comm))
            return true;
    }
    return false;
}

static bool is_past_receiving(const struct case_file *file, const struct channel *channel)
{
    const struct envelope *envelope = &channel->envelope;
    if (envelope->comm->is_uncertain)
        return false;
    const struct mpi_process *receiver = member_process(envelope->comm, envelope->destination);
    return (mpi_process_has_finished(member_process(envelope->comm, envelope->source)) &&
            mpi_process_has_finished(receiver)) ||
           was_refused(file, receiver, envelope->comm);
}

static struct leftover *find_leftovers(struct case_file *file, const struct job *job,
                                       struct matching *matching)
{
    struct leftover *leftovers = NULL;
    FOR_EACH (each, matching_loose_ends(matching, PEER_ANY)->unwanted) {
        const struct channel *channel = *each;
        uint64_t ordinal = matching_first_unwanted(matching, channel);
        while (is_past_receiving(file, channel) && ordinal < channel->sent) {
            const struct send_run *run = channel_run_of(channel, ordinal);
            leftover_at(file, &leftovers, run->site, channel, ordinal)->count += run->end - ordinal;
            ordinal = run->end;
        }
    }
    for (int rank = 0; rank < job->size; rank++) {
        FOR_EACH (held, job->processes[rank] ? job->processes[rank]->held : NULL) {
            if (is_past_receiving(file, held->channel))
                leftover_at(file, &leftovers, held->probed_at, held->channel, held->ordinal)->count++;
        }
    }
    return leftovers;
}

static void explain_sent(struct case_file *file, struct finding *finding, struct matching *matching,
                         const struct leftover *leftover)
{
    const struct channel *channel = leftover->channel;
    const struct envelope *envelope = &channel->envelope;
    FOR_EACH (rank, leftover->senders)
        locations_add(file, &finding->locations, leftover->site, *rank, NULL);
    sentences_add(&finding->notes, "%s %s with tag %" PRId64 "%s, from rank %d to rank %d.",
                  leftover->count == 1 ? "It is" : "The first is",
                  phrase_payload(file, channel_run_of(channel, leftover->ordinal)->payload), envelope->tag,
                  phrase_on_comm(file, envelope->comm), envelope->comm->ranks[envelope->source],
                  envelope->comm->ranks[envelope->destination]);
    struct near_miss miss = near_miss_of_message(matching, channel, leftover->ordinal);
    near_miss_report(file, finding, &miss);
    bool is_fatal = was_refused(file, member_process(envelope->comm, envelope->destination), envelope->comm);
    sentences_add(&finding->notes, "%s",
                  is_fatal ? "This MPI takes that for a fatal error, and ended the job."
                           : "The job went on only because MPI buffered the data.");
    finding->fix = text_copy(miss.difference ? near_miss_fix(&miss)
                                             : "receive every message that is sent, or do not send it.");
}

static void report(struct case_file *file, const struct job *job, struct matching *matching,
                   const struct leftover *leftover)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_UNMATCHED_MESSAGE);
    finding->count = leftover->count;
    finding->message = text_format(
        "%s %s %s that %s never %s", phrase_ranks(file, leftover->senders),
        for_ranks(leftover->senders, "sends", "send"),
        leftover->count == 1 ? "a message" : phrase(file, "%" PRIu64 " messages", leftover->count),
        phrase_ranks(file, leftover->receivers), for_ranks(leftover->receivers, "receives", "receive"));
    if (leftover->site->kind == KIND_PROBE) {
        FOR_EACH (rank, leftover->receivers)
            locations_add(file, &finding->locations, leftover->site, *rank, "takes it from the queue");
        finding->fix = text_copy("pass the message that the probe returned to MPI_Mrecv.");
    } else {
        explain_sent(file, finding, matching, leftover);
    }
    locations_add_finalize(file, &finding->locations, job, leftover->receivers, "never received by now");
}

/* Returns whether there were any. */
static bool report_leftovers(struct case_file *file, const struct job *job)
{
    struct matching *matching = matching_create(job);
    struct leftover *leftovers = find_leftovers(file, job, matching);
    bool has_any = leftovers != NULL;
    FOR_EACH (leftover, leftovers) {
        report(file, job, matching, leftover);
        arrfree(leftover->senders);
        arrfree(leftover->receivers);
    }
    arrfree(leftovers);
    matching_destroy(matching);
    return has_any;
}

/* Whether the library stopped a rank for a message, and no rank failed in another way. */
static bool ended_by_refusal(const struct case_file *file, const struct job *job)
{
    bool has_mpi_error = false;
    for (int rank = 0; rank < job->size; rank++) {
        if (!job->processes[rank])
            continue;
        enum ending_kind kind = ending_of(file->run, job->processes[rank]->process).kind;
        if (kind >= ENDING_FAULT && kind != ENDING_MPI_ERROR)
            return false;
        has_mpi_error |= kind == ENDING_MPI_ERROR;
    }
    if (!has_mpi_error)
        return false;
    bool has_refusal = false;
    struct matching *matching = matching_create(job);
    FOR_EACH (channel, matching_loose_ends(matching, PEER_ANY)->unwanted) {
        const struct envelope *envelope = &(*channel)->envelope;
        has_refusal |=
            was_refused(file, member_process(envelope->comm, envelope->destination), envelope->comm);
    }
    matching_destroy(matching);
    return has_refusal;
}

void check_refused_messages(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        if (!case_is_explained(file, *job) && ended_by_refusal(file, *job) && report_leftovers(file, *job))
            case_explain(file, *job);
    }
}

void check_unmatched_messages(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        if (!case_is_explained(file, *job))
            report_leftovers(file, *job);
    }
}

/* type-mismatch and truncation between ranks, and collectives whose members disagree on an argument. One
 * finding for each pair of lines. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"
#include "log/type_signature.h"
#include "model/mpi/history/history.h"

static const enum finding_id FINDING_OF_CONFLICT[] = {[CONFLICT_TYPES] = FINDING_TYPE_MISMATCH,
                                                      [CONFLICT_TOO_LONG] = FINDING_TRUNCATION,
                                                      [CONFLICT_TOO_SHORT] = FINDING_TYPE_MISMATCH,
                                                      [CONFLICT_ARGUMENTS] = FINDING_COLLECTIVE_MISMATCH,
                                                      [CONFLICT_EDGE] = FINDING_COLLECTIVE_MISMATCH};

static bool is_message(const struct conflict *conflict)
{
    return conflict->sender.site->kind == KIND_TRANSFER;
}

static const char *phrase_data(struct case_file *file, struct payload payload)
{
    const struct datatype *datatype = payload.datatype;
    if (payload.count == 0 || !datatype)
        return "nothing";
    if (datatype->name)
        return phrase_payload(file, payload);
    const struct type_map *element = datatype->map ? datatype->map->only_element : NULL;
    if (element)
        return phrase(file, "%" PRId64 " x %s",
                      signature_elements((struct signature){datatype->map, payload.count}),
                      BASIC_TYPES[element->basic].name);
    return phrase(file, "%" PRId64 " x a datatype of %" PRIu64 " bytes", payload.count, datatype->size);
}

static const char *element_name(struct payload payload, int64_t position)
{
    struct signature signature = {payload.datatype->map, payload.count};
    return BASIC_TYPES[signature_element(signature, position)->basic].name;
}

static void describe_types(struct case_file *file, struct finding *finding, const struct conflict *conflict)
{
    const struct party *sender = &conflict->sender;
    const struct party *receiver = &conflict->receiver;
    const char *where = is_message(conflict) ? "" : phrase(file, "in %s, ", sender->site->function);
    finding->message = text_format("%srank %d sends %s, which rank %d receives as %s", where, sender->rank,
                                   element_name(sender->payload, conflict->position), receiver->rank,
                                   element_name(receiver->payload, conflict->position));
    if (!sender->payload.datatype->map->only_element || !receiver->payload.datatype->map->only_element)
        sentences_add(&finding->notes,
                      "The type signatures first differ at element %" PRId64 ", counting from 0.",
                      conflict->position);
    sentences_add(&finding->notes, "MPI does not convert between types: it copies the bytes.");
    finding->fix = text_copy("describe the same sequence of basic types on both sides.");
}

static void describe_lengths(struct case_file *file, struct finding *finding, const struct conflict *conflict)
{
    const struct party *sender = &conflict->sender;
    const struct party *receiver = &conflict->receiver;
    const char *sent = phrase_data(file, sender->payload);
    const char *received = phrase_data(file, receiver->payload);
    if (is_message(conflict)) {
        finding->message = text_format("rank %d sends %s, but rank %d has room for %s", sender->rank, sent,
                                       receiver->rank, received);
        finding->fix = text_copy("receive with a count as large as the longest message, or ask MPI_Probe and "
                                 "MPI_Get_count for its length.");
    } else {
        finding->message = text_format("in %s, rank %d sends %s where rank %d expects %s",
                                       sender->site->function, sender->rank, sent, receiver->rank, received);
        finding->fix =
            text_copy(sender->site->traits & (TRAIT_SEND_SPLIT | TRAIT_RECEIVE_SPLIT)
                          ? "make each block's count the same at both its ends; a count is that of one "
                            "rank's block, not of the whole buffer."
                          : "give the same count on every rank; broadcast it first if only one knows it.");
    }
    sentences_add(&finding->notes, "That is %" PRIu64 " bytes against %" PRIu64 ".",
                  payload_bytes(sender->payload, 0), payload_bytes(receiver->payload, 0));
}

static const char *agreed_argument(const struct site *site)
{
    static const struct {
        const char *function;
        const char *argument;
    } ARGUMENTS[] = {
        {"MPI_File_open", "amode"},
        {"MPI_File_set_size", "size"},
        {"MPI_File_preallocate", "size"},
        {"MPI_File_seek_shared", "offset or whence"},
        {"MPI_File_set_atomicity", "flag"},
        {"MPI_File_set_view", "the extent of etype"},
        {"MPI_Cart_create", "ndims, dims or periods"},
        {"MPI_Cart_sub", "remain_dims"},
        {"MPI_Graph_create", "nnodes"},
    };
    for (size_t i = 0; i < COUNT_OF(ARGUMENTS); i++) {
        if (strcmp(site->function, ARGUMENTS[i].function) == 0)
            return ARGUMENTS[i].argument;
    }
    return "an argument";
}

static void describe_arguments(struct finding *finding, const struct conflict *conflict)
{
    finding->message = text_format(
        "the members of %s disagree on %s: rank %d gives %" PRId64 " and rank %d gives %" PRId64,
        conflict->sender.site->function, agreed_argument(conflict->sender.site), conflict->sender.rank,
        conflict->arguments[0], conflict->receiver.rank, conflict->arguments[1]);
    finding->fix = text_copy("give this argument the same value on every rank.");
}

static void describe_edge(struct case_file *file, struct finding *finding, const struct conflict *conflict)
{
    static const char *const ROLES[] = {"destination", "source"};
    bool is_receivers = conflict->position != 0;
    int lister = is_receivers ? conflict->receiver.rank : conflict->sender.rank;
    int other = is_receivers ? conflict->sender.rank : conflict->receiver.rank;
    finding->message = text_format("rank %d has rank %d as a %s in its graph, but is no %s of that rank's",
                                   lister, other, ROLES[is_receivers], ROLES[!is_receivers]);
    finding->fix = text_copy("list every edge at both its ends, or let MPI_Dist_graph_create work them out.");
    locations_add(file, &finding->locations, conflict->envelope.comm->made_at, lister, "makes the graph");
}

static const char *note_of(struct case_file *file, const struct conflict *conflict, bool is_sender)
{
    if (conflict->kind == CONFLICT_EDGE)
        return NULL;
    if (conflict->kind == CONFLICT_ARGUMENTS)
        return phrase(file, "gives %" PRId64, conflict->arguments[!is_sender]);
    if (is_sender)
        return phrase(file, "sends %s", phrase_data(file, conflict->sender.payload));
    return phrase(file, "receives %s", phrase_data(file, conflict->receiver.payload));
}

static void add_ends(struct case_file *file, struct finding *finding, const struct conflict *conflict,
                     const struct conflict *first)
{
    FOR_EACH (rank, conflict->receivers)
        locations_add(file, &finding->locations, conflict->receiver.site, *rank, note_of(file, first, false));
    FOR_EACH (rank, conflict->senders)
        locations_add(file, &finding->locations, conflict->sender.site, *rank, note_of(file, first, true));
}

static void add_maker(struct case_file *file, struct finding *finding, const struct party *party,
                      const char *note)
{
    if (party->payload.count > 0 && party->payload.datatype && party->payload.datatype->made_at)
        locations_add(file, &finding->locations, party->payload.datatype->made_at, party->rank, note);
}

static bool would_fit(const struct party *sender, const struct party *receiver)
{
    return sender->payload.datatype == receiver->payload.datatype &&
           sender->payload.count <= receiver->payload.count;
}

/* Two messages of one channel, each of which suits the other's receive. */
static bool are_swapped(const struct conflict *first, const struct conflict *second)
{
    return first != second && is_message(first) && is_message(second) &&
           memcmp(&first->envelope, &second->envelope, sizeof first->envelope) == 0 &&
           would_fit(&first->sender, &second->receiver) && would_fit(&second->sender, &first->receiver);
}

static void describe_swap(struct case_file *file, struct finding *finding, const struct conflict *other)
{
    sentences_add(&finding->notes,
                  "The message sent %s would suit this receive, and this one the receive %s.",
                  phrase_place(file, other->sender.site), phrase_place(file, other->receiver.site));
    free(finding->fix);
    finding->fix = text_copy(
        "receive the two messages in the order in which they are sent, or give them different tags.");
}

static bool is_same_fault(struct case_file *file, const struct conflict *first, const struct conflict *second)
{
    const struct site *sender = second->sender.site;
    const struct site *receiver = second->receiver.site;
    bool is_same =
        same_place(file, first->sender.site, sender) && same_place(file, first->receiver.site, receiver);
    bool is_reverse =
        same_place(file, first->sender.site, receiver) && same_place(file, first->receiver.site, sender);
    return is_same || are_swapped(first, second) || (is_reverse && !is_message(first));
}

static void report(struct case_file *file, const struct conflict *conflicts, const struct conflict *first)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_OF_CONFLICT[first->kind]);
    if (first->kind == CONFLICT_ARGUMENTS)
        describe_arguments(finding, first);
    else if (first->kind == CONFLICT_EDGE)
        describe_edge(file, finding, first);
    else if (first->kind == CONFLICT_TYPES)
        describe_types(file, finding, first);
    else
        describe_lengths(file, finding, first);
    if (is_message(first))
        sentences_add(&finding->notes, "The message has tag %" PRId64 "%s.", first->envelope.tag,
                      phrase_on_comm(file, first->envelope.comm));
    finding->count = 0;
    FOR_EACH (conflict, conflicts) {
        if (!is_same_fault(file, first, conflict))
            continue;
        finding->count += conflict->count;
        if (are_swapped(first, conflict))
            describe_swap(file, finding, conflict);
        if (same_place(file, first->sender.site, conflict->sender.site))
            add_ends(file, finding, conflict, first);
    }
    add_maker(file, finding, &first->receiver, "makes the receiver's datatype");
    add_maker(file, finding, &first->sender, "makes the sender's datatype");
}

/* Unequal lengths make a library abort, or leave a collective waiting. */
static bool stopped_the_job(const struct job *job, const struct conflict *conflict)
{
    const struct mpi_process *receiver = job->processes[conflict->receiver.rank];
    if (!is_message(conflict))
        return conflict_derails_collective(conflict);
    return conflict->is_unfinished &&
           payload_bytes(conflict->sender.payload, 0) > payload_bytes(conflict->receiver.payload, 0) &&
           (receiver->abort.site || receiver->process->fault.number);
}

static void check_job(struct case_file *file, const struct job *job, const struct conflict *conflicts)
{
    FOR_EACH (conflict, conflicts) {
        bool is_new = true;
        for (const struct conflict *earlier = conflicts; earlier < conflict; earlier++)
            is_new &= !is_same_fault(file, earlier, conflict);
        if (is_new)
            report(file, conflicts, conflict);
    }
    FOR_EACH (conflict, conflicts) {
        if (stopped_the_job(job, conflict))
            case_explain(file, job);
    }
}

void check_signatures(struct case_file *file)
{
    if (!file->past && file->mpi->jobs)
        sentences_add(
            &file->diagnosis->gaps,
            "type signatures, potential deadlocks and races were not checked, as that takes a second "
            "reading of the events; try `parlens report --reanalyse`");
    FOR_EACH (job, file->past ? file->past->jobs : NULL) {
        const struct history_results *results = history_results_of(file->past->history, *job);
        if (results && results->shortfall)
            sentences_add(&file->diagnosis->gaps, "%s", results->shortfall);
        if (results && !case_is_explained(file, *job))
            check_job(file, *job, results->conflicts);
    }
}

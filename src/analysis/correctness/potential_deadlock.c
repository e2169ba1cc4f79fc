/* potential-deadlock: cycles of waits that the run got through only because MPI chose not to wait. Cycles
 * that share such a line, or whose lines are of one kind and in one function, are one finding. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/mpi/history/history.h"

enum {
    MOST_SENTENCES = 4
};

/* A send before a collective, and the lowest rank among equals. */
static const struct cycle_link *guiltiest_link(const struct cycle_link *cycle)
{
    const struct cycle_link *best = NULL;
    FOR_EACH (link, cycle) {
        if (link->is_optional && (!best || link->reason < best->reason ||
                                  (link->reason == best->reason && link->party.rank < best->party.rank)))
            best = link;
    }
    return best;
}

static bool share_a_cause(struct case_file *file, const struct cycle_link *first,
                          const struct cycle_link *second)
{
    const struct site *cause = guiltiest_link(first)->party.site;
    const struct frame *place = &place_of(file, cause)->place;
    const struct frame *other = &place_of(file, guiltiest_link(second)->party.site)->place;
    if (guiltiest_link(first)->reason == guiltiest_link(second)->reason && place->function &&
        text_equal(place->function, other->function) && text_equal(place->file, other->file))
        return true;
    FOR_EACH (link, second) {
        if (link->is_optional && same_place(file, link->party.site, cause))
            return true;
    }
    return false;
}

static const char *phrase_link(struct case_file *file, const struct cycle_link *link, int awaited)
{
    const char *on_comm = phrase_on_comm(file, link->comm);
    if (link->reason == HELD_BY_MEMBER)
        return phrase(file, "rank %d to join it on %s", awaited, phrase_comm(file, link->comm));
    if (link->reason == HELD_BY_SENDER)
        return phrase(file, "tag %d from rank %d%s", link->tag, awaited, on_comm);
    const struct datatype *datatype = link->party.payload.datatype;
    const char *bytes = datatype && datatype->name
                            ? phrase(file, " (%" PRIu64 " bytes)", payload_bytes(link->party.payload, 0))
                            : "";
    return phrase(file, "rank %d to receive %s%s with tag %d%s", awaited,
                  phrase_payload(file, link->party.payload), bytes, link->tag, on_comm);
}

static void describe_cycle(struct case_file *file, struct finding *finding, const struct cycle_link *cycle)
{
    size_t length = arrlenu(cycle);
    size_t start = (size_t)(guiltiest_link(cycle) - cycle);
    for (size_t i = 0; i < length && i < MOST_SENTENCES; i++) {
        const struct cycle_link *link = &cycle[(start + i) % length];
        sentences_add(&finding->notes, "Rank %d %s in %s %s for %s.", link->party.rank,
                      link->is_optional ? "may wait" : "waits", link->call->function,
                      phrase_place(file, link->call),
                      phrase_link(file, link, cycle[(start + i + 1) % length].party.rank));
    }
    if (length > MOST_SENTENCES)
        sentences_add(&finding->notes, "The cycle closes after %zu more ranks.", length - MOST_SENTENCES);
}

static void add_links(struct case_file *file, struct finding *finding, const struct cycle_link *cycle,
                      bool optional)
{
    FOR_EACH (link, cycle) {
        if (link->is_optional != optional)
            continue;
        locations_add(file, &finding->locations, link->call, link->party.rank, NULL);
        if (link->party.site != link->call)
            locations_add(file, &finding->locations, link->party.site, link->party.rank, "the request");
    }
}

static void conclude(struct case_file *file, struct finding *finding, const struct cycle_link *cycle)
{
    const struct cycle_link *cause = guiltiest_link(cycle);
    int *ranks = NULL;
    bool has_collective = false;
    FOR_EACH (link, cycle) {
        rank_set_add(&ranks, link->party.rank);
        has_collective |= link->reason == HELD_BY_MEMBER;
    }
    const char *who = phrase(file, "%s would wait for %s", phrase_ranks(file, ranks),
                             for_ranks(ranks, "itself", "each other"));
    if (cause->reason == HELD_BY_RECEIVER) {
        finding->message =
            text_format("%s if MPI did not buffer the message of %s", who, cause->party.site->function);
        sentences_add(&finding->notes,
                      "This run went on only because the message was buffered. A larger one, or "
                      "another MPI library or network, hangs here.");
    } else {
        finding->message =
            text_format("%s if %s blocked until all members had called it", who, cause->party.site->function);
        sentences_add(&finding->notes,
                      "This run went on only because the call returned early. Any collective may "
                      "block, and does with larger data or another MPI library.");
    }
    finding->fix =
        text_copy(has_collective ? "make all ranks do these collectives and transfers in the same order, "
                                   "or start the transfers with MPI_Isend and MPI_Irecv first."
                                 : "use MPI_Sendrecv, or post the receive with MPI_Irecv before sending.");
    arrfree(ranks);
}

static void check_job(struct case_file *file, struct cycle_link *const *cycles)
{
    bool *is_reported = allocate(arrlenu(cycles) + 1, sizeof *is_reported);
    for (ptrdiff_t first = 0; first < arrlen(cycles); first++) {
        if (is_reported[first])
            continue;
        struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_POTENTIAL_DEADLOCK);
        const struct cycle_link *cause = guiltiest_link(cycles[first]);
        finding->count = 0;
        locations_add(file, &finding->locations, cause->call, cause->party.rank, NULL);
        for (ptrdiff_t i = first; i < arrlen(cycles); i++) {
            if (is_reported[i] || !share_a_cause(file, cycles[first], cycles[i]))
                continue;
            is_reported[i] = true;
            finding->count++;
            add_links(file, finding, cycles[i], true);
            add_links(file, finding, cycles[i], false);
        }
        describe_cycle(file, finding, cycles[first]);
        conclude(file, finding, cycles[first]);
    }
    free(is_reported);
}

void check_potential_deadlocks(struct case_file *file)
{
    FOR_EACH (job, file->past ? file->past->jobs : NULL) {
        const struct history_results *results = history_results_of(file->past->history, *job);
        if (results && !case_is_explained(file, *job))
            check_job(file, results->cycles);
    }
}

/* collective-mismatch: members that disagree on a collective, or that finish without one. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/mpi/collectives.h"
#include "model/mpi/communicators.h"

enum {
    MOST_CAMPS = 4
};

/* The members that agree with one another. */
struct camp {
    struct collective_call call;
    int *members; /* a vector */
    int *ranks;
};

enum dispute {
    OVER_FUNCTION,
    OVER_ROOT,
    OVER_REDUCTION
};

static int by_size(const void *left, const void *right)
{
    const struct camp *first = left;
    const struct camp *second = right;
    int difference = (int)(arrlen(first->ranks) - arrlen(second->ranks));
    return difference ? difference : first->ranks[0] - second->ranks[0];
}

/* Finds or adds. `candidates` is a vector of the camps that it may agree with. */
static struct camp *camp_of(struct camp **camps, ptrdiff_t **candidates, const struct collective_call *call)
{
    FOR_EACH (index, *camps ? *candidates : NULL) {
        if (collective_calls_agree(&(*camps)[*index].call, call))
            return &(*camps)[*index];
    }
    arrput(*candidates, arrlen(*camps));
    arrput(*camps, ((struct camp){.call = *call}));
    return &arrlast(*camps);
}

/* The smallest camp comes first: it is the one that went astray. */
static struct camp *form_camps(const struct communicator *comm)
{
    struct camp *camps = NULL;
    /* Every member may name another root. Only in an intercommunicator can such calls agree. */
    ptrdiff_t **camps_by_root = allocate(arrlenu(comm->ranks), sizeof *camps_by_root);
    for (int member = 0; member < communicator_size(comm); member++) {
        const struct collective_call *call = &comm->mismatch->calls[member];
        if (!call->site)
            continue;
        ptrdiff_t **candidates =
            &camps_by_root[call->root < 0 || communicator_is_inter(comm) ? 0 : call->root];
        struct camp *camp = camp_of(&camps, candidates, call);
        collective_call_complete(&camp->call, call);
        arrput(camp->members, member);
        rank_set_add(&camp->ranks, comm->ranks[member]);
    }
    for (int root = 0; root < communicator_size(comm); root++)
        arrfree(camps_by_root[root]);
    free(camps_by_root);
    if (camps)
        qsort(camps, arrlenu(camps), sizeof *camps, by_size);
    return camps;
}

static enum dispute dispute_of(const struct camp *camps)
{
    const struct collective_call *first = &camps[0].call;
    const struct collective_call *last = &arrlast(camps).call;
    if (first->site->family != last->site->family)
        return OVER_FUNCTION;
    return first->root != last->root ? OVER_ROOT : OVER_REDUCTION;
}

static const char *phrase_position(struct case_file *file, const struct communicator *comm,
                                   const struct camp *camp, enum dispute dispute)
{
    int root = camp->call.root;
    if (dispute == OVER_FUNCTION)
        return camp->call.site->function;
    if (dispute == OVER_REDUCTION)
        return camp->call.reduction ? camp->call.reduction : "no operation";
    if (root < 0)
        return "no root";
    int local = root < comm->first_group_size ? root : root - comm->first_group_size;
    if (local == comm->ranks[root])
        return phrase(file, "root %d", local);
    return phrase(file, "root %d (rank %d)", local, comm->ranks[root]);
}

static char *headline(struct case_file *file, const struct communicator *comm, const struct camp *camps)
{
    enum dispute dispute = dispute_of(camps);
    const struct camp *few = &camps[0];
    const struct camp *many = &arrlast(camps);
    const char *theirs = phrase_position(file, comm, few, dispute);
    const char *others = phrase_position(file, comm, many, dispute);
    if (dispute == OVER_FUNCTION)
        return text_format("%s %s %s where %s %s %s", phrase_ranks(file, few->ranks),
                           for_ranks(few->ranks, "calls", "call"), theirs, phrase_ranks(file, many->ranks),
                           for_ranks(many->ranks, "calls", "call"), others);
    return text_format("%s %s %s with %s, but %s with %s", phrase_ranks(file, few->ranks),
                       for_ranks(few->ranks, "calls", "call"), few->call.site->function, theirs,
                       phrase_ranks(file, many->ranks), others);
}

/* The same faulty line on many communicators is one cause. */
static struct finding *earlier_finding_at(struct case_file *file, const struct site *site)
{
    const struct frame *place = &place_of(file, site)->place;
    FOR_EACH (finding, file->diagnosis->findings) {
        FOR_EACH (location, finding->locations) {
            if (strcmp(finding->id, FINDING_KINDS[FINDING_COLLECTIVE_MISMATCH].id) == 0 && place->file &&
                location->place.file && location->place.line == place->line &&
                strcmp(location->place.file, place->file) == 0)
                return finding;
        }
    }
    return NULL;
}

static void locate_camps(struct case_file *file, struct finding *finding, const struct communicator *comm,
                         const struct camp *camps)
{
    enum dispute dispute = dispute_of(camps);
    FOR_EACH (camp, camps) {
        if (camp - camps >= MOST_CAMPS - 1 && camp != &arrlast(camps))
            continue;
        const char *position = dispute == OVER_FUNCTION ? NULL : phrase_position(file, comm, camp, dispute);
        FOR_EACH (member, camp->members) {
            bool is_borrowed = comm->mismatch->site_is_borrowed[*member];
            locations_add(file, &finding->locations, comm->mismatch->calls[*member].site,
                          comm->ranks[*member], is_borrowed ? "or the same call on another line" : position);
        }
    }
}

static struct finding *report_mismatch(struct case_file *file, const struct communicator *comm,
                                       const struct camp *camps)
{
    static const char *const FIXES[] = {
        [OVER_FUNCTION] = ("make all members call the same collectives in the same order; look for a branch "
                           "or a loop count that depends on the rank."),
        [OVER_ROOT] = "pass the same root on every rank; agree on it first if only some ranks know it.",
        [OVER_REDUCTION] = "pass the same operation on every rank.",
    };
    struct finding *finding = earlier_finding_at(file, camps[0].call.site);
    if (finding) {
        finding->count++;
    } else {
        finding = diagnosis_add_finding(file->diagnosis, FINDING_COLLECTIVE_MISMATCH);
        finding->message = headline(file, comm, camps);
        finding->fix = text_copy(FIXES[dispute_of(camps)]);
        sentences_add(&finding->notes, "This is collective call number %" PRIu64 " on %s.",
                      comm->mismatch->ordinal + 1, phrase_comm(file, comm));
        if (arrlen(camps) > MOST_CAMPS)
            sentences_add(&finding->notes, "The ranks disagree in %td ways.", arrlen(camps));
    }
    locate_camps(file, finding, comm, camps);
    return finding;
}

static int by_id(const void *left, const void *right)
{
    uint64_t first = (*(const struct communicator *const *)left)->id;
    uint64_t second = (*(const struct communicator *const *)right)->id;
    return (first > second) - (first < second);
}

/* A vector, the oldest first. */
static const struct communicator **sure_communicators(const struct job *job)
{
    const struct communicator **comms = NULL;
    for (ptrdiff_t i = 0; i < hmlen(job->comms); i++) {
        if (!job->comms[i].value->is_uncertain)
            arrput(comms, job->comms[i].value);
    }
    if (comms)
        qsort(comms, arrlenu(comms), sizeof(struct communicator *), by_id);
    return comms;
}

static void check_job(struct case_file *file, const struct job *job)
{
    struct finding *finding = NULL;
    const struct communicator **comms = sure_communicators(job);
    FOR_EACH (comm, comms) {
        struct camp *camps = (*comm)->mismatch ? form_camps(*comm) : NULL;
        if (arrlen(camps) > 1)
            finding = report_mismatch(file, *comm, camps);
        FOR_EACH (camp, camps) {
            arrfree(camp->members);
            arrfree(camp->ranks);
        }
        arrfree(camps);
    }
    arrfree(comms);
    if (!finding)
        return;
    case_explain(file, job);
    if (job_stop_reason(file->run, job) == STOP_HANG)
        add_deadlock_victims(file, finding, job);
}

void check_collective_mismatches(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs)
        check_job(file, *job);
}

static void report_skipped(struct case_file *file, const struct communicator *comm, uint64_t ordinal)
{
    const struct collective_run *run = collective_run_of(comm, ordinal);
    int *callers = NULL;
    int *skippers = NULL;
    for (int member = 0; member < communicator_size(comm); member++)
        rank_set_add(comm->members[member].collectives > ordinal ? &callers : &skippers, comm->ranks[member]);

    struct finding *finding = earlier_finding_at(file, run->call.site);
    if (finding) {
        finding->count++;
    } else {
        finding = diagnosis_add_finding(file->diagnosis, FINDING_COLLECTIVE_MISMATCH);
        finding->message = text_format("%s %s %s, but %s never %s", phrase_ranks(file, callers),
                                       for_ranks(callers, "calls", "call"), run->call.site->function,
                                       phrase_ranks(file, skippers), for_ranks(skippers, "does", "do"));
        finding->fix =
            text_copy("make every member call it, or call it on a communicator of the ranks that do.");
        sentences_add(&finding->notes, "This is collective call number %" PRIu64 " on %s.", ordinal + 1,
                      phrase_comm(file, comm));
        sentences_add(&finding->notes, "The job went on only because the call happened not to block.");
    }
    bool skippers_are_fewer = arrlen(skippers) < arrlen(callers);
    if (skippers_are_fewer)
        locations_add_finalize(file, &finding->locations, comm->job, skippers, NULL);
    FOR_EACH (rank, callers)
        locations_add(file, &finding->locations, run->call.site, *rank, NULL);
    if (!skippers_are_fewer)
        locations_add_finalize(file, &finding->locations, comm->job, skippers, NULL);
    arrfree(callers);
    arrfree(skippers);
}

/* Returns whether all members are past their last call, and then the number of collectives that all have
 * made. */
static bool count_common_collectives(const struct communicator *comm, uint64_t *common)
{
    *common = UINT64_MAX;
    for (int member = 0; member < communicator_size(comm); member++) {
        if (!mpi_process_has_finished(member_process(comm, member)))
            return false;
        if (comm->members[member].collectives < *common)
            *common = comm->members[member].collectives;
    }
    return true;
}

void check_skipped_collectives(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        const struct communicator **comms = case_is_explained(file, *job) ? NULL : sure_communicators(*job);
        FOR_EACH (comm, comms) {
            uint64_t common = 0;
            if (!(*comm)->mismatch && !collectives_are_even(*comm) &&
                count_common_collectives(*comm, &common)) {
                report_skipped(file, *comm, common);
                case_explain(file, *job);
            }
        }
        arrfree(comms);
    }
}

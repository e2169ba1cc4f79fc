/* deadlock: the roots of a knot in the wait graph, the one that went astray first. */
#include "analysis/checks.h"
#include "analysis/correctness/near_miss.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/mpi/collectives.h"
#include "model/mpi/communicators.h"

enum {
    MOST_GROUPS = 6,
    MOST_SENTENCES_PER_GROUP = 3
};

/* Roots that wait at one place for one kind of thing. */
struct group {
    struct suspect *suspects; /* a vector */
    int *ranks;
    int miss_weight;
    const struct communicator *meant; /* for a collective: another one, of just the ranks that call it */
    int company;                      /* how many threads wait at that place, roots or not */
};

static const struct site *group_site(const struct group *group)
{
    return group->suspects[0].wait->call;
}

static enum need_kind group_need(const struct group *group)
{
    return group->suspects[0].need->kind;
}

static void join_group(struct case_file *file, struct group **groups, const struct suspect *suspect)
{
    int weight = near_miss_weight(&suspect->miss);
    struct group *group = NULL;
    FOR_EACH (known, *groups) {
        if (known->miss_weight == weight && group_need(known) == suspect->need->kind &&
            same_place(file, group_site(known), suspect->wait->call))
            group = known;
    }
    if (!group) {
        arrput(*groups, ((struct group){.miss_weight = weight}));
        group = &arrlast(*groups);
    }
    arrput(group->suspects, *suspect);
    rank_set_add(&group->ranks, suspect->wait->thread->process->rank);
}

/* A near miss is evidence. Without one, the few that stand apart from the many went astray. */
static int by_guilt(const void *left, const void *right)
{
    const struct group *first = left;
    const struct group *second = right;
    if (first->miss_weight != second->miss_weight)
        return second->miss_weight - first->miss_weight;
    if (!first->meant != !second->meant)
        return first->meant ? -1 : 1;
    if (first->company != second->company)
        return first->company - second->company;
    if (group_need(first) != group_need(second))
        return (int)group_need(first) - (int)group_need(second);
    return first->ranks[0] - second->ranks[0];
}

/* A collective on too wide a communicator is joined by just the members of the one that was meant. */
static const struct communicator *communicator_of_callers(const struct job *job, const struct operation *call)
{
    int *callers = NULL;
    for (int member = 0; member < communicator_size(call->comm); member++) {
        if (call->comm->members[member].collectives > call->ordinal)
            rank_set_add(&callers, call->comm->ranks[member]);
    }
    const struct communicator *found = NULL;
    for (ptrdiff_t i = 0; i < hmlen(job->comms) && arrlen(callers) > 1 && !found; i++) {
        const struct communicator *other = job->comms[i].value;
        bool is_same =
            other->kind == OBJECT_COMM && !other->releases && arrlen(other->ranks) == arrlen(callers);
        FOR_EACH (rank, is_same ? other->ranks : NULL)
            is_same &= rank_set_has(callers, *rank);
        found = is_same && communicator_size(other) < communicator_size(call->comm) ? other : NULL;
    }
    arrfree(callers);
    return found;
}

/* Those who made the same mistake are as guilty, even if the cycle does not pass through them. */
static void add_fellow_callers(struct case_file *file, const struct waits *waits, struct group *group)
{
    const struct communicator *comm = group->suspects[0].need->operation->comm;
    FOR_EACH (wait, waits->threads) {
        const struct need *need =
            wait->activity == ACTIVITY_WAITING && !wait->is_root ? wait_main_need(waits, wait) : NULL;
        if (need && need->kind == NEED_MEMBERS && need->operation->comm == comm &&
            same_place(file, wait->call, group_site(group))) {
            arrput(group->suspects, ((struct suspect){.wait = wait, .need = need}));
            rank_set_add(&group->ranks, wait->thread->process->rank);
        }
    }
}

static struct group *group_roots(struct case_file *file, const struct waits *waits)
{
    struct group *groups = NULL;
    FOR_EACH (wait, waits->threads) {
        struct suspect suspect = {.wait = wait};
        suspect.need = wait->is_root ? near_miss_of_wait(waits, wait, &suspect.miss) : NULL;
        if (suspect.need)
            join_group(file, &groups, &suspect);
    }
    FOR_EACH (group, groups) {
        if (group_need(group) == NEED_MEMBERS)
            group->meant = communicator_of_callers(waits->job, group->suspects[0].need->operation);
        FOR_EACH (wait, waits->threads)
            group->company +=
                wait->activity == ACTIVITY_WAITING && same_place(file, wait->call, group_site(group));
    }
    if (groups)
        qsort(groups, arrlenu(groups), sizeof *groups, by_guilt);
    if (groups && group_need(&groups[0]) == NEED_MEMBERS)
        add_fellow_callers(file, waits, &groups[0]);
    return groups;
}

/* A rank set: those that the group waits for and that are past their last message. */
static int *finished_debtors(const struct job *job, const struct group *group)
{
    int *finished = NULL;
    struct {
        const struct communicator *key;
        bool value;
    } *searched = NULL;
    FOR_EACH (suspect, group->suspects) {
        const struct operation *operation = suspect->need->operation;
        bool owed_by_many = suspect->need->kind == NEED_MEMBERS || operation->source == PEER_ANY;
        if (owed_by_many && hmgeti(searched, operation->comm) >= 0)
            continue;
        if (owed_by_many)
            hmput(searched, operation->comm, true);
        int *owing = ranks_owing(suspect->need);
        FOR_EACH (rank, owing) {
            if (job->processes[*rank] && job->processes[*rank]->is_finishing)
                rank_set_add(&finished, *rank);
        }
        arrfree(owing);
    }
    hmfree(searched);
    return finished;
}

static char *headline(struct case_file *file, const struct group *group)
{
    const char *who = phrase_ranks(file, group->ranks);
    const char *call = group_site(group)->function;
    const struct need *need = group->suspects[0].need;
    bool is_one = arrlen(group->ranks) == 1;
    int *owing = ranks_owing(need);
    const char *whom = phrase_ranks(file, owing);
    char *text = NULL;
    if (need->kind == NEED_MESSAGE && is_one && need->operation->source != PEER_ANY)
        text = text_format("%s waits for a message that %s never sends", who, whom);
    else if (need->kind == NEED_MESSAGE)
        text = text_format("%s %s for a message that is never sent", who, is_one ? "waits" : "each wait");
    else if (need->kind == NEED_RECEIVER && is_one)
        text = text_format("%s waits in %s with a message that %s never receives", who, call, whom);
    else if (need->kind == NEED_RECEIVER)
        text = text_format("%s each wait in %s with a message that is never received", who, call);
    else if (window_need_deed(need))
        text =
            text_format("%s %s in %s for %s to %s, which never happens", who, is_one ? "waits" : "each wait",
                        call, is_one ? whom : "another", window_need_deed(need));
    else
        text = text_format("%s %s in %s for %s, which never %s it", who, is_one ? "waits" : "wait",
                           need->operation->site->function, whom, for_ranks(owing, "joins", "join"));
    arrfree(owing);
    return text;
}

static const char *remedy(const struct group *groups, const int *finished)
{
    const struct suspect *first = &groups[0].suspects[0];
    int collectives = 0;
    FOR_EACH (group, groups)
        collectives += group_need(group) == NEED_MEMBERS;
    if (first->miss.difference)
        return near_miss_fix(&first->miss);
    FOR_EACH (group, groups) {
        if (window_need_fix(group->suspects[0].need))
            return window_need_fix(group->suspects[0].need);
    }
    if (first->need->kind == NEED_LEADER)
        return "give both leaders the same tag and peer communicator, and each other's ranks in it.";
    if (collectives > 1 && collectives == arrlen(groups) && !groups[0].meant)
        return "make all ranks call these collectives, and in the same order, even on different "
               "communicators or files.";
    if (first->need->kind == NEED_MEMBERS)
        return "make every member of the communicator reach this call, or call it on one that holds only the "
               "ranks "
               "that do.";
    if (finished)
        return "give every send its receive, and every receive its send, before MPI_Finalize.";
    if (collectives > 0)
        return "make the other rank do its half of this exchange before it enters the collective, or do not "
               "wait for it here.";
    return "break the cycle: use MPI_Sendrecv, or post MPI_Irecv and send before waiting.";
}

static void report_group(struct case_file *file, struct finding *finding, const struct group *group)
{
    FOR_EACH (suspect, group->suspects)
        locations_add(file, &finding->locations, suspect->wait->call, suspect->wait->thread->process->rank,
                      NULL);
    const struct suspect *first = &group->suspects[0];
    const struct site *started = first->need->operation->site;
    if (started != first->wait->call) {
        size_t index = locations_add(file, &finding->locations, started, first->wait->thread->process->rank,
                                     "the request");
        finding->locations[index].is_past = true;
    }
    ptrdiff_t told = group_need(group) == NEED_MEMBERS ? 1 : MOST_SENTENCES_PER_GROUP;
    for (ptrdiff_t i = 0; i < told && i < arrlen(group->suspects); i++) {
        sentences_add(&finding->notes, "%s",
                      phrase_wait(file, group->suspects[i].wait, group->suspects[i].need));
        if (i == 0)
            near_miss_report(file, finding, &first->miss);
    }
    if (group->meant)
        sentences_add(&finding->notes, "Its callers are exactly the members of %s. Was that one meant?",
                      phrase_comm(file, group->meant));
    if (group_need(group) != NEED_MEMBERS && arrlen(group->suspects) > told)
        sentences_add(&finding->notes, "The other %td wait likewise.", arrlen(group->suspects) - told);
}

/* Once a wrong tag or communicator explains the knot, the crowd that waits for the stray is not part of the
 * cause. */
static bool is_bystander(struct case_file *file, const struct group *group, const struct group *guiltiest)
{
    if (group == guiltiest || guiltiest->suspects[0].miss.difference < DIFFERS_IN_COMM ||
        group->suspects[0].miss.difference >= DIFFERS_IN_COMM)
        return false;
    return same_place(file, group_site(group), group_site(guiltiest)) ||
           (group_need(group) == NEED_MEMBERS && group->company > arrlen(guiltiest->ranks));
}

/* A broadcast on one side is not received by MPI_Recv on the other. */
static void report_lone_collective(struct case_file *file, struct finding *finding,
                                   const struct suspect *suspect)
{
    const struct operation *receive = suspect->need->operation;
    if (suspect->need->kind != NEED_MESSAGE || suspect->miss.difference || receive->source < 0)
        return;
    const struct communicator *comm = receive->comm;
    uint64_t own = comm->members[receive->member].collectives;
    const struct collective_run *run =
        comm->members[receive->source].collectives > own ? collective_run_of(comm, own) : NULL;
    if (!run || run->first_member != receive->source || !(run->call.site->traits & TRAIT_FROM_ROOT))
        return;
    locations_add(file, &finding->locations, run->call.site, comm->ranks[receive->source],
                  "not yet called by the receiver");
    sentences_add(&finding->notes, "Data from %s is received by calling %s too, not by a receive.",
                  run->call.site->function, run->call.site->function);
}

static void report_deadlock(struct case_file *file, const struct waits *waits, const struct group *groups)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_DEADLOCK);
    int *finished = finished_debtors(waits->job, &groups[0]);
    bool few_left_early =
        finished && group_need(&groups[0]) == NEED_MEMBERS && arrlen(finished) < groups[0].company;
    if (few_left_early) {
        locations_add_finalize(file, &finding->locations, waits->job, finished, NULL);
        finding->message = text_format(
            "%s %s on to MPI_Finalize without the %s that %s %s in", phrase_ranks(file, finished),
            for_ranks(finished, "goes", "go"), groups[0].suspects[0].need->operation->site->function,
            phrase_ranks(file, groups[0].ranks), for_ranks(groups[0].ranks, "waits", "wait"));
    } else {
        finding->message = headline(file, &groups[0]);
    }
    finding->fix = text_copy(remedy(groups, finished));

    int reported = 0;
    FOR_EACH (group, groups) {
        if (!is_bystander(file, group, &groups[0]) && reported++ < MOST_GROUPS)
            report_group(file, finding, group);
    }
    if (finished)
        report_lone_collective(file, finding, &groups[0].suspects[0]);
    if (finished && !few_left_early) {
        if (groups[0].suspects[0].miss.difference < DIFFERS_IN_COMM)
            locations_add_finalize(file, &finding->locations, waits->job, finished, NULL);
        sentences_add(&finding->notes, "By then %s %s called MPI_Finalize.", phrase_ranks(file, finished),
                      for_ranks(finished, "has", "have"));
    }
    const struct need *need = groups[0].suspects[0].need;
    if (need->kind == NEED_RECEIVER && !operation_is(need->operation, TRAIT_SYNCHRONOUS))
        sentences_add(&finding->notes,
                      "MPI may buffer a small message, but a large one blocks until it is received.");
    add_deadlock_victims(file, finding, waits->job);
    arrfree(finished);
}

void check_deadlocks(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        /* A look counts only if the job's record ends with it. */
        enum stop_reason reason = job_stop_reason(file->run, *job);
        if (reason == STOP_NONE || reason == STOP_OUTSIDE || job_lost_process(*job))
            continue;
        if (reason == STOP_HANG && !file->outcome)
            file->outcome = OUTCOME_DEADLOCK;
        if (case_is_explained(file, *job))
            continue;
        struct waits *waits = waits_create(*job, ASK_PROVE, 0);
        struct group *groups = group_roots(file, waits);
        if (groups) {
            report_deadlock(file, waits, groups);
            case_explain(file, *job);
            file->outcome = OUTCOME_DEADLOCK;
        }
        FOR_EACH (group, groups) {
            arrfree(group->suspects);
            arrfree(group->ranks);
        }
        arrfree(groups);
        waits_destroy(waits);
    }
}

/* livelock: ranks that do nothing but poll, while every other rank is blocked, polls likewise or has
 * finished. */
#include "analysis/correctness/livelock.h"

#include "analysis/correctness/near_miss.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_THREADS_TOLD = 3,
    MOST_NEEDS_TOLD = 3,
    MOST_DEBTOR_PLACES = 3
};

const char *phrase_polling_or_wait(struct case_file *file, const struct wait *wait, const struct need *need)
{
    struct wait at_that_call = *wait;
    at_that_call.call = wait_call_for(wait, need);
    return phrase_wait(file, &at_that_call, need);
}

static int rank_of(const struct wait *wait)
{
    return wait->thread->process->rank;
}

static int by_evidence(const void *left, const void *right)
{
    const struct suspect *first = left;
    const struct suspect *second = right;
    int difference = near_miss_weight(&second->miss) - near_miss_weight(&first->miss);
    return difference ? difference : (int)(first->wait - second->wait);
}

/* A vector, the best evidence first. */
static struct suspect *find_suspects(const struct waits *waits, enum activity activity, bool roots_only)
{
    struct suspect *suspects = NULL;
    FOR_EACH (wait, waits->threads) {
        struct suspect suspect = {.wait = wait};
        if (wait->activity == activity && (wait->is_root || !roots_only))
            suspect.need = near_miss_of_wait(waits, wait, &suspect.miss);
        if (suspect.need)
            arrput(suspects, suspect);
    }
    if (suspects)
        qsort(suspects, arrlenu(suspects), sizeof *suspects, by_evidence);
    return suspects;
}

static const char *phrase_goal(struct case_file *file, const struct need *need, bool names_peer)
{
    int *owing = ranks_owing(need);
    bool is_any = need->kind == NEED_MESSAGE && need->operation->source == PEER_ANY;
    const char *whom = names_peer && !is_any && owing ? phrase_ranks(file, owing) : NULL;
    const char *goal = NULL;
    if (need->kind == NEED_MESSAGE)
        goal = whom ? phrase(file, "a message that %s never sends", whom) : "a message that is never sent";
    else if (need->kind == NEED_RECEIVER)
        goal = whom ? phrase(file, "a send that %s never receives", whom) : "a send that is never received";
    else
        goal = phrase(file, "an %s that %s never %s", need->operation->site->function,
                      phrase_ranks(file, owing), for_ranks(owing, "joins", "join"));
    arrfree(owing);
    return goal;
}

static char *headline(struct case_file *file, const struct suspect *pollers)
{
    int *ranks = NULL;
    uint64_t quiet_ms = UINT64_MAX;
    FOR_EACH (poller, pollers) {
        uint64_t own_ms = poller->wait->thread->stream->seen.quiet_ms;
        if (poller->need->kind != pollers[0].need->kind)
            continue;
        rank_set_add(&ranks, rank_of(poller->wait));
        quiet_ms = own_ms < quiet_ms ? own_ms : quiet_ms;
    }
    const char *who = phrase_ranks(file, ranks);
    const char *goal = phrase_goal(file, pollers[0].need, arrlen(ranks) == 1);
    char *text = file->is_live ? text_format("%s %s been polling for %.1f s for %s", who,
                                             for_ranks(ranks, "has", "have"),
                                             (double)quiet_ms / MILLISECONDS_PER_SECOND, goal)
                               : text_format("%s %s for %s", who, for_ranks(ranks, "polls", "poll"), goal);
    arrfree(ranks);
    return text;
}

static void tell_of(struct case_file *file, struct finding *finding, const struct waits *waits,
                    const struct suspect *suspect)
{
    const struct wait *wait = suspect->wait;
    sentences_add(&finding->notes, "%s", phrase_polling_or_wait(file, wait, suspect->need));
    int left = wait->activity == ACTIVITY_POLLING ? MOST_NEEDS_TOLD - 1 : 0;
    FOR_EACH (need, wait->needs) {
        if (need == suspect->need || !need_is_hopeless(waits, need) || left-- <= 0)
            continue;
        locations_add(file, &finding->locations, wait_call_for(wait, need), rank_of(wait), "polling");
        sentences_add(&finding->notes, "%s", phrase_polling_or_wait(file, wait, need));
    }
}

static void report_pollers(struct case_file *file, struct finding *finding, const struct waits *waits,
                           const struct suspect *pollers)
{
    FOR_EACH (poller, pollers)
        locations_add(file, &finding->locations, wait_call_for(poller->wait, poller->need),
                      rank_of(poller->wait), "polling");
    const struct site *started = pollers[0].need->operation->site;
    if (started->kind != KIND_PROBE) {
        size_t index =
            locations_add(file, &finding->locations, started, rank_of(pollers[0].wait), "the request");
        finding->locations[index].is_past = true;
    }
    for (ptrdiff_t i = 0; i < arrlen(pollers) && i < MOST_THREADS_TOLD; i++) {
        tell_of(file, finding, waits, &pollers[i]);
        if (i == 0)
            near_miss_report(file, finding, &pollers[0].miss);
    }
    if (arrlen(pollers) > MOST_THREADS_TOLD)
        sentences_add(&finding->notes, "In all, %td poll like this.", arrlen(pollers));
}

/* Ranks that stand at one place and could have met the poller's need. */
struct debtors {
    const struct wait *first;
    int *ranks;
};

static struct debtors *group_debtors(struct case_file *file, const struct waits *waits,
                                     const struct suspect *poller)
{
    struct debtors *groups = NULL;
    int *owing = ranks_owing(poller->need);
    FOR_EACH (wait, waits->threads) {
        if (wait == poller->wait || !rank_set_has(owing, rank_of(wait)))
            continue;
        struct debtors *group = groups;
        while (group != groups + arrlen(groups) && !same_place(file, group->first->call, wait->call))
            group++;
        if (group == groups + arrlen(groups)) {
            arrput(groups, ((struct debtors){.first = wait}));
            group = &arrlast(groups);
        }
        rank_set_add(&group->ranks, rank_of(wait));
    }
    arrfree(owing);
    return groups;
}

static const char *phrase_debtors(struct case_file *file, const struct debtors *group)
{
    const char *who = phrase_ranks(file, group->ranks);
    const struct site *call = group->first->call;
    if (group->first->activity == ACTIVITY_FINISHING)
        return phrase(file, "%s %s called MPI_Finalize", who, for_ranks(group->ranks, "has", "have"));
    if (group->first->activity == ACTIVITY_POLLING)
        return phrase(file, "%s only %s too, %s", who, for_ranks(group->ranks, "polls", "poll"),
                      phrase_place(file, call));
    return phrase(file, "%s %s blocked in %s %s", who, for_ranks(group->ranks, "is", "are"), call->function,
                  phrase_place(file, call));
}

/* Unless a wrong tag or communicator explains it, where the others stand is the other end of the fault. */
static void report_debtors(struct case_file *file, struct finding *finding, const struct waits *waits,
                           const struct suspect *poller, bool is_explained)
{
    struct debtors *groups = group_debtors(file, waits, poller);
    char *reasons = text_copy(groups ? "" : "no other rank could supply it");
    FOR_EACH (group, groups) {
        if (group - groups < MOST_DEBTOR_PLACES)
            text_append(&reasons, "%s%s", group == groups ? "" : "; ", phrase_debtors(file, group));
        else if (group - groups == MOST_DEBTOR_PLACES)
            text_append(&reasons, "; the others are held up too");
        bool is_other_end = !is_explained && group->first->activity != ACTIVITY_POLLING;
        FOR_EACH (rank, is_other_end && group - groups < MOST_DEBTOR_PLACES ? group->ranks : NULL)
            locations_add(file, &finding->locations, group->first->call, *rank, NULL);
        arrfree(group->ranks);
    }
    sentences_add(&finding->notes, "That can never come: %s.", reasons);
    free(reasons);
    arrfree(groups);
}

static const char *remedy(const struct suspect *suspect)
{
    if (suspect->miss.difference)
        return near_miss_fix(&suspect->miss);
    if (suspect->need->kind == NEED_MESSAGE)
        return "send what is polled for before the sender waits or finalizes, or give the loop another way "
               "to end.";
    if (suspect->need->kind == NEED_RECEIVER)
        return "post the receive before the receiver waits or finalizes.";
    return "make every member of the communicator start this collective before it waits for anything else.";
}

static void report(struct case_file *file, const struct waits *waits, const struct suspect *pollers)
{
    struct finding *finding =
        diagnosis_add_finding(file->diagnosis, file->is_live ? FINDING_STALL : FINDING_LIVELOCK);
    finding->message = headline(file, pollers);
    report_pollers(file, finding, waits, pollers);

    const struct suspect *guiltiest = &pollers[0];
    struct suspect *blocked = find_suspects(waits, ACTIVITY_WAITING, true);
    bool blocked_has_evidence = blocked && blocked[0].miss.difference > guiltiest->miss.difference;
    if (blocked_has_evidence)
        guiltiest = &blocked[0];
    report_debtors(file, finding, waits, &pollers[0], guiltiest->miss.difference >= DIFFERS_IN_COMM);
    if (blocked_has_evidence) {
        locations_add(file, &finding->locations, guiltiest->wait->call, rank_of(guiltiest->wait), NULL);
        tell_of(file, finding, waits, guiltiest);
        near_miss_report(file, finding, &guiltiest->miss);
    }
    finding->fix = text_copy(remedy(guiltiest));
    add_victims(file, finding, waits);
    arrfree(blocked);
}

bool check_livelock(struct case_file *file, const struct job *job)
{
    struct waits *waits = waits_create(job, ASK_LIVELOCK, 0);
    struct suspect *pollers = NULL;
    if (waits_prove_livelock(waits)) {
        pollers = find_suspects(waits, ACTIVITY_POLLING, true);
        pollers = pollers ? pollers : find_suspects(waits, ACTIVITY_POLLING, false);
    }
    bool is_proven = pollers != NULL;
    if (is_proven) {
        report(file, waits, pollers);
        case_explain(file, job);
    }
    arrfree(pollers);
    waits_destroy(waits);
    return is_proven;
}

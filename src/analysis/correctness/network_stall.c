#include "analysis/correctness/network_stall.h"

#include "analysis/correctness/livelock.h"
#include "analysis/job_names.h"
#include "analysis/mpi_phrases.h"
#include "analysis/nodes.h"
#include "analysis/standing.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

/* A thread, and a rank on another node that it depends on. */
struct held_up {
    const struct wait *wait;
    const struct need *need; /* NULL in MPI_Finalize */
    const struct mpi_process *partner;
};

typedef bool partner_test(const struct process *waiter, const struct process *partner);

static bool is_cut_off(const struct process *waiter, const struct process *partner)
{
    return partner != waiter && process_is_cut_off(partner);
}

static bool is_on_other_node(const struct process *waiter, const struct process *partner)
{
    return partner->node != waiter->node;
}

static const struct mpi_process *find_partner(const struct wait *wait, const int *ranks, partner_test *test)
{
    const struct mpi_process *waiter = wait->thread->process;
    FOR_EACH (rank, ranks) {
        const struct mpi_process *partner = waiter->job->processes[*rank];
        if (partner && test(waiter->process, partner->process))
            return partner;
    }
    return NULL;
}

static const struct mpi_process *partner_in(const struct wait *wait, const struct need *need,
                                            partner_test *test)
{
    if (need->state == NEED_UNKNOWN)
        return NULL;
    if (need->kind == NEED_MEMBERS)
        return find_partner(wait, need->operation->comm->ranks, test);
    int *owing = ranks_owing(need);
    const struct mpi_process *partner = find_partner(wait, owing, test);
    arrfree(owing);
    return partner;
}

static struct finding *report_held_up(struct case_file *file, const struct held_up *all, const char *for_what)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_STALL);
    int *ranks = NULL;
    uint64_t quiet_ms = UINT64_MAX;
    FOR_EACH (each, all) {
        locations_add_standing(file, &finding->locations, each->wait);
        name_job_of_site(file, finding, each->wait->call);
        rank_set_add(&ranks, each->wait->thread->process->rank);
        uint64_t own_ms = each->wait->thread->stream->seen.quiet_ms;
        quiet_ms = own_ms < quiet_ms ? own_ms : quiet_ms;
    }
    finding->message =
        text_format("%s %s been waiting %s for %.1f s", phrase_ranks(file, ranks),
                    for_ranks(ranks, "has", "have"), for_what, (double)quiet_ms / MILLISECONDS_PER_SECOND);
    if (all->need && all->need->kind == NEED_MESSAGE)
        sentences_add(&finding->notes, "%s", phrase_polling_or_wait(file, all->wait, all->need));
    arrfree(ranks);
    return finding;
}

static const struct mpi_process *first_cut_off(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank] && process_is_cut_off(job->processes[rank]->process))
            return job->processes[rank];
    }
    return NULL;
}

static struct held_up held_up_by_loss(const struct wait *wait, const struct mpi_process *lost)
{
    FOR_EACH (need, wait->needs) {
        const struct mpi_process *partner = partner_in(wait, need, is_cut_off);
        if (partner)
            return (struct held_up){wait, need, partner};
    }
    bool waits_in_finalize = wait->activity == ACTIVITY_FINISHING && wait->thread->depth > 0 &&
                             !wait->thread->process->process->end.happened;
    return (struct held_up){wait, NULL, waits_in_finalize ? lost : NULL};
}

bool report_stall_on_lost_node(struct case_file *file, const struct waits *waits, uint64_t idle_ms)
{
    const struct mpi_process *lost = first_cut_off(waits->job);
    struct held_up *all = NULL;
    FOR_EACH (wait, lost ? waits->threads : NULL) {
        if (wait->thread->stream->seen.quiet_ms < idle_ms)
            continue;
        struct held_up held_up = held_up_by_loss(wait, lost);
        if (held_up.partner)
            arrput(all, held_up);
    }
    if (!all)
        return false;
    struct finding *finding = report_held_up(file, all, "on a lost node");
    sentences_add(&finding->notes, "Rank %d ran%s, which no longer answers, so no deadlock is proven.",
                  all->partner->rank, phrase_host(file, all->partner->process));
    finding->fix = text_copy("check that node and its network; the program may not be at fault.");
    arrfree(all);
    return true;
}

/* A call that also lacks something for sure is not waiting for the network. */
static struct held_up held_up_by_network(const struct wait *wait)
{
    bool lacks_nothing = wait->activity == ACTIVITY_IN_CALL || wait->poll_may_succeed ||
                         (wait->call && (wait->call->traits & TRAIT_ANY));
    FOR_EACH (need, wait->needs) {
        bool may_be_under_way =
            need->state == NEED_MET ? lacks_nothing : need->may_be_met && arrlen(wait->needs) == 1;
        const struct mpi_process *partner =
            may_be_under_way ? partner_in(wait, need, is_on_other_node) : NULL;
        if (partner)
            return (struct held_up){wait, need, partner};
    }
    return (struct held_up){wait, NULL, NULL};
}

bool report_stall_on_network(struct case_file *file, const struct waits *waits)
{
    struct held_up *all = NULL;
    FOR_EACH (wait, arrlen(file->run->nodes) > 1 ? waits->threads : NULL) {
        struct held_up held_up = wait->is_stuck ? held_up_by_network(wait) : (struct held_up){0};
        if (held_up.partner)
            arrput(all, held_up);
    }
    if (!all)
        return false;
    const struct mpi_process *waiter = all->wait->thread->process;
    struct finding *finding = report_held_up(file, all, "for data to cross the network");
    bool is_sure = all->need->state == NEED_MET;
    sentences_add(&finding->notes, "Rank %d%s %s made the matching call, but rank %d%s has not finished.",
                  all->partner->rank, phrase_host(file, all->partner->process), is_sure ? "has" : "may have",
                  waiter->rank, phrase_host(file, waiter->process));
    if (!is_sure)
        sentences_add(&finding->notes, "Which message it gets is unknown, so no deadlock is proven.");
    finding->fix =
        text_copy("check the network between these nodes; if the data is large, nothing is wrong.");
    add_victims(file, finding, waits);
    arrfree(all);
    return true;
}

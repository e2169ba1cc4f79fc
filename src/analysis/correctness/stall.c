/* stall: ranks that have long been idle in MPI's terms, when nothing proves that they will stay so. */
#include "analysis/checks.h"
#include "analysis/correctness/livelock.h"
#include "analysis/correctness/near_miss.h"
#include "analysis/correctness/network_stall.h"
#include "analysis/job_names.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "analysis/standing.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/mpi/polling.h"

/* Whoever ends a run has waited long enough, so a shorter silence counts then. */
enum {
    IDLE_AT_END_MS = 1000,
    MOST_SENTENCES = 3
};

static const struct {
    const char *predicament;
    const char *fix;
} STALLS[] = {
    [ACTIVITY_OWN_CODE] =
        {"been running outside MPI",
         "check that the code in this stack can end; if it is real work, nothing is wrong."},
    [ACTIVITY_POLLING] = {"been polling in vain", "check that some rank sends what is polled for."},
    [ACTIVITY_WAITING] = {"been waiting for what no waiting rank can supply",
                          "if no other thread is meant to send or receive it, this is a deadlock."},
    [ACTIVITY_IN_CALL] = {"been inside one MPI call", "Parlens cannot tell what this call waits for; check "
                                                      "that the other ranks make the calls that go with it."},
};

static bool someone_waits(const struct waits *waits)
{
    FOR_EACH (wait, waits->threads) {
        if (wait->activity == ACTIVITY_FINISHING ? wait->thread->depth > 0
                                                 : wait->is_stuck && wait->activity != ACTIVITY_OWN_CODE)
            return true;
    }
    return false;
}

static void explain_doubt_of_livelock(struct finding *finding, const struct mpi_thread *thread)
{
    enum polling_manner manner = polling_manner_of(thread);
    const char *doubt = NULL;
    if (poller_has_free_sibling(thread->process))
        doubt = "has other threads that run";
    else if (manner == POLLS_BESIDE_WORK)
        doubt = "computes between its polls";
    else if (manner == POLLS_BY_THE_CLOCK)
        doubt = "may be reading MPI_Wtime between its polls in order to give up";
    if (doubt)
        sentences_add(&finding->notes, "Rank %d %s, so no livelock is proven.", thread->process->rank, doubt);
}

static void explain_root(struct case_file *file, struct finding *finding, const struct waits *waits,
                         const struct wait *wait)
{
    const struct mpi_process *process = wait->thread->process;
    struct near_miss miss;
    const struct need *need = near_miss_of_wait(waits, wait, &miss);
    if (need) {
        sentences_add(&finding->notes, "%s", phrase_polling_or_wait(file, wait, need));
        near_miss_report(file, finding, &miss);
    }
    if (wait->activity == ACTIVITY_OWN_CODE && wait->call)
        sentences_add(&finding->notes, "Its last MPI call was %s %s.", wait->call->function,
                      phrase_place(file, wait->call));
    if (wait->activity == ACTIVITY_POLLING)
        explain_doubt_of_livelock(finding, wait->thread);
    if (wait->activity == ACTIVITY_WAITING && process_has_free_thread(process))
        sentences_add(&finding->notes,
                      "Rank %d has other threads that may yet call MPI, so no deadlock is proven.",
                      process->rank);
}

static void report_stall(struct case_file *file, const struct waits *waits, enum activity activity)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_STALL);
    int *ranks = NULL;
    uint64_t quiet_ms = UINT64_MAX;
    FOR_EACH (wait, waits->threads) {
        if (wait->is_root && wait->activity == activity) {
            locations_add_standing(file, &finding->locations, wait);
            name_job_of_site(file, finding, wait->call);
            rank_set_add(&ranks, wait->thread->process->rank);
            uint64_t own_ms = wait->thread->stream->seen.quiet_ms;
            quiet_ms = own_ms < quiet_ms ? own_ms : quiet_ms;
        }
    }
    int sentences_left = activity == ACTIVITY_OWN_CODE ? arrlen(ranks) == 1 : MOST_SENTENCES;
    FOR_EACH (wait, waits->threads) {
        if (wait->is_root && wait->activity == activity && sentences_left-- > 0)
            explain_root(file, finding, waits, wait);
    }
    finding->message =
        text_format("%s %s %s for %.1f s", phrase_ranks(file, ranks), for_ranks(ranks, "has", "have"),
                    STALLS[activity].predicament, (double)quiet_ms / MILLISECONDS_PER_SECOND);
    finding->fix = text_copy(STALLS[activity].fix);
    add_victims(file, finding, waits);
    arrfree(ranks);
}

/* How long ranks must have computed, while nobody waited for them, to be suspect. */
static uint64_t long_time_ms(const struct case_file *file, enum stop_reason reason)
{
    const struct run *run = file->run;
    if (reason == STOP_OUTSIDE)
        return UINT64_MAX;
    return !file->is_live && run->look_ms / 2 < run->stall_ms ? run->look_ms / 2 : run->stall_ms;
}

static void check_job(struct case_file *file, const struct job *job, enum stop_reason reason)
{
    uint64_t long_ms = long_time_ms(file, reason);
    uint64_t idle_ms = file->is_live || long_ms < IDLE_AT_END_MS ? long_ms : IDLE_AT_END_MS;
    struct waits *waits = waits_create(job, ASK_STALL, idle_ms);
    uint64_t least_ms = someone_waits(waits) ? 0 : long_ms;
    enum activity activity = ACTIVITY_FINISHING;
    FOR_EACH (wait, file->is_live && least_ms ? NULL : waits->threads) {
        if (wait->is_root && wait->activity < activity && wait->thread->stream->seen.quiet_ms >= least_ms)
            activity = wait->activity;
    }
    /* A transfer may also stand still because its other end computes. */
    bool is_beyond_program = report_stall_on_lost_node(file, waits, idle_ms) ||
                             (activity != ACTIVITY_OWN_CODE && report_stall_on_network(file, waits));
    if (!is_beyond_program && activity != ACTIVITY_FINISHING && !check_livelock(file, job))
        report_stall(file, waits, activity);
    waits_destroy(waits);
}

void check_stalls(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        enum stop_reason reason = job_stop_reason(file->run, *job);
        bool was_given_up = reason == STOP_TIMEOUT || reason == STOP_SIGNAL || reason == STOP_OUTSIDE;
        if (reason == STOP_OUTSIDE && !file->outcome && file->run->stop.reason == STOP_NONE)
            file->outcome = OUTCOME_KILLED;
        if ((file->is_live ? reason == STOP_NONE : was_given_up) && !case_is_explained(file, *job) &&
            !job_lost_process(*job))
            check_job(file, *job, reason);
    }
}

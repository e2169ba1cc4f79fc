/* crash, and lifecycle's early exits: which of a launch's endings are causes, and which the launcher's
 * clearing up. */
#include <sys/wait.h>

#include "analysis/checks.h"
#include "analysis/correctness/ending_report.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/rank_set.h"

static bool is_own_doing(const struct ending *ending)
{
    return ending->kind >= ENDING_FAULT || ending->kind == ENDING_UNTIMELY;
}

/* The agent may notice a kill long after the launcher has acted on it, so there the order of deaths decides.
 */
static bool precedes(const struct ending *first, const struct ending *second)
{
    bool involves_kill = first->kind == ENDING_KILLED || second->kind == ENDING_KILLED;
    if (involves_kill && !is_own_doing(first) && !is_own_doing(second))
        return first->process->end.order < second->process->end.order;
    return first->time < second->time;
}

static bool all_ranks_are_known(const struct job *job)
{
    for (int rank = 0; job && rank < job->size; rank++) {
        if (!mpi_process_is_known(job->processes[rank]))
            return false;
    }
    return true;
}

/* A library that lets a bad call pass may fault in a later one, when it gets round to the work. */
static bool has_misled_library(const struct mpi_process *process)
{
    FOR_EACH (violation, process ? process->violations : NULL) {
        if (violation->kind == VIOLATION_INVALID_ARGUMENT || violation->kind == VIOLATION_BUFFER_OVERRUN ||
            violation->kind == VIOLATION_THREAD_LEVEL)
            return true;
    }
    return false;
}

static bool was_overwritten(const struct case_file *file, const struct ending *ending)
{
    FOR_EACH (process, file->overwritten) {
        if (*process == ending->process)
            return true;
    }
    return false;
}

static bool deserves_finding(const struct case_file *file, const struct ending *ending)
{
    const struct job *job = ending->mpi ? ending->mpi->job : NULL;
    const struct process_end *command = &file->run->command_end;
    bool launcher_was_killed = command->happened && WIFSIGNALED(command->wait_status) && job && job->size > 1;
    bool follows_from_error = case_is_explained(file, job);
    switch (ending->kind) {
    case ENDING_FAULT:
        if (was_overwritten(file, ending))
            return false;
        return !(ending->is_inside_mpi && (follows_from_error || has_misled_library(ending->mpi)));
    case ENDING_KILLED:
        return ending->process->end.order != 0 && !follows_from_error && !launcher_was_killed &&
               all_ranks_are_known(job);
    case ENDING_MPI_ERROR:
        return !follows_from_error && (ending->mpi->abort.site || !launcher_was_killed);
    case ENDING_ABORT:
    case ENDING_NO_FINALIZE:
    case ENDING_NO_INIT:
        return !follows_from_error;
    default:
        return false;
    }
}

static bool ended_alike(struct case_file *file, const struct ending *first, const struct ending *second)
{
    if (first->kind != second->kind || (first->kind == ENDING_KILLED && first->process != second->process))
        return false;
    return (first->kind != ENDING_FAULT || first->signal == second->signal) &&
           same_place(file, ending_site(file, first), ending_site(file, second));
}

/* Reports the ending with those like it, and takes them off the list. */
static struct finding *report_with_fellows(struct case_file *file, struct ending *endings,
                                           struct ending cause)
{
    struct ending *alike = NULL;
    arrput(alike, cause);
    FOR_EACH (ending, endings) {
        if (!ended_alike(file, &cause, ending))
            continue;
        if (ending->process != cause.process)
            arrput(alike, *ending);
        ending->kind = ENDING_NONE;
    }
    struct finding *finding = report_ending(file, alike);
    arrfree(alike);
    return finding;
}

static int *ranks_killed_afterwards(const struct ending *endings)
{
    int *ranks = NULL;
    FOR_EACH (ending, endings) {
        if ((ending->kind == ENDING_KILLED || ending->kind == ENDING_DISMISSED) && ending->rank >= 0)
            rank_set_add(&ranks, ending->rank);
    }
    return ranks;
}

static const char *outcome_after(const struct case_file *file, const struct ending *cause,
                                 const struct ending *endings)
{
    if (cause->kind == ENDING_FAULT || (cause->kind == ENDING_KILLED && deserves_finding(file, cause)))
        return OUTCOME_CRASHED;
    if (cause->kind == ENDING_BAD_STATUS || cause->kind == ENDING_DISMISSED || cause->kind == ENDING_KILLED)
        return NULL;
    bool all_just_exited = cause->kind == ENDING_NO_FINALIZE && file->run->stop.reason == STOP_NONE;
    FOR_EACH (ending, endings)
        all_just_exited &= ending->kind == ENDING_NO_FINALIZE;
    return all_just_exited ? OUTCOME_FINISHED : OUTCOME_ABORTED;
}

static void judge_launch(struct case_file *file, struct ending *endings)
{
    struct ending cause = endings[0];
    FOR_EACH (ending, endings) {
        if (precedes(ending, &cause))
            cause = *ending;
    }
    /* A failing status makes the launcher kill ranks, but makes none of them abort or exit. */
    FOR_EACH (ending, cause.kind == ENDING_BAD_STATUS ? endings : NULL) {
        if (is_own_doing(ending) && (cause.kind == ENDING_BAD_STATUS || precedes(ending, &cause)))
            cause = *ending;
    }
    if (!file->outcome)
        file->outcome = outcome_after(file, &cause, endings);
    if (deserves_finding(file, &cause)) {
        struct finding *finding = report_with_fellows(file, endings, cause);
        int *killed = ranks_killed_afterwards(endings);
        if (killed)
            sentences_add(&finding->notes, "The launcher then killed %s.", phrase_ranks(file, killed));
        arrfree(killed);
    }
    /* No other rank's death makes a rank fault in its own code. */
    FOR_EACH (ending, endings) {
        if (ending->kind == ENDING_FAULT && !ending->is_inside_mpi && ending->process->fault.code > 0 &&
            !was_overwritten(file, ending)) {
            report_with_fellows(file, endings, *ending);
            file->outcome = file->outcome ? file->outcome : OUTCOME_CRASHED;
        }
    }
    if (cause.kind != ENDING_BAD_STATUS && cause.mpi)
        case_explain(file, cause.mpi->job);
}

void check_failures(struct case_file *file)
{
    struct ending *unjudged = NULL;
    FOR_EACH (process, file->run->processes) {
        struct ending ending = ending_of(file->run, *process);
        if (ending.kind != ENDING_NONE && !process_is_helper(file->run, *process))
            arrput(unjudged, ending);
    }
    while (arrlen(unjudged) > 0) {
        struct ending *launch = NULL;
        struct ending *others = NULL;
        arrput(launch, unjudged[0]);
        for (ptrdiff_t i = 1; i < arrlen(unjudged); i++) {
            if (same_launch(unjudged[i].process, unjudged[0].process))
                arrput(launch, unjudged[i]);
            else
                arrput(others, unjudged[i]);
        }
        judge_launch(file, launch);
        arrfree(launch);
        arrfree(unjudged);
        unjudged = others;
    }
    arrfree(unjudged);
}

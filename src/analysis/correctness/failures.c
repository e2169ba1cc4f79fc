/* crash, and lifecycle's early exits: which of a launch's endings are causes, and which the launcher's
 * clearing up. */
#include <sys/wait.h>

#include "analysis/checks.h"
#include "analysis/correctness/ending_report.h"
#include "analysis/correctness/first_ending.h"
#include "analysis/nodes.h"
#include "analysis/places.h"
#include "analysis/tasks/task_case.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "model/mpi/helpers.h"
#include "model/ranks.h"

/* A rank that was told to end has not vanished, though its agent may then have been killed with it. */
static bool has_vanished(const struct process *process)
{
    return process_is_cut_off(process) && !was_dismissed(process);
}

static bool launch_has_lost_node(const struct run *run, const struct process *member)
{
    FOR_EACH (node, run->nodes) {
        if ((*node)->is_lost && !(*node)->processes)
            return true;
        FOR_EACH (process, (*node)->is_lost ? (*node)->processes : NULL) {
            if (has_vanished(*process) && same_launch(*process, member))
                return true;
        }
    }
    return false;
}

static bool all_ranks_are_known(const struct job *job)
{
    for (int rank = 0; job && rank < job->size; rank++) {
        const struct mpi_process *process = job->processes[rank];
        if (!mpi_process_is_known(process) &&
            !(process && process_is_cut_off(process->process) && was_dismissed(process->process)))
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
    typeof(&*file->overwritten) overwritten = file->overwritten;
    return overwritten && hmgeti(overwritten, ending->process) >= 0;
}

static bool deserves_finding(struct case_file *file, const struct ending *ending)
{
    const struct job *job = ending->mpi ? ending->mpi->job : NULL;
    const struct process_end *command = &file->run->command_end;
    const struct task_case *tasks = task_case_of(file, ending->process);
    bool has_launcher = (job && job->size > 1) || (tasks && tasks->job->size > 1);
    bool launcher_was_killed = command->happened && WIFSIGNALED(command->wait_status) && has_launcher;
    bool follows_from_error = case_is_explained(file, job) || (tasks && tasks->is_explained);
    if (launcher_was_killed && arrlen(file->run->nodes) > 1 && may_follow_from_network(ending))
        return false;
    switch (ending->kind) {
    case ENDING_FAULT:
        if (was_overwritten(file, ending))
            return false;
        return !(ending->is_inside_mpi && (follows_from_error || has_misled_library(ending->mpi)));
    case ENDING_KILLED:
        if (process_ran_out_of_memory(ending->process))
            return true;
        return ending->process->end.order != 0 && !follows_from_error && !launcher_was_killed &&
               all_ranks_are_known(job) && (!tasks || task_job_is_recorded(tasks->job));
    case ENDING_MPI_ERROR:
        return !follows_from_error && ((ending->mpi && ending->mpi->abort.site) || !launcher_was_killed);
    case ENDING_ABORT:
    case ENDING_NO_FINALIZE:
    case ENDING_NO_INIT:
    case ENDING_LEFT_TASKS:
        return !follows_from_error;
    default:
        return false;
    }
}

/* No launcher ends a job with these, so whoever died of one was sent it, as by `scancel --signal`. */
static bool is_users_signal(int signal)
{
    return signal == SIGUSR1 || signal == SIGUSR2;
}

static bool ended_alike(struct case_file *file, const struct ending *first, const struct ending *second)
{
    if (first->kind == ENDING_KILLED && second->kind == ENDING_KILLED && is_users_signal(first->signal))
        return first->signal == second->signal;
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
    if (arrlen(file->run->nodes) > 1 && cause.rank >= 0)
        sentences_add(&finding->notes, "Rank %d ran%s.", cause.rank, phrase_host(file, cause.process));
    arrfree(alike);
    return finding;
}

static void describe_aftermath(struct case_file *file, struct finding *finding, const struct ending *cause,
                               const struct ending *endings)
{
    int *killed = NULL;
    int *failed = NULL;
    FOR_EACH (ending, endings) {
        if (ending->rank < 0 || !may_follow_from_network(ending))
            continue;
        if ((ending->kind == ENDING_KILLED && !died_of_broken_pipe(ending)) ||
            ending->kind == ENDING_DISMISSED)
            rank_set_add(&killed, ending->rank);
        else if (ending->process->node != cause->process->node)
            rank_set_add(&failed, ending->rank);
    }
    const struct ending *rival = rival_of_kill(endings, cause);
    if (failed)
        sentences_add(&finding->notes, "On other nodes, %s then failed%s.", phrase_ranks(file, failed),
                      cause->process->task_rank ? " too" : " inside MPI");
    if (killed)
        sentences_add(&finding->notes, "The launcher then killed %s.", phrase_ranks(file, killed));
    if (rival)
        sentences_add(&finding->notes, "Rank %d%s died so soon after that it may have been the first.",
                      rival->rank, phrase_host(file, rival->process));
    arrfree(killed);
    arrfree(failed);
}

static const char *outcome_after(struct case_file *file, const struct ending *cause,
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
    struct ending cause = first_ending(endings);
    /* The true cause may lie on the lost node. */
    bool is_in_doubt = may_follow_from_network(&cause) && launch_has_lost_node(file->run, cause.process);
    if (!file->outcome && !is_in_doubt)
        file->outcome = outcome_after(file, &cause, endings);
    if (!is_in_doubt && deserves_finding(file, &cause))
        describe_aftermath(file, report_with_fellows(file, endings, cause), &cause, endings);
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

static bool failed_with_lost_node(const struct run *run)
{
    FOR_EACH (process,
              run->stop.reason == STOP_NONE && run->command_end.wait_status ? run->processes : NULL) {
        if (process_is_cut_off(*process))
            return true;
    }
    return false;
}

void check_failures(struct case_file *file)
{
    struct ending *unjudged = NULL;
    bool *is_helper = find_helpers(file->run);
    FOR_EACH (process, file->run->processes) {
        struct ending ending = ending_of(file->run, *process);
        /* Its handler may abort when Slurm ends the job. */
        bool is_excused = (*process)->stop == STOP_OUTSIDE;
        if (ending.kind != ENDING_NONE && !is_excused && !is_helper[process - file->run->processes])
            arrput(unjudged, ending);
    }
    free(is_helper);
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
    if (!file->outcome && failed_with_lost_node(file->run))
        file->outcome = OUTCOME_KILLED;
}

#include "launch/conclusion.h"

#include <poll.h>

#include "analysis/diagnose.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "launch/verdict.h"
#include "model/ranks.h"

enum {
    /* The history takes up to 75 ns a byte, so these come to 0.15 s, 0.6 s and a twentieth of the run's time.
     */
    HISTORY_BYTES_WHEN_STOPPED = 2 * 1000 * 1000,
    HISTORY_BYTES_AT_LEAST = 8 * 1000 * 1000,
    HISTORY_BYTES_PER_MS = 700,
    /* A silence of this length counts as a stall when a run is given up. */
    REST_BEFORE_LAST_LOOK_MS = 1000,
};

void close_record(struct supervisor *supervisor, enum stop_reason reason)
{
    uint64_t stop_ns = clock_nanoseconds();
    bool is_given_up = reason == STOP_SIGNAL || reason == STOP_TIMEOUT;
    supervisor->record_is_closed = true;
    if (reason != STOP_NONE)
        supervisor_collect_litter(supervisor);
    if (is_given_up && !supervisor->kept_hung &&
        !steering_has_rested(&supervisor->steering, REST_BEFORE_LAST_LOOK_MS)) {
        fleet_collect(supervisor->fleet);
        agent_void_looks(supervisor->agent, supervisor->plan->request->stall_ms);
    } else if (reason != STOP_NONE) {
        /* The look that proved a hang must stay the last one. Ctrl-C may have left no ranks for another. */
        bool is_proven =
            reason == STOP_HANG || (reason == STOP_SIGNAL && livelock_is_proven(&supervisor->watch));
        if (!is_proven)
            fleet_look(supervisor->fleet, supervisor->plan->request->stall_ms);
        take_own_code_stacks(&supervisor->watch);
        /* A rank that the launcher has ended meanwhile has left its stack in its ring. */
        if (reason == STOP_SIGNAL && !is_proven)
            fleet_collect(supervisor->fleet);
    }
    fleet_finish_far_nodes(supervisor->fleet);
    if (reason != STOP_NONE)
        journal_note(supervisor->journal, NOTE_STOP,
                     VALUES(stop_ns, reason, (uint64_t)supervisor->interruption), NULL);
    slurm_watch_close(supervisor->slurm);
    agent_finish(supervisor->agent);
}

static void name_held_rank(const struct supervisor *supervisor, const struct process *held)
{
    const char *host = supervisor->fleet->nodes ? held->node->host : NULL;
    if (!held->end.happened)
        tell_user("rank %d is process %d%s%s", process_rank(held), held->pid, host ? " on " : "",
                  host ? host : "");
}

static void hold_job(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    tell_user("the job is held for a debugger; press Ctrl-C to end it");
    FOR_EACH (process, supervisor->replay->mpi->processes)
        name_held_rank(supervisor, (*process)->process);
    FOR_EACH (rank, supervisor->replay->tasks->ranks)
        name_held_rank(supervisor, (*rank)->process);
    uint64_t deadline_ms =
        plan->request->timeout_ms ? supervisor->agent->start_ms + plan->request->timeout_ms : UINT64_MAX;
    supervisor->holds_hung_job = true;
    while (!supervisor->interruption && job_reap(plan->job) && clock_milliseconds() < deadline_ms &&
           steering_serve(&supervisor->steering)) {
        /* A client that attaches now is told of the hang. The job stays after it has gone. */
        steering_keeps_hung_job(&supervisor->steering);
        poll(&(struct pollfd){supervisor->signals, POLLIN, 0}, 1, DRAIN_EVERY_MS);
        supervisor_read_signals(supervisor);
    }
    supervisor->holds_hung_job = false;
}

/* The command has had Slurm's SIGTERM too, and may be saving its work. */
static void let_slurm_end_job(struct supervisor *supervisor)
{
    struct job_processes *job = supervisor->plan->job;
    while (supervisor->interruption == SIGTERM && job_reap(job) && !job->has_ended) {
        poll(&(struct pollfd){supervisor->signals, POLLIN, 0}, 1, -1);
        supervisor->interruption = 0;
        supervisor_read_signals(supervisor);
        supervisor->interruption = supervisor->interruption ? supervisor->interruption : SIGTERM;
    }
}

/* Only the history names the sender of a message that was too long. */
static bool was_ended_by_truncation(const struct mpi_model *mpi)
{
    FOR_EACH (process, mpi->processes) {
        if ((*process)->abort.names_violation && (*process)->abort.violation == VIOLATION_TRUNCATION)
            return true;
    }
    return false;
}

static uint64_t history_allowance(const struct supervisor *supervisor, enum stop_reason reason)
{
    if (supervisor->plan->request->is_thorough || was_ended_by_truncation(supervisor->replay->mpi))
        return WHOLE_HISTORY;
    /* Whoever sees a job hang, or ends it, wants the report at once. */
    if (reason != STOP_NONE)
        return archive_is_segmented(supervisor->archive) ? HISTORY_BYTES_AT_LEAST
                                                         : HISTORY_BYTES_WHEN_STOPPED;
    return HISTORY_BYTES_AT_LEAST +
           (clock_milliseconds() - supervisor->agent->start_ms) * HISTORY_BYTES_PER_MS;
}

static void dismiss_job(struct supervisor *supervisor)
{
    job_dismiss(&supervisor->litter);
    fleet_dismiss(supervisor->fleet);
}

int conclude(struct supervisor *supervisor, enum stop_reason reason)
{
    const struct supervision *plan = supervisor->plan;
    const struct run *run = supervisor->replay->run;
    bool holds = reason == STOP_HANG && plan->request->holds_on_deadlock;
    bool is_left_to_slurm = reason == STOP_SIGNAL && slurm_is_ending_job(supervisor->slurm);
    if (reason != STOP_NONE && !holds && !is_left_to_slurm)
        dismiss_job(supervisor);

    struct error err;
    struct diagnosis *diagnosis =
        diagnose(supervisor->replay, archive_history(supervisor->archive),
                 history_allowance(supervisor, reason), supervisor->sources, plan->folder);
    bool has_evidence = verdict_require_evidence(plan->request, run, diagnosis, &err) == 0;
    if (has_evidence) {
        plan->request->show_verdict(plan->request, diagnosis);
        verdict_store(plan->folder, supervisor->replay, supervisor->sources, diagnosis,
                      !supervisor->journal->writer);
        archive_seal(supervisor->archive);
    } else {
        tell_user("%s", err.text);
    }
    if (holds)
        hold_job(supervisor);
    if (is_left_to_slurm)
        let_slurm_end_job(supervisor);
    if (holds || is_left_to_slurm)
        dismiss_job(supervisor);
    if (reason != STOP_NONE) {
        fleet_await_dismissal(supervisor->fleet);
        job_await_end(plan->job, &supervisor->litter);
    }
    litter_remove(&supervisor->litter);
    int status = has_evidence || reason == STOP_SIGNAL
                     ? verdict_exit_status(diagnosis, &run->stop, plan->job->wait_status)
                     : EXIT_PARLENS_FAILED;
    status = steering_end(&supervisor->steering, has_evidence ? diagnosis : NULL, status);
    fleet_destroy(supervisor->fleet);
    if (!has_evidence)
        run_folder_discard(plan->folder);
    diagnosis_destroy(diagnosis);
    return status;
}

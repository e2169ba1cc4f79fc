#include "launch/supervisor.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "analysis/diagnose.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "launch/doom_watch.h"
#include "launch/hang_watch.h"
#include "launch/launcher.h"
#include "launch/provisional_report.h"
#include "launch/slurm_watch.h"
#include "launch/suite.h"
#include "launch/verdict.h"

enum {
    /* Each stall that is shown makes the next wait longer, so a job with long serial phases is not nagged. */
    STALL_BACKOFF = 4,
    /* Ranks notice within this time that their launcher was killed, or else never. */
    ORPHAN_PATIENCE_MS = 500,
    /* Launchers take up to 2 s to end a job that has lost a rank. */
    FAILED_LAUNCHER_PATIENCE_MS = 6000,
    /* The history takes up to 75 ns a byte, so these come to 0.15 s, 0.6 s and a twentieth of the run's time.
     */
    HISTORY_BYTES_WHEN_STOPPED = 2 * 1000 * 1000,
    HISTORY_BYTES_AT_LEAST = 8 * 1000 * 1000,
    HISTORY_BYTES_PER_MS = 700,
};

struct supervisor {
    const struct supervision *plan;
    struct replay *replay;
    struct source_map *sources;
    struct journal *journal;
    struct archive *archive;
    struct agent *agent;
    struct fleet *fleet;
    struct hang_watch watch;
    struct doom_watch doom;
    struct suite *suite;
    struct slurm_watch *slurm;
    int signals;
    int interruption; /* the signal that asks to end the run, or 0 */
    struct litter litter;

    uint64_t failure_ms; /* when a rank was first lost, or 0 */
    uint64_t command_end_ms;
};

static void replay_live(void *replay, struct cursor batch)
{
    replay_batch(replay, batch);
}

static void read_signals(struct supervisor *supervisor)
{
    const struct job_processes *job = supervisor->plan->job;
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) == sizeof info) {
        bool is_from_front = (int)info.ssi_signo == SIGNAL_FROM_FRONT;
        int number = (int)info.ssi_signo;
        /* The kernel sends it with no value when the front process is killed. */
        if (is_from_front)
            number = info.ssi_code == SI_QUEUE ? info.ssi_int : SIGKILL;
        slurm_watch_take_signal(supervisor->slurm, (int)info.ssi_signo, (pid_t)info.ssi_pid);
        if (number == SIGUSR1 || number == SIGUSR2) {
            if (is_from_front && !job->has_ended)
                kill(job->command, number);
        } else if (number != SIGCHLD && !supervisor->interruption) {
            supervisor->interruption = number;
        }
    }
}

static void wait_for_news(struct supervisor *supervisor)
{
    struct pollfd sources[] = {{supervisor->signals, POLLIN, 0}, {supervisor->agent->death_watch, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), DRAIN_EVERY_MS);
    read_signals(supervisor);
}

static void show_stall_if_any(struct supervisor *supervisor)
{
    if (!stall_is_suspected(&supervisor->watch))
        return;
    /* Stacks pause the ranks, so they are taken only once it is sure that they will be shown. */
    struct diagnosis *stalls = diagnose_stalls(supervisor->replay, supervisor->sources);
    if (stalls->findings) {
        take_own_code_stacks(&supervisor->watch);
        diagnosis_destroy(stalls);
        stalls = diagnose_stalls(supervisor->replay, supervisor->sources);
        supervisor->plan->request->show_stalls(supervisor->plan->request, stalls);
        supervisor->watch.stall_ms *= STALL_BACKOFF;
    }
    diagnosis_destroy(stalls);
}

static void notice_command_end(struct supervisor *supervisor)
{
    struct job_processes *job = supervisor->plan->job;
    suite_reap(supervisor->suite, job);
    if (job->has_ended && !supervisor->command_end_ms) {
        supervisor->command_end_ms = clock_milliseconds();
        fleet_expect_end(supervisor->fleet);
        journal_note(supervisor->journal, NOTE_COMMAND_END,
                     VALUES(clock_nanoseconds(), (uint64_t)job->wait_status), NULL);
    }
}

/* Under srun they are no descendants of this process. */
static void collect_litter_of_ranks(struct supervisor *supervisor)
{
    FOR_EACH (process, supervisor->agent->processes) {
        if (!(*process)->death_order && (*process)->life.pid)
            litter_collect(&supervisor->litter, (*process)->life.pid);
    }
}

/* A launcher may die or hang over a lost rank, so the job's files are listed while survivors still show them.
 */
static void notice_lost_rank(struct supervisor *supervisor)
{
    if (supervisor->failure_ms || (!supervisor->agent->deaths && !supervisor->fleet->nodes) ||
        !is_launcher(supervisor->plan->launch_command[0]))
        return;
    FOR_EACH (job, supervisor->replay->mpi->jobs) {
        if (job_lost_process(*job))
            supervisor->failure_ms = clock_milliseconds();
    }
    if (supervisor->failure_ms)
        collect_litter_of_ranks(supervisor);
}

/* A daemon that merely links MPI does not keep the run open. */
static bool some_rank_is_at_work(const struct supervisor *supervisor)
{
    FOR_EACH (process, supervisor->replay->mpi->processes) {
        bool is_gone = (*process)->process->end.happened || (*process)->process->stop != STOP_NONE ||
                       process_is_cut_off((*process)->process);
        if (((*process)->init || (*process)->uses_sessions) && !is_gone &&
            !((*process)->is_finishing && (*process)->threads[0]->depth == 0))
            return true;
    }
    return false;
}

static bool launcher_outstays_its_job(const struct supervisor *supervisor, uint64_t now_ms)
{
    return supervisor->failure_ms && !some_rank_is_at_work(supervisor) &&
           now_ms - supervisor->failure_ms > FAILED_LAUNCHER_PATIENCE_MS;
}

static bool hang_ends_run(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    const struct job *hung = find_proven_hang(&supervisor->watch);
    if (!hung)
        hung = find_doomed_job(&supervisor->doom);
    if (!hung)
        return false;
    if (plan->request->holds_on_deadlock || is_launcher(plan->launch_command[0]))
        return true;
    bool is_all_far = fleet_stop_far_ranks(supervisor->fleet, hung);
    if (!suite_end_job(supervisor->suite, hung) && !is_all_far)
        return true;
    fleet_dismiss(supervisor->fleet);
    return false;
}

static void follow_slurm(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    if (!slurm_watch_follow(supervisor->slurm))
        return;
    fleet_look(supervisor->fleet, plan->request->stall_ms);
    take_own_code_stacks(&supervisor->watch);
    agent_store(supervisor->agent);
    provisional_report(plan->request, plan->folder, supervisor->replay, supervisor->sources);
}

/* Returns why the job must be ended, or STOP_NONE once it has ended by itself. */
static enum stop_reason watch_job(struct supervisor *supervisor)
{
    const struct job_processes *job = supervisor->plan->job;
    uint64_t timeout_ms = supervisor->plan->request->timeout_ms;
    for (;;) {
        wait_for_news(supervisor);
        if (supervisor->interruption)
            return STOP_SIGNAL;
        notice_command_end(supervisor);
        fleet_collect(supervisor->fleet);
        notice_lost_rank(supervisor);
        follow_slurm(supervisor);
        suite_follow(supervisor->suite);
        uint64_t now_ms = clock_milliseconds();
        if (job->has_ended && !some_rank_is_at_work(supervisor)) {
            read_signals(supervisor);
            return supervisor->interruption ? STOP_SIGNAL : STOP_NONE;
        }
        if (job->has_ended && WIFSIGNALED(job->wait_status) &&
            now_ms - supervisor->command_end_ms > ORPHAN_PATIENCE_MS) {
            supervisor->interruption = WTERMSIG(job->wait_status);
            return STOP_SIGNAL;
        }
        if (hang_ends_run(supervisor) || launcher_outstays_its_job(supervisor, now_ms))
            return STOP_HANG;
        if (timeout_ms && now_ms - supervisor->agent->start_ms >= timeout_ms)
            return STOP_TIMEOUT;
        show_stall_if_any(supervisor);
        archive_tend(supervisor->archive);
    }
}

static void close_record(struct supervisor *supervisor, enum stop_reason reason)
{
    uint64_t stop_ns = clock_nanoseconds();
    if (reason != STOP_NONE) {
        collect_litter_of_ranks(supervisor);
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

static void hold_job(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    tell_user("the job is held for a debugger; press Ctrl-C to end it");
    FOR_EACH (process, supervisor->replay->mpi->processes) {
        const struct process *held = (*process)->process;
        const char *host = supervisor->fleet->nodes ? held->node->host : NULL;
        if (!held->end.happened)
            tell_user("rank %d is process %d%s%s", (*process)->rank, held->pid, host ? " on " : "",
                      host ? host : "");
    }
    uint64_t deadline_ms =
        plan->request->timeout_ms ? supervisor->agent->start_ms + plan->request->timeout_ms : UINT64_MAX;
    while (!supervisor->interruption && job_reap(plan->job) && clock_milliseconds() < deadline_ms) {
        poll(&(struct pollfd){supervisor->signals, POLLIN, 0}, 1, DRAIN_EVERY_MS);
        read_signals(supervisor);
    }
}

/* The command has had Slurm's SIGTERM too, and may be saving its work. */
static void let_slurm_end_job(struct supervisor *supervisor)
{
    struct job_processes *job = supervisor->plan->job;
    while (supervisor->interruption == SIGTERM && job_reap(job) && !job->has_ended) {
        poll(&(struct pollfd){supervisor->signals, POLLIN, 0}, 1, -1);
        supervisor->interruption = 0;
        read_signals(supervisor);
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

static int conclude(struct supervisor *supervisor, enum stop_reason reason)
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
    fleet_destroy(supervisor->fleet);
    if (!has_evidence)
        run_folder_discard(plan->folder);
    int status = verdict_exit_status(diagnosis, &run->stop, plan->job->wait_status);
    diagnosis_destroy(diagnosis);
    return has_evidence || reason == STOP_SIGNAL ? status : EXIT_PARLENS_FAILED;
}

int supervise(const struct supervision *plan)
{
    struct error err;
    struct event_writer *writer = event_writer_create(plan->folder->events_path, &err);
    struct fleet *fleet =
        writer ? fleet_create(plan->request, plan->launch_command, plan->folder->path, &err) : NULL;
    int status = EXIT_PARLENS_FAILED;
    if (fleet)
        status = job_start(plan->job, plan->launch_command, plan->rings->path, &plan->original_mask, &err);
    if (status != 0) {
        tell_user("%s", err.text);
        fleet_destroy(fleet);
        event_writer_destroy(writer);
        run_folder_discard(plan->folder);
        return status;
    }
    agent_allow_many_descriptors();

    struct supervisor supervisor = {
        .plan = plan, .fleet = fleet, .replay = replay_create(), .sources = source_map_create()};
    supervisor.journal = journal_create(writer, (struct journal_listener){replay_live, supervisor.replay});
    supervisor.archive = archive_create(
        supervisor.journal, supervisor.replay, plan->folder->events_path,
        (struct archive_limits){plan->request->max_size, plan->request->is_thorough, USUAL_GRACE_MS});
    supervisor.agent = agent_create(plan->rings, supervisor.journal);
    fleet_take_command(fleet, supervisor.agent, supervisor.replay);
    supervisor.watch =
        (struct hang_watch){.fleet = fleet, .replay = supervisor.replay, .stall_ms = plan->request->stall_ms};
    supervisor.suite = suite_create(supervisor.agent, supervisor.replay, plan->job->command);
    supervisor.doom =
        (struct doom_watch){.fleet = fleet, .replay = supervisor.replay, .archive = supervisor.archive};
    supervisor.slurm = slurm_watch_create(supervisor.agent, supervisor.replay->run, plan->folder);
    supervisor.signals = signalfd(-1, &plan->watched_signals, SFD_NONBLOCK | SFD_CLOEXEC);

    enum stop_reason reason = watch_job(&supervisor);
    close_record(&supervisor, reason);
    suite_destroy(supervisor.suite);
    status = conclude(&supervisor, reason);

    close(supervisor.signals);
    slurm_watch_destroy(supervisor.slurm);
    agent_destroy(supervisor.agent);
    archive_destroy(supervisor.archive);
    journal_destroy(supervisor.journal);
    source_map_destroy(supervisor.sources);
    replay_destroy(supervisor.replay);
    return status;
}

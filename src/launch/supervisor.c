#include "launch/supervisor.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "analysis/diagnose.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/descriptors.h"
#include "base/exit_status.h"
#include "launch/conclusion.h"
#include "launch/launcher.h"
#include "launch/slurm/provisional_report.h"
#include "model/mpi/waits.h"
#include "model/ranks.h"

enum {
    /* Each stall that is shown makes the next wait longer, so a job with long serial phases is not nagged. */
    STALL_BACKOFF = 4,
    /* Ranks notice within this time that their launcher was killed, or else never. */
    ORPHAN_PATIENCE_MS = 500,
    /* Launchers take up to 2 s to end a job that has lost a rank. */
    FAILED_LAUNCHER_PATIENCE_MS = 6000,
};

static void replay_live(void *replay, struct cursor batch)
{
    replay_batch(replay, batch);
}

static void wait_for_news(struct supervisor *supervisor)
{
    int *descriptors = NULL;
    arrput(descriptors, supervisor->signals);
    arrput(descriptors, supervisor->agent->death_watch);
    steering_list_descriptors(&supervisor->steering, &descriptors);
    await_descriptors(descriptors, DRAIN_EVERY_MS);
    arrfree(descriptors);
    supervisor_read_signals(supervisor);
}

static void show_stall_if_any(struct supervisor *supervisor)
{
    if (supervisor->kept_hung || !steering_has_rested(&supervisor->steering, supervisor->watch.stall_ms) ||
        !stall_is_suspected(&supervisor->watch))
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
        supervisor->agent->reaped_command = job->command;
        supervisor->agent->command_status = job->wait_status;
        fleet_expect_end(supervisor->fleet);
        journal_note(supervisor->journal, NOTE_COMMAND_END,
                     VALUES(clock_nanoseconds(), (uint64_t)job->wait_status), NULL);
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
    FOR_EACH (rank, supervisor->replay->tasks->ranks) {
        if (task_rank_is_lost(*rank))
            supervisor->failure_ms = clock_milliseconds();
    }
    if (supervisor->failure_ms)
        supervisor_collect_litter(supervisor);
}

/* A daemon that merely links MPI does not keep the run open. */
static bool some_rank_is_at_work(const struct supervisor *supervisor)
{
    FOR_EACH (process, supervisor->replay->run->processes) {
        if (process_is_at_work(*process))
            return true;
    }
    return false;
}

static bool launcher_outstays_its_job(const struct supervisor *supervisor, uint64_t now_ms)
{
    return supervisor->failure_ms && !some_rank_is_at_work(supervisor) &&
           now_ms - supervisor->failure_ms > FAILED_LAUNCHER_PATIENCE_MS;
}

/* A vector of the processes of a job that can never finish, or NULL. */
static const struct process **find_hung_job(struct supervisor *supervisor)
{
    const struct job *hung = find_proven_hang(&supervisor->watch);
    if (!hung)
        hung = find_doomed_job(&supervisor->doom);
    if (!hung)
        return find_stuck_task_job(&supervisor->tasks);
    const struct process **processes = NULL;
    for (int rank = 0; rank < hung->size; rank++) {
        if (hung->processes[rank])
            arrput(processes, hung->processes[rank]->process);
    }
    return processes;
}

/* Returns false if only the end of the whole command would do that. */
static bool end_job_alone(struct supervisor *supervisor, const struct process *const *ranks)
{
    const struct supervision *plan = supervisor->plan;
    if (plan->request->holds_on_deadlock || is_launcher(plan->launch_command[0]))
        return false;
    bool is_all_far = fleet_stop_far_ranks(supervisor->fleet, ranks);
    if (!suite_end_job(supervisor->suite, ranks) && !is_all_far)
        return false;
    fleet_dismiss(supervisor->fleet);
    return true;
}

/* A proof holds until one of the ranks ends. */
static const struct process **take_kept_hung_job(struct supervisor *supervisor)
{
    const struct process **hung = supervisor->kept_hung;
    supervisor->kept_hung = NULL;
    bool has_changed = false;
    FOR_EACH (process, hung)
        has_changed |= (*process)->end.happened && (*process)->end.time > supervisor->hung_ns;
    if (has_changed)
        arrfree(hung);
    return hung;
}

static bool hang_ends_run(struct supervisor *supervisor)
{
    const struct process **hung = take_kept_hung_job(supervisor);
    if (!hung && steering_has_rested(&supervisor->steering, STILL_AFTER_MS)) {
        hung = find_hung_job(supervisor);
        supervisor->hung_ns = clock_nanoseconds();
    }
    if (hung && steering_keeps_hung_job(&supervisor->steering)) {
        supervisor->kept_hung = hung;
        return false;
    }
    bool ends_run = hung && !end_job_alone(supervisor, hung);
    arrfree(hung);
    return ends_run;
}

static void follow_slurm(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    if (!slurm_watch_follow(supervisor->slurm))
        return;
    if (steering_is_active(&supervisor->steering) && !supervisor->kept_hung) {
        agent_void_looks(supervisor->agent, plan->request->stall_ms);
    } else {
        fleet_look(supervisor->fleet, plan->request->stall_ms);
        take_own_code_stacks(&supervisor->watch);
    }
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
        if (!steering_serve(&supervisor->steering)) {
            supervisor->interruption = SIGINT;
            return STOP_SIGNAL;
        }
        uint64_t now_ms = clock_milliseconds();
        if (job->has_ended && !some_rank_is_at_work(supervisor)) {
            supervisor_read_signals(supervisor);
            return supervisor->interruption ? STOP_SIGNAL : STOP_NONE;
        }
        if (job->has_ended && WIFSIGNALED(job->wait_status) &&
            now_ms - supervisor->command_end_ms > ORPHAN_PATIENCE_MS) {
            supervisor->interruption = WTERMSIG(job->wait_status);
            return STOP_SIGNAL;
        }
        if (hang_ends_run(supervisor) || launcher_outstays_its_job(supervisor, now_ms))
            return STOP_HANG;
        if (timeout_ms &&
            now_ms - supervisor->agent->start_ms >= timeout_ms + supervisor->steering.steered_ms)
            return STOP_TIMEOUT;
        show_stall_if_any(supervisor);
        archive_tend(supervisor->archive);
    }
}

static enum task_parting parting_of(const struct supervision *plan)
{
    if (plan->request->holds_on_deadlock)
        return RANKS_HOLD;
    return is_launcher(plan->launch_command[0]) ? RANKS_LINGER : RANKS_EXIT;
}

static bool tend_for_companion(void *context)
{
    struct supervisor *supervisor = context;
    const struct job_processes *job = supervisor->plan->job;
    if (supervisor->record_is_closed)
        return supervisor->holds_hung_job;
    supervisor_read_signals(supervisor);
    if (job->command) {
        notice_command_end(supervisor);
        fleet_collect(supervisor->fleet);
    }
    return !supervisor->interruption && (!job->has_ended || some_rank_is_at_work(supervisor));
}

static struct diagnosis *judge_for_companion(void *context)
{
    struct supervisor *supervisor = context;
    if (!supervisor->record_is_closed)
        fleet_look(supervisor->fleet, supervisor->plan->request->stall_ms);
    return diagnose_with_history(supervisor->replay, NULL, supervisor->sources, supervisor->plan->folder);
}

/* All that a companion may use before the job has started. */
static void prepare_supervisor(struct supervisor *supervisor, struct event_writer *writer)
{
    const struct supervision *plan = supervisor->plan;
    struct fleet *fleet = supervisor->fleet;
    struct replay *replay = supervisor->replay = replay_create();
    supervisor->sources = source_map_create();
    supervisor->journal = journal_create(writer, (struct journal_listener){replay_live, replay});
    supervisor->archive = archive_create(
        supervisor->journal, replay, plan->folder->events_path,
        (struct archive_limits){plan->request->max_size, plan->request->is_thorough, USUAL_GRACE_MS});
    supervisor->agent = agent_create(plan->rings, supervisor->journal);
    fleet_take_command(fleet, supervisor->agent, replay);
    supervisor->watch =
        (struct hang_watch){.fleet = fleet, .replay = replay, .stall_ms = plan->request->stall_ms};
    supervisor->doom = (struct doom_watch){.fleet = fleet, .replay = replay, .archive = supervisor->archive};
    supervisor->tasks = (struct task_watch){.replay = replay, .parting = parting_of(plan)};
    supervisor->signals = signalfd(-1, &plan->watched_signals, SFD_NONBLOCK | SFD_CLOEXEC);
    supervisor->steering.facilities = (struct root_facilities){.folder = plan->folder,
                                                               .fleet = fleet,
                                                               .journal = supervisor->journal,
                                                               .sources = supervisor->sources,
                                                               .policy = &plan->request->policy,
                                                               .tend = tend_for_companion,
                                                               .judge = judge_for_companion,
                                                               .supervisor = supervisor};
}

static void free_supervisor(struct supervisor *supervisor)
{
    close(supervisor->signals);
    arrfree(supervisor->kept_hung);
    agent_destroy(supervisor->agent);
    archive_destroy(supervisor->archive);
    journal_destroy(supervisor->journal);
    source_map_destroy(supervisor->sources);
    replay_destroy(supervisor->replay);
}

/* Returns 0, or the exit status that says why it could not. */
static int start_job(struct supervisor *supervisor, struct error *err)
{
    const struct supervision *plan = supervisor->plan;
    if (steering_begin(&supervisor->steering, plan->request->companion, err) < 0)
        return EXIT_PARLENS_FAILED;
    /* The companion may have waited for a client. */
    supervisor->agent->start_ms = clock_milliseconds();
    return job_start(plan->job, plan->launch_command, plan->rings->path, &plan->original_mask, err);
}

static int see_job_through(struct supervisor *supervisor)
{
    const struct supervision *plan = supervisor->plan;
    agent_allow_many_descriptors();
    supervisor->suite = suite_create(supervisor->agent, supervisor->replay, plan->job->command);
    supervisor->slurm = slurm_watch_create(supervisor->agent, supervisor->replay->run, plan->folder);
    enum stop_reason reason = watch_job(supervisor);
    close_record(supervisor, reason);
    suite_destroy(supervisor->suite);
    int status = conclude(supervisor, reason);
    slurm_watch_destroy(supervisor->slurm);
    return status;
}

int supervise(const struct supervision *plan)
{
    task_parting_announce(parting_of(plan));
    struct error err;
    struct event_writer *writer = event_writer_create(plan->folder->events_path, &err);
    struct supervisor supervisor = {.plan = plan};
    if (writer)
        supervisor.fleet = fleet_create(plan->request, plan->launch_command, plan->folder->path, &err);
    if (!supervisor.fleet) {
        tell_user("%s", err.text);
        event_writer_destroy(writer);
        run_folder_discard(plan->folder);
        return EXIT_PARLENS_FAILED;
    }
    prepare_supervisor(&supervisor, writer);
    int status = start_job(&supervisor, &err);
    if (status == 0) {
        status = see_job_through(&supervisor);
    } else {
        tell_user("%s", err.text);
        supervisor.record_is_closed = true;
        status = steering_end(&supervisor.steering, NULL, status);
        fleet_destroy(supervisor.fleet);
        run_folder_discard(plan->folder);
    }
    free_supervisor(&supervisor);
    return status;
}

#include "launch/suite.h"

#include <sys/wait.h>
#include <unistd.h>

#include "analysis/correctness/first_ending.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "launch/dismissal.h"

enum {
    ADVANCE_EVERY_MS = 5
};

struct launched {
    const struct process *process;
    pid_t branch;      /* the launcher's child that it descends from, or is */
    bool was_orphaned; /* that child has outlived the launcher, or was not collected by it */
};

/* A launcher and its ranks, or a process that has no launcher. */
struct launch {
    struct identified_process launcher;
    struct launched *ranks; /* a vector */
    bool has_far_ranks;
};

struct suite {
    struct agent *agent;
    const struct replay *replay;
    pid_t command;
    size_t processes_seen; /* of MPI's */
    size_t task_ranks_seen;
    struct launch *launches; /* vectors, of those that are not over */
    struct dismissal *dismissals;
};

struct suite *suite_create(struct agent *agent, const struct replay *replay, pid_t command)
{
    struct suite *suite = NEW(struct suite);
    *suite = (struct suite){.agent = agent, .replay = replay, .command = command};
    return suite;
}

void suite_destroy(struct suite *suite)
{
    while (arrlen(suite->dismissals) > 0) {
        sleep_milliseconds(ADVANCE_EVERY_MS);
        dismissals_advance(&suite->dismissals);
    }
    FOR_EACH (launch, suite->launches)
        arrfree(launch->ranks);
    arrfree(suite->launches);
    arrfree(suite->dismissals);
    free(suite);
}

static void notice_orphan(struct suite *suite, pid_t orphan)
{
    FOR_EACH (launch, suite->launches) {
        FOR_EACH (rank, launch->ranks)
            rank->was_orphaned |= rank->branch == orphan;
    }
}

void suite_reap(struct suite *suite, struct job_processes *job)
{
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (child == job->command) {
            job->wait_status = status;
            job->has_ended = true;
        }
        notice_orphan(suite, child);
    }
}

/* 0 if it has ended, or if its id means nothing here. */
static pid_t pid_of(const struct suite *suite, const struct process *process)
{
    const struct watched_process *watched = agent_find_process(suite->agent, process->number);
    return watched && !watched->death_order ? watched->life.pid : 0;
}

static bool is_same_process(struct identified_process first, struct identified_process second)
{
    return first.pid && first.pid == second.pid && first.start_time == second.start_time;
}

static struct launch *launch_by(const struct suite *suite, struct identified_process launcher)
{
    FOR_EACH (launch, suite->launches) {
        if (is_same_process(launch->launcher, launcher))
            return launch;
    }
    return NULL;
}

/* A launch that spans nodes is known by its key. */
static struct launch *launch_of_fellows(const struct suite *suite, const struct process *process)
{
    FOR_EACH (launch, suite->launches) {
        bool spans_nodes = launch->has_far_ranks || process->node->number != ROOT_NODE;
        if (spans_nodes && same_launch(launch->ranks[0].process, process))
            return launch;
    }
    return NULL;
}

/* A far rank's launcher is known only if no other is without ranks. */
static struct launcher_process sole_unclaimed_launcher(const struct suite *suite)
{
    struct launcher_process found = {0};
    int count = 0;
    struct launcher_process *launchers = launchers_below();
    FOR_EACH (launcher, launchers) {
        if (!launch_by(suite, launcher->process) && ++count == 1)
            found = *launcher;
    }
    arrfree(launchers);
    return count == 1 ? found : (struct launcher_process){0};
}

static struct launch *new_launch(struct suite *suite, struct identified_process launcher)
{
    arrput(suite->launches, (struct launch){.launcher = launcher});
    return &arrlast(suite->launches);
}

static void add_far_rank(struct suite *suite, const struct process *process)
{
    struct launched rank = {.process = process};
    struct launch *launch = launch_of_fellows(suite, process);
    if (!launch) {
        struct launcher_process launcher = sole_unclaimed_launcher(suite);
        launch = new_launch(suite, launcher.process);
        /* Open MPI leaves orphans whenever it aborts, but it also warns its ranks when it is told to end. */
        rank.branch = text_starts_with(process->launch_key, "hydra ") ? launcher.child : 0;
    }
    launch->has_far_ranks = true;
    arrput(launch->ranks, rank);
}

static void add_near_rank(struct suite *suite, const struct process *process)
{
    pid_t pid = pid_of(suite, process);
    struct launched rank = {.process = process};
    struct identified_process launcher = process_identify(pid ? process_launcher(pid, &rank.branch) : 0);
    if (!pid || pid == suite->command || launcher.pid == suite->command)
        return;
    struct launch *launch = launch_of_fellows(suite, process);
    launch = launch ? launch : launch_by(suite, launcher);
    launch = launch ? launch : new_launch(suite, launcher);
    if (launcher.pid)
        launch->launcher = launcher;
    arrput(launch->ranks, rank);
}

static bool launch_is_over(const struct launch *launch)
{
    FOR_EACH (rank, launch->ranks) {
        const struct process *process = rank->process;
        if (!process->end.happened && process->stop == STOP_NONE && !process_is_cut_off(process))
            return false;
    }
    return !process_is_alive(launch->launcher);
}

static bool ended_well(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    bool has_finished = mpi ? mpi->finalize || !mpi->init : process->task_rank->has_ended;
    return has_finished && process->exit.stack && process->exit.status == 0;
}

static bool is_partly_seen(const struct launch *launch, const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    if (!mpi)
        return process->task_rank->ranks > arrlen(launch->ranks);
    return mpi->job && mpi->job->size > arrlen(launch->ranks);
}

/* A rank that went unseen, or that failed by itself, may be why the launcher ended the others. */
static bool may_have_failed(const struct launch *launch, const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    bool gave_up = mpi ? mpi->abort.site || mpi->untimely.site : process->exit.stack && !ended_well(process);
    return is_partly_seen(launch, process) || process->stop != STOP_NONE || process->fault.number || gave_up;
}

/* A dead launcher keeps its children until the last of its threads is gone. */
static bool is_orphan(const struct launch *launch, const struct launched *rank)
{
    pid_t parent = rank->branch ? proc_parent(rank->branch) : 0;
    return rank->was_orphaned || (parent && (parent == getpid() || parent == launch->launcher.pid));
}

/* A launcher collects the rank whose death makes it end the job. If it did not, it was killed itself; and if
 * it signalled the first rank to die, it was told to. */
static bool was_killed_from_outside(const struct launch *launch)
{
    const struct launched *first = NULL;
    FOR_EACH (rank, launch->ranks) {
        if (may_have_failed(launch, rank->process))
            return false;
        if (!ended_well(rank->process) && (!first || rank->process->end.order < first->process->end.order))
            first = rank;
    }
    if (!first)
        return false;
    const struct process *process = first->process;
    if (process->termination.number && process->termination.sender == SENDER_LAUNCHER)
        return true;
    return is_orphan(launch, first) && !process->exit.stack;
}

/* Across nodes, the first deaths break the others' links, so those may fail inside MPI. */
static bool was_killed_across_nodes(const struct run *run, const struct launch *launch)
{
    struct ending *endings = NULL;
    bool has_orphan = false;
    bool may_be_own_doing = false;
    FOR_EACH (rank, launch->ranks) {
        const struct process *process = rank->process;
        struct ending ending = ending_of(run, process);
        has_orphan |= is_orphan(launch, rank);
        may_be_own_doing |=
            is_partly_seen(launch, process) || process->stop != STOP_NONE || process_is_cut_off(process);
        if (ending.kind != ENDING_NONE) {
            may_be_own_doing |= !may_follow_from_network(&ending);
            arrput(endings, ending);
        }
    }
    bool was_killed =
        endings && !may_be_own_doing && (has_orphan || first_ending(endings).kind == ENDING_DISMISSED);
    arrfree(endings);
    return was_killed;
}

static void close_launch(struct suite *suite, struct launch *launch)
{
    bool was_killed = launch->launcher.pid != suite->command &&
                      (launch->has_far_ranks ? was_killed_across_nodes(suite->replay->run, launch)
                                             : was_killed_from_outside(launch));
    FOR_EACH (rank, was_killed ? launch->ranks : NULL) {
        if (!ended_well(rank->process))
            agent_stop_process(suite->agent, rank->process->number, STOP_OUTSIDE);
    }
    arrfree(launch->ranks);
}

static void add_rank(struct suite *suite, const struct process *process)
{
    if (process->node->number == ROOT_NODE)
        add_near_rank(suite, process);
    else
        add_far_rank(suite, process);
}

void suite_follow(struct suite *suite)
{
    struct mpi_process *const *processes = suite->replay->mpi->processes;
    for (; suite->processes_seen < arrlenu(processes); suite->processes_seen++)
        add_rank(suite, processes[suite->processes_seen]->process);
    struct task_rank *const *task_ranks = suite->replay->tasks->ranks;
    for (; suite->task_ranks_seen < arrlenu(task_ranks); suite->task_ranks_seen++)
        add_rank(suite, task_ranks[suite->task_ranks_seen]->process);
    for (ptrdiff_t i = arrlen(suite->launches) - 1; i >= 0; i--) {
        if (launch_is_over(&suite->launches[i])) {
            close_launch(suite, &suite->launches[i]);
            arrdel(suite->launches, i);
        }
    }
    dismissals_advance(&suite->dismissals);
}

static bool lists(const pid_t *pids, pid_t wanted)
{
    FOR_EACH (pid, pids) {
        if (*pid == wanted)
            return true;
    }
    return false;
}

/* A vector: the job's launcher, or else its ranks, with all that they have started. */
static pid_t *family_of(const struct suite *suite, const struct process *const *ranks)
{
    pid_t *family = NULL;
    FOR_EACH (rank, ranks) {
        pid_t pid = pid_of(suite, *rank);
        pid_t branch = 0;
        pid_t launcher = pid ? process_launcher(pid, &branch) : 0;
        pid_t top = launcher ? launcher : pid;
        if (top && !lists(family, top))
            arrput(family, top);
    }
    process_tree_expand(&family);
    return family;
}

static void announce_end(const struct process *const *ranks)
{
    const char *command_line = NULL;
    FOR_EACH (rank, ranks)
        command_line = command_line ? command_line : (*rank)->command_line;
    tell_user("ending %s, which can never finish; the command goes on, and the report follows it",
              command_line ? command_line : "a job");
}

static bool runs_only_on_far_nodes(const struct process *const *ranks)
{
    FOR_EACH (rank, ranks) {
        if ((*rank)->node->number == ROOT_NODE)
            return false;
    }
    return true;
}

bool suite_end_job(struct suite *suite, const struct process *const *ranks)
{
    pid_t *family = family_of(suite, ranks);
    bool can_end = family && !lists(family, suite->command);
    if (can_end || runs_only_on_far_nodes(ranks))
        announce_end(ranks);
    if (can_end) {
        FOR_EACH (process, suite->agent->processes) {
            if (!(*process)->has_ended && lists(family, (*process)->life.pid))
                agent_stop_process(suite->agent, (*process)->number, STOP_HANG);
        }
        arrput(suite->dismissals, dismissal_begin(family));
    }
    arrfree(family);
    return can_end;
}

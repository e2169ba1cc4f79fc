#include "launch/suite.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "launch/dismissal.h"

enum {
    ADVANCE_EVERY_MS = 5
};

struct launched {
    const struct mpi_process *mpi;
    pid_t branch;      /* the launcher's child that it descends from, or is */
    bool was_orphaned; /* that child has outlived the launcher, or was not collected by it */
};

/* A launcher and its ranks, or a process that has no launcher. */
struct launch {
    struct identified_process launcher;
    struct launched *ranks; /* a vector */
};

struct suite {
    struct agent *agent;
    const struct replay *replay;
    pid_t command;
    size_t processes_seen;
    struct launch *launches; /* vectors, of those that are not over */
    struct dismissal *dismissals;
};

struct suite *suite_create(struct agent *agent, const struct replay *replay, pid_t command)
{
    struct suite *suite = NEW(struct suite);
    *suite = (struct suite){.agent = agent, .replay = replay, .command = command};
    return suite;
}

static void advance_dismissals(struct suite *suite)
{
    for (ptrdiff_t i = arrlen(suite->dismissals) - 1; i >= 0; i--) {
        if (dismissal_advance(&suite->dismissals[i]))
            arrdel(suite->dismissals, i);
    }
}

void suite_destroy(struct suite *suite)
{
    while (arrlen(suite->dismissals) > 0) {
        sleep_milliseconds(ADVANCE_EVERY_MS);
        advance_dismissals(suite);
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
static pid_t pid_of(const struct suite *suite, const struct mpi_process *mpi)
{
    const struct watched_process *watched =
        mpi ? agent_find_process(suite->agent, mpi->process->number) : NULL;
    return watched && !watched->death_order ? watched->life.pid : 0;
}

static void add_to_launch(struct suite *suite, const struct mpi_process *mpi)
{
    pid_t pid = pid_of(suite, mpi);
    struct launched rank = {.mpi = mpi};
    struct identified_process launcher = process_identify(pid ? process_launcher(pid, &rank.branch) : 0);
    if (!pid || pid == suite->command || launcher.pid == suite->command)
        return;
    FOR_EACH (launch, launcher.pid ? suite->launches : NULL) {
        if (launch->launcher.pid == launcher.pid && launch->launcher.start_time == launcher.start_time) {
            arrput(launch->ranks, rank);
            return;
        }
    }
    struct launch launch = {.launcher = launcher};
    arrput(launch.ranks, rank);
    arrput(suite->launches, launch);
}

static bool launch_is_over(const struct launch *launch)
{
    FOR_EACH (rank, launch->ranks) {
        if (!rank->mpi->process->end.happened && rank->mpi->process->stop == STOP_NONE)
            return false;
    }
    return !process_is_alive(launch->launcher);
}

static bool ended_well(const struct mpi_process *mpi)
{
    return (mpi->finalize || !mpi->init) && mpi->process->exit.stack && mpi->process->exit.status == 0;
}

/* A rank that went unseen, or that failed by itself, may be why the launcher ended the others. */
static bool may_have_failed(const struct launch *launch, const struct mpi_process *mpi)
{
    bool is_partly_seen = mpi->job && mpi->job->size > arrlen(launch->ranks);
    return is_partly_seen || mpi->process->stop != STOP_NONE || mpi->process->fault.number ||
           mpi->abort.site || mpi->untimely.site;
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
        if (may_have_failed(launch, rank->mpi))
            return false;
        if (!ended_well(rank->mpi) &&
            (!first || rank->mpi->process->end.order < first->mpi->process->end.order))
            first = rank;
    }
    if (!first)
        return false;
    const struct process *process = first->mpi->process;
    if (process->termination.number && process->termination.sender == SENDER_LAUNCHER)
        return true;
    return is_orphan(launch, first) && !process->exit.stack;
}

static void close_launch(struct suite *suite, struct launch *launch)
{
    FOR_EACH (rank, was_killed_from_outside(launch) ? launch->ranks : NULL) {
        if (!ended_well(rank->mpi))
            agent_stop_process(suite->agent, rank->mpi->process->number, STOP_OUTSIDE);
    }
    arrfree(launch->ranks);
}

void suite_follow(struct suite *suite)
{
    struct mpi_process *const *processes = suite->replay->mpi->processes;
    while (suite->processes_seen < arrlenu(processes))
        add_to_launch(suite, processes[suite->processes_seen++]);
    for (ptrdiff_t i = arrlen(suite->launches) - 1; i >= 0; i--) {
        if (launch_is_over(&suite->launches[i])) {
            close_launch(suite, &suite->launches[i]);
            arrdel(suite->launches, i);
        }
    }
    advance_dismissals(suite);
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
static pid_t *family_of(const struct suite *suite, const struct job *job)
{
    pid_t *family = NULL;
    for (int rank = 0; rank < job->size; rank++) {
        pid_t pid = pid_of(suite, job->processes[rank]);
        pid_t branch = 0;
        pid_t launcher = pid ? process_launcher(pid, &branch) : 0;
        pid_t top = launcher ? launcher : pid;
        if (top && !lists(family, top))
            arrput(family, top);
    }
    process_tree_expand(&family);
    return family;
}

static void announce_end(const struct job *job)
{
    const char *command_line = NULL;
    for (int rank = 0; rank < job->size && !command_line; rank++)
        command_line = job->processes[rank] ? job->processes[rank]->process->command_line : NULL;
    tell_user("ending %s, which can never finish; the command goes on, and the report follows it",
              command_line ? command_line : "a job");
}

static bool runs_only_on_far_nodes(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank] && job->processes[rank]->process->node->number == ROOT_NODE)
            return false;
    }
    return true;
}

bool suite_end_job(struct suite *suite, const struct job *job)
{
    pid_t *family = family_of(suite, job);
    bool can_end = family && !lists(family, suite->command);
    if (can_end || runs_only_on_far_nodes(job))
        announce_end(job);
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

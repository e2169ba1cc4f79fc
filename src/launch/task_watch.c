#include "launch/task_watch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/flow_settings.h"
#include "launch/hang_watch.h"
#include "model/ranks.h"
#include "model/tasks/jobs.h"

enum {
    CHECK_EVERY_MS = 50,
    /* For the notes of ranks that are not recorded, and so never come. */
    NOTES_PATIENCE_MS = 3000
};

void task_parting_announce(enum task_parting parting)
{
    unsetenv(FLOW_HOLD_VARIABLE);
    unsetenv(FLOW_LINGER_VARIABLE);
    if (parting != RANKS_EXIT)
        setenv(parting == RANKS_HOLD ? FLOW_HOLD_VARIABLE : FLOW_LINGER_VARIABLE, "1", true);
}

static bool has_rank_at_work(const struct task_job *job)
{
    FOR_EACH (rank, job->ranks) {
        if (process_is_at_work((*rank)->process) && !(*rank)->process->is_unrecorded)
            return true;
    }
    return false;
}

static bool waits_to_be_ended(struct task_watch *watch, const struct task_job *job)
{
    enum task_ending ending = ENDING_FINISHED;
    task_job_ending(job, &ending);
    bool waits = ending == ENDING_HANG ? watch->parting != RANKS_EXIT
                                       : ending == ENDING_ERROR && watch->parting == RANKS_LINGER;
    if (!waits || has_rank_at_work(job))
        return false;
    uint64_t now_ms = clock_milliseconds();
    watch->first_wait_ms = watch->first_wait_ms ? watch->first_wait_ms : now_ms;
    return task_job_has_told_all(job) || now_ms - watch->first_wait_ms > NOTES_PATIENCE_MS;
}

/* A run ends only when all of its ranks agree that it has. */
static bool outlives_lost_rank(const struct task_job *job)
{
    const struct task_rank *lost = task_job_lost_rank(job);
    return lost && has_rank_at_work(job) && !launcher_may_act_on(lost->process);
}

const struct process **find_stuck_task_job(struct task_watch *watch)
{
    if (!watch->replay->tasks->ranks || clock_milliseconds() < watch->next_check_ms)
        return NULL;
    watch->next_check_ms = clock_milliseconds() + CHECK_EVERY_MS;
    const struct process **processes = NULL;
    struct task_job *jobs = task_jobs_of(watch->replay->tasks);
    FOR_EACH (job, jobs) {
        bool is_stuck = !processes && (waits_to_be_ended(watch, job) || outlives_lost_rank(job));
        FOR_EACH (rank, is_stuck ? job->ranks : NULL)
            arrput(processes, (*rank)->process);
    }
    task_jobs_free(jobs);
    return processes;
}

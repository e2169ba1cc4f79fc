#include "launch/doom_watch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "model/history_replay.h"
#include "model/mpi/history/history.h"
#include "model/mpi/polling.h"
#include "model/mpi/waits.h"

enum {
    /* Longer than the agent takes to store an event. */
    STILL_MS = 1500,
    CHECK_EVERY_MS = 250,
    /* Replays take at most this part of the agent's time. */
    REPLAY_TIME_DIVISOR = 20
};

static bool is_inside_mpi(const struct mpi_process *process)
{
    FOR_EACH (thread, process->threads) {
        if ((*thread)->depth > 0 || thread_is_polling(*thread))
            return true;
    }
    return process->is_finishing;
}

static bool stands_in_mpi(const struct doom_watch *watch, const struct job *job)
{
    if (job_is_over(job) || job_lost_process(job) || job_stop_reason(watch->replay->run, job) != STOP_NONE)
        return false;
    for (int rank = 0; rank < job->size; rank++) {
        const struct mpi_process *process = job->processes[rank];
        if (!mpi_process_is_known(process) || !is_inside_mpi(process) ||
            fleet_quiet_ms(watch->fleet, process->process) < STILL_MS)
            return false;
    }
    return true;
}

static bool has_blocked_collective(const struct mpi_model *past, ptrdiff_t job_index)
{
    const struct history_results *results =
        job_index < arrlen(past->jobs) ? history_results_of(past->history, past->jobs[job_index]) : NULL;
    FOR_EACH (conflict, results ? results->conflicts : NULL) {
        if (conflict->is_unfinished && conflict_derails_collective(conflict))
            return true;
    }
    return false;
}

static uint64_t entries_of(const struct job *job)
{
    uint64_t entries = 0;
    for (int rank = 0; rank < job->size; rank++) {
        FOR_EACH (thread, job->processes[rank]->threads)
            entries += (*thread)->stream->entries;
    }
    return entries;
}

const struct job *find_doomed_job(struct doom_watch *watch)
{
    uint64_t now_ms = clock_milliseconds();
    if (now_ms < watch->next_look_ms)
        return NULL;
    watch->next_look_ms = now_ms + CHECK_EVERY_MS;
    struct job *const *jobs = watch->replay->mpi->jobs;
    uint64_t calls = 0;
    FOR_EACH (job, jobs)
        calls += stands_in_mpi(watch, *job) ? entries_of(*job) : 0;
    if (calls == 0 || calls == watch->calls_at_last_look)
        return NULL;
    watch->calls_at_last_look = calls;

    bool is_cut_short = false;
    struct replay *past =
        replay_history_of_file(watch->replay, watch->events_path, watch->history_bytes, &is_cut_short);
    const struct job *doomed = NULL;
    for (ptrdiff_t i = 0; past && !is_cut_short && i < arrlen(jobs); i++) {
        if (stands_in_mpi(watch, jobs[i]) && has_blocked_collective(past->mpi, i))
            doomed = jobs[i];
    }
    replay_destroy(past);
    watch->next_look_ms =
        is_cut_short ? UINT64_MAX : now_ms + (clock_milliseconds() - now_ms) * REPLAY_TIME_DIVISOR;
    return doomed;
}

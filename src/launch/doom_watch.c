#include "launch/doom_watch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "model/mpi/polling.h"
#include "model/mpi/waits.h"

enum {
    STILL_MS = 1500,
    CHECK_EVERY_MS = 250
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
    if (calls == 0 || calls == watch->calls_at_last_look || !archive_catch_up(watch->archive))
        return NULL;
    watch->calls_at_last_look = calls;
    for (ptrdiff_t i = 0; i < arrlen(jobs); i++) {
        if (stands_in_mpi(watch, jobs[i]) && history_replay_shows_doom(archive_history(watch->archive), i))
            return jobs[i];
    }
    return NULL;
}

#include "model/mpi/history/history.h"

#include "model/mpi/history/acts.h"
#include "model/mpi/history/conflicts.h"
#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/prefetch.h"
#include "model/mpi/history/races.h"
#include "model/mpi/history/rules.h"
#include "model/mpi/history/schedule.h"
#include "model/mpi/windows/step.h"
#include "model/mpi/windows/windows.h"

struct history {
    struct mpi_model *model;
    const struct mpi_model *live;
    history_feeder *feed;
    void *context;
    struct job_history **jobs; /* a vector beside the model's; NULL for one that is left out */
    uint64_t **sorted_lists;   /* a vector */
    bool has_whole_log;
};

struct history *history_create(struct mpi_model *model, const struct mpi_model *live, history_feeder *feed,
                               void *context)
{
    struct history *history = NEW(struct history);
    *history = (struct history){.model = model, .live = live, .feed = feed, .context = context};
    return history;
}

bool history_can_follow(const struct job *live)
{
    for (int rank = 0; rank < live->size; rank++) {
        if (!mpi_process_is_known(live->processes[rank]) || live->processes[rank]->lost_withdrawn)
            return false;
    }
    return true;
}

bool history_takes_for_threaded(const struct mpi_process *live)
{
    return mpi_process_has_several_callers(live) && (live->allows_concurrent_calls || live->uses_sessions);
}

static int by_value(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static const uint64_t *sorted_copy(struct history *history, const uint64_t *values)
{
    uint64_t *copy = NULL;
    FOR_EACH (value, values)
        arrput(copy, *value);
    if (copy) {
        qsort(copy, arrlenu(copy), sizeof *copy, by_value);
        arrput(history->sorted_lists, copy);
    }
    return copy;
}

static struct job_history *job_history_create(struct history *history, struct job *job,
                                              const struct job *live)
{
    struct job_history *made = NEW(struct job_history);
    *made = (struct job_history){.model = history->model,
                                 .job = job,
                                 .tracks = allocate((size_t)job->size, sizeof *made->tracks),
                                 .is_large = job->size >= LEAST_RANKS_OF_LARGE_JOB,
                                 .has_clocks = live->needs_clocks};
    for (int rank = 0; rank < job->size; rank++) {
        struct track *track = &made->tracks[rank];
        track->job = made;
        track->rank = rank;
        track->actor.is_threaded = history_takes_for_threaded(live->processes[rank]);
        track->withdrawn = sorted_copy(history, live->processes[rank]->withdrawn);
        for (enum order order = 0; order < ORDER_COUNT; order++)
            track->cursors[order].awaited = NOBODY_AWAITED;
    }
    return made;
}

static struct job_history *job_history_of(const struct history *history, const struct job *job)
{
    for (ptrdiff_t i = arrlen(history->jobs) - 1; i >= 0; i--) {
        if (history->model->jobs[i] == job)
            return history->jobs[i];
    }
    return NULL;
}

void history_admit(struct history *history, struct mpi_process *process)
{
    /* A model that starts from a checkpoint has all its jobs at once. */
    for (ptrdiff_t index = arrlen(history->jobs); index < arrlen(history->model->jobs); index++) {
        struct job *new_job = history->model->jobs[index];
        const struct job *live = index < arrlen(history->live->jobs) ? history->live->jobs[index] : NULL;
        bool is_followed = live && live->size == new_job->size && history_can_follow(live);
        arrput(history->jobs, is_followed ? job_history_create(history, new_job, live) : NULL);
    }
    struct job_history *job = job_history_of(history, process->job);
    if (job) {
        process->track = &job->tracks[process->rank];
        process->track->actor.process = process;
    }
}

struct job_history *history_job(struct history *history, ptrdiff_t index, bool must_exist)
{
    struct job *job = history->model->jobs[index];
    if (!history->jobs[index] && must_exist)
        history->jobs[index] = job_history_create(history, job, job);
    return history->jobs[index];
}

void history_add_window_step(struct mpi_process *process, struct window_step step)
{
    struct track *track = process->track;
    if (!track || !track->job->has_clocks) {
        window_step_release(&step);
        return;
    }
    struct window_step *kept = pool_take(&track->job->window_step_pool, sizeof step);
    *kept = step;
    track_append(track, ACT_WINDOW)->window_step = kept;
}

/* Returns whether there is news. */
static bool feed_track(void *context, struct track *track)
{
    struct history *history = context;
    struct mpi_process *process = track->actor.process;
    if (!track->wants_log || track->has_no_more_log)
        return false;
    track->wants_log = false;
    track->acts_since_feed = 0;
    if (process)
        process->is_sated = false;
    if (process && history->feed(history->context, process->process))
        return true;
    track->has_no_more_log = track->job->has_whole_log;
    return track->has_no_more_log;
}

void history_advance(struct history *history)
{
    for (ptrdiff_t i = 0; i < arrlen(history->jobs); i++) {
        struct job_history *job = history->jobs[i];
        if (!job || job->is_finished)
            continue;
        job->has_whole_log |= history->has_whole_log;
        schedule_advance(job, job->has_whole_log, feed_track, history);
    }
}

static void abandon_open_operations(struct track *track)
{
    struct mpi_process *process = track->actor.process;
    FOR_EACH (request, process->requests) {
        if (request->exists)
            acts_abandon(track, &request->operation, !process->is_finishing);
    }
    FOR_EACH (thread, process->threads) {
        for (struct open_call *call = (*thread)->calls; call < (*thread)->calls + (*thread)->depth; call++) {
            if (call->operation.half && call->operation.site->kind == KIND_COLLECTIVE)
                meeting_contribute(call->operation.meeting, *thread, call);
            acts_abandon(track, &call->operation, true);
        }
    }
    FOR_EACH (held, process->held) {
        if (held->half)
            half_release(track->job, held->half);
    }
    if (process->abort.names_violation && process->abort.violation == VIOLATION_TRUNCATION)
        track_guess_truncated(track);
}

static void finish_job(struct job_history *job)
{
    for (int rank = 0; rank < job->job->size; rank++) {
        if (job->tracks[rank].actor.process)
            abandon_open_operations(&job->tracks[rank]);
    }
    for (ptrdiff_t i = 0; i < hmlen(job->job->comms); i++)
        meetings_abandon(job, job->job->comms[i].value);
    conflicts_drop_contested(job);
    cycles_drop_unreceived(job);
    job->is_finished = true;
}

static void finish_jobs_with_whole_logs(struct history *history)
{
    history_advance(history);
    FOR_EACH (job, history->jobs) {
        if (*job && (*job)->has_whole_log && !(*job)->is_finished)
            finish_job(*job);
    }
}

static bool has_ended(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        const struct process *process = job->processes[rank] ? job->processes[rank]->process : NULL;
        if (!process || (process->end.order == 0 && process->stop == STOP_NONE))
            return false;
    }
    return true;
}

void history_finish_ended_jobs(struct history *history)
{
    FOR_EACH (job, history->jobs) {
        if (*job && has_ended((*job)->job))
            (*job)->has_whole_log = true;
    }
    finish_jobs_with_whole_logs(history);
}

void history_finish(struct history *history)
{
    history->has_whole_log = true;
    finish_jobs_with_whole_logs(history);
    windows_finish(history->model);
}

void history_results_free(struct history_results *results)
{
    FOR_EACH (conflict, results->conflicts) {
        arrfree(conflict->senders);
        arrfree(conflict->receivers);
    }
    FOR_EACH (cycle, results->cycles)
        arrfree(*cycle);
    FOR_EACH (race, results->races) {
        FOR_EACH (rival, race->rivals)
            arrfree(rival->ranks);
        arrfree(race->rivals);
        arrfree(race->receivers);
    }
    arrfree(results->conflicts);
    arrfree(results->cycles);
    arrfree(results->races);
}

static void job_history_destroy(struct job_history *job)
{
    halves_destroy(job);
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        arrfree(track->acts);
        arrfree(track->unsafe_sites);
        choices_forget(track);
        clock_release(track->actor.clock);
    }
    schedule_destroy(job);
    pool_free(&job->window_step_pool);
    hmfree(job->contested);
    history_results_free(&job->results);
    free(job->tracks);
    free(job);
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    FOR_EACH (job, history->jobs) {
        if (*job)
            job_history_destroy(*job);
    }
    FOR_EACH (list, history->sorted_lists)
        arrfree(*list);
    arrfree(history->sorted_lists);
    arrfree(history->jobs);
    free(history);
}

const struct history_results *history_results_of(const struct history *history, const struct job *job)
{
    const struct job_history *found = job_history_of(history, job);
    return found ? &found->results : NULL;
}

bool history_misses_order(const struct history *history, const struct job *job)
{
    const struct job_history *found = job_history_of(history, job);
    return !found || found->misses_order || job->has_unknown_objects;
}

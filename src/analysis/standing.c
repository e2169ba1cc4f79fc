#include "analysis/standing.h"

#include "analysis/places.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "model/mpi/helpers.h"

const struct site *thread_last_stack(const struct process *process, pid_t thread_id)
{
    const struct task *task = process_task(process, thread_id);
    if (task && task->stack)
        return task->stack;
    if (process->fault.number && process->fault.thread_id == thread_id)
        return process->fault.stack;
    return process->termination.thread_id == thread_id ? process->termination.stack : NULL;
}

size_t locations_add_standing(struct case_file *file, struct location **locations, const struct wait *wait)
{
    static const char *const NOTES[] = {
        [ACTIVITY_OWN_CODE] = "running after this call",
        [ACTIVITY_POLLING] = "polling",
        [ACTIVITY_WAITING] = "waiting",
        [ACTIVITY_IN_CALL] = "inside the call",
        [ACTIVITY_FINISHING] = "finalizing",
        [ACTIVITY_ENDED] = "ended at or after this call",
    };
    const struct stream *stream = wait->thread->stream;
    int rank = wait->thread->process->rank;
    const struct site *stack = thread_last_stack(stream->process, stream->thread_id);
    if (wait->activity == ACTIVITY_OWN_CODE && stack)
        return locations_add(file, locations, stack, rank, "running outside MPI");
    bool has_left = wait->activity == ACTIVITY_FINISHING && wait->thread->depth == 0;
    return locations_add(file, locations, wait->call, rank,
                         has_left ? "done with MPI" : NOTES[wait->activity]);
}

void locations_add_finalize(struct case_file *file, struct location **locations, const struct job *job,
                            const int *ranks, const char *note)
{
    FOR_EACH (rank, ranks)
        locations_add(file, locations, job->processes[*rank]->finalize, *rank, note);
}

void add_victims(struct case_file *file, struct finding *finding, const struct waits *waits)
{
    int *named = NULL;
    FOR_EACH (location, finding->locations) {
        if (!location->is_past)
            rank_set_add_all(&named, location->ranks);
    }
    FOR_EACH (wait, waits->threads) {
        bool waits_in_finalize = wait->activity == ACTIVITY_FINISHING && wait->thread->depth > 0;
        bool is_held_up = waits_in_finalize || (wait->is_stuck && wait->activity != ACTIVITY_OWN_CODE);
        if (is_held_up && !rank_set_has(named, wait->thread->process->rank))
            locations_add(file, &finding->victims, wait->call, wait->thread->process->rank, NULL);
    }
    arrfree(named);
}

void add_deadlock_victims(struct case_file *file, struct finding *finding, const struct job *job)
{
    struct waits *waits = waits_create(job, ASK_SUSPECT, 0);
    add_victims(file, finding, waits);
    waits_destroy(waits);
}

static const char *unstarted_note(const struct case_file *file, const struct mpi_process *mpi)
{
    if (mpi && mpi->uses_sessions)
        return "running outside MPI";
    return !mpi && file->task_jobs ? "starting" : "running before MPI_Init";
}

static void describe_unstarted(struct case_file *file, const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    struct location **standing = &file->diagnosis->standing;
    const struct open_call *call = mpi ? mpi_thread_call(mpi->threads[0]) : NULL;
    if (call)
        locations_add(file, standing, call->operation.site, process->launch_rank, "inside the call");
    else if (process->launch_rank >= 0 && !process->end.happened)
        locations_add(file, standing, thread_last_stack(process, process->pid), process->launch_rank,
                      unstarted_note(file, mpi));
}

void describe_standing(struct case_file *file)
{
    FOR_EACH (job, file->mpi->jobs) {
        if (job_is_over(*job))
            continue;
        struct waits *waits = waits_create(*job, ASK_SUSPECT, 0);
        FOR_EACH (wait, waits->threads)
            locations_add_standing(file, &file->diagnosis->standing, wait);
        waits_destroy(waits);
    }
    bool *is_helper = find_helpers(file->run);
    FOR_EACH (process, file->run->processes) {
        const struct mpi_process *mpi = (*process)->model_state;
        if ((!mpi || !mpi->job) && !(*process)->task_rank && !(*process)->is_unrecorded &&
            !process_is_cut_off(*process) && !is_helper[process - file->run->processes])
            describe_unstarted(file, *process);
    }
    free(is_helper);
}

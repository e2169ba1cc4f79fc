#include "launch/hang_watch.h"

#include "base/clock.h"
#include "base/containers.h"
#include "model/mpi/waits.h"

enum {
    CHECK_EVERY_MS = 100,
    /* Early enough that the first of the two collections is in hand when the proof is due. */
    SUSPECT_AFTER_MS = STILL_AFTER_MS / 2,
    /* Checks of a very large job take at most this part of the agent's time. */
    CHECK_TIME_DIVISOR = 20,
    /* After a rank's death the launcher ends the job itself, and has things to say and dump first. */
    LAUNCHER_PATIENCE_MS = 3000,
    STALL_CHECKS_PER_THRESHOLD = 4,
};

static bool some_thread_is_held_up(const struct hang_watch *watch, uint64_t for_ms, bool polling_counts)
{
    uint64_t now_ms = clock_milliseconds();
    FOR_EACH (process, watch->agent->processes) {
        FOR_EACH (watched, (*process)->has_ended ? NULL : (*process)->streams) {
            if (now_ms - watched->last_event_ms < for_ms)
                continue;
            const struct stream *stream = run_find_stream(watch->replay->run, watched->reader.stream);
            const struct mpi_thread *thread =
                stream && stream->model == MODEL_MPI ? stream->model_state : NULL;
            if (thread && (thread->depth > 0 || (polling_counts && watched->last_poll_ms)))
                return true;
        }
    }
    return false;
}

static bool launcher_may_still_act(const struct job *job)
{
    const struct mpi_process *lost = job_lost_process(job);
    return lost && (clock_nanoseconds() - lost->process->end.time) / NANOSECONDS_PER_MILLISECOND <
                       LAUNCHER_PATIENCE_MS;
}

static bool some_job_is_stuck(const struct hang_watch *watch, enum wait_question question)
{
    bool is_stuck = false;
    FOR_EACH (job, watch->replay->mpi->jobs) {
        if (is_stuck || job_is_over(*job) || launcher_may_still_act(*job))
            continue;
        struct waits *waits = waits_create(*job, question, 0);
        is_stuck = waits->has_stuck;
        waits_destroy(waits);
    }
    return is_stuck;
}

bool hang_is_proven(struct hang_watch *watch)
{
    uint64_t start_ms = clock_milliseconds();
    if (start_ms < watch->next_check_ms)
        return false;
    uint64_t start_ns = thread_cpu_nanoseconds();
    bool is_proven = false;
    if (some_thread_is_held_up(watch, SUSPECT_AFTER_MS, false) && some_job_is_stuck(watch, ASK_SUSPECT)) {
        agent_look(watch->agent, watch->stall_ms);
        is_proven = some_job_is_stuck(watch, ASK_PROVE);
    }
    uint64_t rest_ms =
        (thread_cpu_nanoseconds() - start_ns) * CHECK_TIME_DIVISOR / NANOSECONDS_PER_MILLISECOND;
    watch->next_check_ms = start_ms + (rest_ms > CHECK_EVERY_MS ? rest_ms : CHECK_EVERY_MS);
    return is_proven;
}

bool stall_is_suspected(struct hang_watch *watch)
{
    uint64_t now_ms = clock_milliseconds();
    if (now_ms < watch->next_stall_check_ms || !some_thread_is_held_up(watch, watch->stall_ms, true))
        return false;
    watch->next_stall_check_ms = now_ms + CHECK_EVERY_MS + watch->stall_ms / STALL_CHECKS_PER_THRESHOLD;
    agent_look(watch->agent, watch->stall_ms);
    return true;
}

/* A vector. A polling thread is in its own code for only a moment at a time. */
static pid_t *threads_in_own_code(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    pid_t *thread_ids = NULL;
    if (!mpi)
        arrput(thread_ids, process->pid);
    FOR_EACH (thread, mpi && !mpi->is_finishing ? mpi->threads : NULL) {
        const struct stream *stream = (*thread)->stream;
        bool matters = (*thread)->communicates || *thread == mpi->threads[0];
        if (matters && stream->thread_id && (*thread)->depth == 0 && !stream->seen.is_polling)
            arrput(thread_ids, stream->thread_id);
    }
    return thread_ids;
}

void take_own_code_stacks(const struct hang_watch *watch)
{
    FOR_EACH (process, watch->replay->run->processes) {
        pid_t *thread_ids = (*process)->end.happened ? NULL : threads_in_own_code(*process);
        if (thread_ids)
            agent_take_stacks(watch->agent, (*process)->number, thread_ids);
        arrfree(thread_ids);
    }
}

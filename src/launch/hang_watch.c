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
    /* A run may be ended at any moment, so polling is looked at all along, though ever less often. */
    POLLING_LOOK_DIVISOR = 8,
    LONGEST_LOOK_GAP_MS = 1000,
};

static const struct mpi_thread *thread_of(const struct stream *stream)
{
    return stream && stream->model == MODEL_MPI ? stream->model_state : NULL;
}

static bool near_thread_is_held_up(const struct hang_watch *watch, uint64_t for_ms, bool polling_counts)
{
    uint64_t now_ms = clock_milliseconds();
    FOR_EACH (process, watch->fleet->agent->processes) {
        FOR_EACH (watched, (*process)->has_ended ? NULL : (*process)->streams) {
            if (now_ms - watched->last_event_ms < for_ms)
                continue;
            const struct mpi_thread *thread =
                thread_of(run_find_stream(watch->replay->run, watched->reader.stream));
            if (thread && (thread->depth > 0 || (polling_counts && watched->last_poll_ms)))
                return true;
        }
    }
    return false;
}

static bool far_thread_is_held_up(const struct hang_watch *watch, const struct far_node *node,
                                  uint64_t for_ms, bool polling_counts)
{
    FOR_EACH (process, far_node_processes(node, watch->replay->run)) {
        bool is_over = (*process)->end.happened || (*process)->stop != STOP_NONE;
        FOR_EACH (stream, is_over ? NULL : (*process)->streams) {
            const struct mpi_thread *thread = thread_of(*stream);
            if (thread && far_node_quiet_ms(node, (*stream)->number) >= for_ms &&
                (thread->depth > 0 ||
                 (polling_counts && node->label.polling_ms && arrlen(thread->polls) > 0)))
                return true;
        }
    }
    return false;
}

static bool some_thread_is_held_up(const struct hang_watch *watch, uint64_t for_ms, bool polling_counts)
{
    FOR_EACH (node, watch->fleet->nodes) {
        if (far_thread_is_held_up(watch, node, for_ms, polling_counts))
            return true;
    }
    return near_thread_is_held_up(watch, for_ms, polling_counts);
}

bool launcher_may_act_on(const struct process *lost)
{
    return (clock_nanoseconds() - lost->end.time) / NANOSECONDS_PER_MILLISECOND < LAUNCHER_PATIENCE_MS;
}

static bool launcher_may_still_act(const struct job *job)
{
    const struct mpi_process *lost = job_lost_process(job);
    return lost && launcher_may_act_on(lost->process);
}

static bool job_is_going(const struct hang_watch *watch, const struct job *job)
{
    return !job_is_over(job) && job_stop_reason(watch->replay->run, job) == STOP_NONE;
}

static const struct job *find_stuck_job(const struct hang_watch *watch, enum wait_question question)
{
    FOR_EACH (job, watch->replay->mpi->jobs) {
        if (!job_is_going(watch, *job) || launcher_may_still_act(*job))
            continue;
        struct waits *waits = waits_create(*job, question, 0);
        bool is_stuck = question == ASK_LIVELOCK ? waits_prove_livelock(waits) : waits->has_stuck;
        waits_destroy(waits);
        if (is_stuck)
            return *job;
    }
    return NULL;
}

bool livelock_is_proven(const struct hang_watch *watch)
{
    return !fleet_has_lapsed_poller(watch->fleet) && find_stuck_job(watch, ASK_LIVELOCK) != NULL;
}

static bool pollers_are_due_a_look(const struct hang_watch *watch, uint64_t now_ms)
{
    uint64_t polling_ms = fleet_single_out_pollers(watch->fleet);
    uint64_t since_ms = now_ms - watch->last_look_ms;
    return polling_ms && (since_ms >= polling_ms / POLLING_LOOK_DIVISOR || since_ms >= LONGEST_LOOK_GAP_MS);
}

const struct job *find_proven_hang(struct hang_watch *watch)
{
    uint64_t start_ms = clock_milliseconds();
    if (start_ms < watch->next_check_ms)
        return NULL;
    uint64_t start_ns = thread_cpu_nanoseconds();
    bool is_suspected =
        some_thread_is_held_up(watch, SUSPECT_AFTER_MS, false) && find_stuck_job(watch, ASK_SUSPECT);
    if (pollers_are_due_a_look(watch, start_ms) || is_suspected) {
        fleet_look(watch->fleet, watch->stall_ms);
        watch->last_look_ms = start_ms;
    }
    const struct job *proven = is_suspected ? find_stuck_job(watch, ASK_PROVE) : NULL;
    uint64_t rest_ms =
        (thread_cpu_nanoseconds() - start_ns) * CHECK_TIME_DIVISOR / NANOSECONDS_PER_MILLISECOND;
    watch->next_check_ms = start_ms + (rest_ms > CHECK_EVERY_MS ? rest_ms : CHECK_EVERY_MS);
    return proven;
}

bool stall_is_suspected(struct hang_watch *watch)
{
    uint64_t now_ms = clock_milliseconds();
    if (now_ms < watch->next_stall_check_ms || !some_thread_is_held_up(watch, watch->stall_ms, true))
        return false;
    watch->next_stall_check_ms = now_ms + CHECK_EVERY_MS + watch->stall_ms / STALL_CHECKS_PER_THRESHOLD;
    fleet_look(watch->fleet, watch->stall_ms);
    return true;
}

/* A vector. A polling thread is in its own code for only a moment at a time. */
static pid_t *threads_in_own_code(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    pid_t *thread_ids = NULL;
    if (!mpi && !process->task_rank)
        arrput(thread_ids, process->pid);
    FOR_EACH (worker, process->task_rank ? process->task_rank->workers : NULL) {
        if (worker_dwells(*worker) && (*worker)->stream->thread_id)
            arrput(thread_ids, (*worker)->stream->thread_id);
    }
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
    struct stack_wish *wishes = NULL;
    FOR_EACH (process, watch->replay->run->processes) {
        bool is_gone =
            (*process)->end.happened || (*process)->stop != STOP_NONE || process_is_cut_off(*process);
        pid_t *thread_ids = is_gone ? NULL : threads_in_own_code(*process);
        if (thread_ids)
            arrput(wishes, ((struct stack_wish){*process, thread_ids}));
    }
    fleet_take_stacks(watch->fleet, wishes);
    FOR_EACH (wish, wishes)
        arrfree(wish->thread_ids);
    arrfree(wishes);
}

#include "model/mpi/waits.h"

#include "model/mpi/polling.h"
#include "model/mpi/requests.h"

/* Slower than any network that MPI runs on, so that a transfer is never taken for a hang. */
enum {
    SLOWEST_BYTES_PER_MS = 10 * 1000
};

struct builder {
    struct waits *waits;
    struct need_finder *finder;
    enum wait_question question;
    uint64_t idle_ms;
    int free_node;
    bool all_are_finishing;
    bool spans_nodes;
};

static bool calls_concurrently(const struct mpi_process *process)
{
    return process->allows_concurrent_calls || process->uses_sessions ||
           mpi_process_has_several_callers(process);
}

static bool task_is_accounted_for(const struct mpi_process *process, const struct task *task,
                                  bool polls_count)
{
    FOR_EACH (thread, process->threads) {
        bool is_in_mpi = (*thread)->depth > 0 || (polls_count && thread_is_polling(*thread));
        if ((*thread)->stream->thread_id == task->id && is_in_mpi)
            return true;
    }
    FOR_EACH (library_thread, process->library_threads) {
        if (library_thread->id == task->id && (library_thread->is_sure || task->state == TASK_AWAITS_INPUT))
            return true;
    }
    return task->state == TASK_PARKED;
}

static bool has_thread_outside_mpi(const struct mpi_process *process, bool polls_count)
{
    FOR_EACH (task, process->process->tasks) {
        if (!task_is_accounted_for(process, task, polls_count))
            return true;
    }
    return false;
}

bool process_has_free_thread(const struct mpi_process *process)
{
    return calls_concurrently(process) && has_thread_outside_mpi(process, false);
}

bool poller_has_free_sibling(const struct mpi_process *process)
{
    return has_thread_outside_mpi(process, true);
}

static bool may_be_freed_by_own_thread(const struct builder *builder, const struct mpi_process *process)
{
    FOR_EACH (thread, builder->question == ASK_LIVELOCK ? process->threads : NULL) {
        if (thread_is_polling(*thread))
            return poller_has_free_sibling(process);
    }
    return (builder->question == ASK_PROVE || builder->question == ASK_LIVELOCK) &&
           process_has_free_thread(process);
}

static void add_request_needs(struct builder *builder, struct wait *wait, uint32_t number,
                              const struct operation *call)
{
    const struct request *request = request_numbered(wait->thread->process, number);
    size_t before = arrlenu(wait->needs);
    if (request && request->is_active)
        needs_of_operation(builder->finder, &request->operation, &wait->needs);
    /* A request that is unknown may be what blocks. One that needs nobody ends a wait for any. */
    if (!request || (arrlenu(wait->needs) == before && operation_is(call, TRAIT_ANY)))
        arrput(wait->needs, ((struct need){.state = NEED_UNKNOWN, .operation = call}));
}

static bool has_open_need(const struct wait *wait)
{
    FOR_EACH (need, wait->needs) {
        if (need->state == NEED_UNMET || need->state == NEED_PROBABLE)
            return true;
    }
    return false;
}

static void describe_polling(struct builder *builder, struct wait *wait)
{
    wait->activity = ACTIVITY_POLLING;
    wait->call = arrlast(wait->thread->polls).operation.site;
    FOR_EACH (poll, wait->thread->polls) {
        size_t first = arrlenu(wait->needs);
        if (poll->operation.site->kind == KIND_PROBE)
            needs_of_operation(builder->finder, &poll->operation, &wait->needs);
        else
            add_request_needs(builder, wait, poll->request, &poll->operation);
        for (size_t i = first; i < arrlenu(wait->needs); i++) {
            arrput(wait->polled_at, poll->operation.site);
            wait->poll_may_succeed |= wait->needs[i].state == NEED_MET && !poll_needs_all(poll);
        }
    }
    wait->poll_may_succeed |= !has_open_need(wait);
}

static void describe_call(struct builder *builder, struct wait *wait, const struct open_call *call)
{
    const struct operation *operation = &call->operation;
    bool returns_at_once = operation_is(operation, TRAIT_NONBLOCKING | TRAIT_PERSISTENT | TRAIT_POLL);
    /* Once it has failed, matched or completed something, the call is on its way out. */
    bool is_ending = call->has_succeeded || wait->thread->process->abort.site;
    wait->call = operation->site;
    if (!returns_at_once && !is_ending && operation->site->kind == KIND_COMPLETION) {
        FOR_EACH (number, call->requests)
            add_request_needs(builder, wait, *number, operation);
    } else if (!is_ending && operation->site->kind == KIND_BUFFER_DETACH) {
        needs_of_attached_buffer(builder->finder, wait->thread->process, &wait->needs);
    } else if (!returns_at_once && !is_ending) {
        needs_of_operation(builder->finder, operation, &wait->needs);
    }
    wait->activity = has_open_need(wait) ? ACTIVITY_WAITING : ACTIVITY_IN_CALL;
}

static struct wait describe_thread(struct builder *builder, struct mpi_thread *thread)
{
    struct wait wait = {.thread = thread, .activity = ACTIVITY_OWN_CODE, .call = thread->last_call};
    const struct open_call *call = mpi_thread_call(thread);
    if (thread_is_polling(thread))
        describe_polling(builder, &wait);
    else if (call)
        describe_call(builder, &wait, call);
    return wait;
}

static bool stands_still(const struct builder *builder, const struct wait *wait)
{
    const struct stream *stream = wait->thread->stream;
    if (builder->question == ASK_STALL)
        return stream->seen.quiet_ms >= builder->idle_ms;
    bool only_polls = builder->question == ASK_LIVELOCK && wait->activity == ACTIVITY_POLLING &&
                      polling_manner_of(wait->thread) == POLLS_IDLY;
    if (wait->activity != ACTIVITY_WAITING && !only_polls)
        return false;
    const struct task *task = process_task(stream->process, stream->thread_id);
    return builder->question == ASK_SUSPECT ||
           (stream->seen.quiet_ms >= STILL_AFTER_MS && task && task->state != TASK_HELD_UP);
}

/* Links each need that may be the reason why the call has not returned, so that any of them releases it. */
static void link_possible_reasons(struct builder *builder, const struct wait *wait, bool needs_all)
{
    struct wait_graph *graph = builder->waits->graph;
    bool is_stall = builder->question == ASK_STALL;
    uint64_t moving_ms = 0;
    bool polls = wait->activity == ACTIVITY_POLLING;
    bool may_return = wait->poll_may_succeed;
    FOR_EACH (need, wait->needs) {
        if (__builtin_add_overflow(moving_ms, need->moving_bytes / SLOWEST_BYTES_PER_MS, &moving_ms))
            moving_ms = UINT64_MAX;
        may_return |= need->state == NEED_UNKNOWN || (need->state == NEED_MET && !needs_all && !polls);
        /* No time bounds a message's way through a network that may be down. */
        may_return |= need->may_be_met && builder->spans_nodes;
        if (need->state == NEED_UNKNOWN)
            continue;
        bool blames = need->state != NEED_MET || (is_stall && wait->activity == ACTIVITY_IN_CALL);
        wait_graph_link(graph, wait->node, need->node, blames ? LINK_BLAMES : LINK_EXCUSES);
    }
    may_return |= builder->question != ASK_SUSPECT && wait->thread->stream->seen.quiet_ms < moving_ms;
    if (may_return && !is_stall)
        wait_graph_link(graph, wait->node, builder->free_node, LINK_EXCUSES);
}

static void link_thread(struct builder *builder, struct wait *wait)
{
    struct wait_graph *graph = builder->waits->graph;
    if (!stands_still(builder, wait)) {
        wait->node = builder->free_node;
        return;
    }
    bool needs_all = wait->activity != ACTIVITY_POLLING && !(wait->call && (wait->call->traits & TRAIT_ANY));
    bool has_unmet = false;
    FOR_EACH (need, wait->needs)
        has_unmet |= need->state == NEED_UNMET;

    wait->node = wait_graph_add(graph, needs_all && has_unmet ? GATE_ALL : GATE_ANY, true);
    if (!needs_all || !has_unmet) {
        link_possible_reasons(builder, wait, needs_all);
        return;
    }
    FOR_EACH (need, wait->needs) {
        if (need->state == NEED_UNMET)
            wait_graph_link(graph, wait->node, need->node, LINK_BLAMES);
    }
}

/* The thread that speaks for a process in which none is in a call. */
static struct mpi_thread *main_thread(const struct mpi_process *process)
{
    FOR_EACH (thread, process->threads) {
        if ((*thread)->communicates && (*thread)->stream->thread_id)
            return *thread;
    }
    return process->threads[0];
}

/* Whether a thread that is in its own code holds anything up while another one is in MPI. */
static bool works_beside_callers(const struct builder *builder, const struct mpi_thread *thread)
{
    const struct task *task = process_task(thread->process->process, thread->stream->thread_id);
    return builder->question == ASK_STALL && thread->communicates && task && task->state != TASK_PARKED;
}

static bool all_are_finishing(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank] && !job->processes[rank]->is_finishing)
            return false;
    }
    return true;
}

static bool spans_nodes(const struct job *job)
{
    const struct node *node = NULL;
    for (int rank = 0; rank < job->size; rank++) {
        if (!job->processes[rank])
            continue;
        if (node && node != job->processes[rank]->process->node)
            return true;
        node = job->processes[rank]->process->node;
    }
    return false;
}

/* Once every rank has come to MPI_Finalize, the library may run more of the program's callbacks. */
static bool is_done(const struct builder *builder, const struct mpi_process *process)
{
    FOR_EACH (thread, process->threads) {
        if ((*thread)->depth > (builder->all_are_finishing ? 0 : 1))
            return process->process->end.happened;
    }
    return process->process->end.happened || process->is_finishing;
}

static void add_process(struct builder *builder, struct mpi_process *process)
{
    struct waits *waits = builder->waits;
    int rank_node = waits->rank_nodes[process->rank];
    if (is_done(builder, process)) {
        struct wait done = {.thread = main_thread(process),
                            .activity = ACTIVITY_FINISHING,
                            .call = process->finalize,
                            .node = builder->free_node};
        if (!process->is_finishing) {
            done.activity = ACTIVITY_ENDED;
            done.call = done.thread->last_call;
        }
        arrput(waits->threads, done);
        return;
    }
    size_t first = arrlenu(waits->threads);
    FOR_EACH (thread, process->threads) {
        struct wait wait = describe_thread(builder, *thread);
        if (wait.activity != ACTIVITY_OWN_CODE || works_beside_callers(builder, *thread))
            arrput(waits->threads, wait);
    }
    if (arrlenu(waits->threads) == first)
        arrput(waits->threads, describe_thread(builder, main_thread(process)));
    for (size_t i = first; i < arrlenu(waits->threads); i++) {
        link_thread(builder, &waits->threads[i]);
        wait_graph_link(waits->graph, rank_node, waits->threads[i].node, LINK_BLAMES);
    }
    if (may_be_freed_by_own_thread(builder, process))
        wait_graph_link(waits->graph, rank_node, builder->free_node, LINK_EXCUSES);
}

enum stop_reason job_stop_reason(const struct run *run, const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank] && job->processes[rank]->process->stop != STOP_NONE)
            return job->processes[rank]->process->stop;
    }
    return run->stop.reason;
}

struct waits *waits_create(const struct job *job, enum wait_question question, uint64_t idle_ms)
{
    struct waits *waits = NEW(struct waits);
    *waits = (struct waits){.job = job, .matching = matching_create(job), .graph = wait_graph_create()};
    waits->rank_nodes = allocate((size_t)job->size, sizeof *waits->rank_nodes);
    struct builder builder = {waits,
                              need_finder_create(waits->graph, waits->matching, waits->rank_nodes),
                              question,
                              idle_ms,
                              wait_graph_add(waits->graph, GATE_ALL, false),
                              all_are_finishing(job),
                              spans_nodes(job)};
    for (int rank = 0; rank < job->size; rank++)
        waits->rank_nodes[rank] = wait_graph_add(waits->graph, GATE_ANY, false);
    for (int rank = 0; rank < job->size; rank++) {
        if (mpi_process_is_known(job->processes[rank]))
            add_process(&builder, job->processes[rank]);
        else
            wait_graph_link(waits->graph, waits->rank_nodes[rank], builder.free_node, LINK_EXCUSES);
    }
    need_finder_destroy(builder.finder);

    wait_graph_solve(waits->graph);
    FOR_EACH (wait, waits->threads) {
        wait->is_stuck = !wait_graph_is_released(waits->graph, wait->node);
        wait->is_root = wait_graph_is_root(waits->graph, wait->node);
        waits->has_stuck |= wait->is_stuck;
    }
    return waits;
}

void waits_destroy(struct waits *waits)
{
    if (!waits)
        return;
    FOR_EACH (wait, waits->threads) {
        arrfree(wait->needs);
        arrfree(wait->polled_at);
    }
    arrfree(waits->threads);
    free(waits->rank_nodes);
    wait_graph_destroy(waits->graph);
    matching_destroy(waits->matching);
    free(waits);
}

bool waits_prove_livelock(const struct waits *waits)
{
    for (int rank = 0; rank < waits->job->size; rank++) {
        if (wait_graph_is_released(waits->graph, waits->rank_nodes[rank]))
            return false;
    }
    FOR_EACH (wait, waits->threads) {
        if (wait->activity == ACTIVITY_POLLING)
            return true;
    }
    return false;
}

const struct site *wait_call_for(const struct wait *wait, const struct need *need)
{
    return wait->polled_at && need ? wait->polled_at[need - wait->needs] : wait->call;
}

bool need_is_hopeless(const struct waits *waits, const struct need *need)
{
    return (need->state == NEED_UNMET || need->state == NEED_PROBABLE) &&
           !wait_graph_is_released(waits->graph, need->node);
}

const struct need *wait_main_need(const struct waits *waits, const struct wait *wait)
{
    const struct need *best = NULL;
    int best_weight = 0;
    FOR_EACH (need, wait->needs) {
        int weight =
            (need->state == NEED_UNMET) + (need->state <= NEED_PROBABLE) + 2 * need_is_hopeless(waits, need);
        if (weight > best_weight) {
            best = need;
            best_weight = weight;
        }
    }
    return best;
}

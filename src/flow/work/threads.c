#include "flow/work/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/memory.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/record/journal.h"
#include "flow/work/balance.h"
#include "flow/work/courier.h"
#include "flow/work/execute.h"
#include "flow/work/limits.h"
#include "flow/work/post.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"
#include "flow/work/solo.h"
#include "flow/work/standstill.h"
#include "flow/work/termination.h"
#include "flow/work/unfolding.h"

enum {
    UNLIMITED_STACK_SIZE = 256 * 1024 * 1024
};

/* In microseconds. */
enum {
    POST_INTERVAL = 20,
    /* A shorter silence is most often a message on its way, which a wave would only delay. */
    IDLE_BEFORE_WAVE = 30,
    IDLE_BEFORE_WIDENING = 20 * 1000,
    DEBUGGER_INTERVAL = 1000
};

static void try_exchange(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    worker->post_tick = worker->tick;
    if (runtime->transport && lock_try(&runtime->post_lock)) {
        post_exchange(worker);
        lock_release(&runtime->post_lock);
    }
}

static void look_for_debugger(struct worker *worker)
{
    if (worker_sees_elapsed(worker, worker->debugger_tick, DEBUGGER_INTERVAL)) {
        worker->debugger_tick = worker->tick;
        hook_look_for_debugger(worker);
    }
}

static void do_chores(struct worker *worker)
{
    look_for_debugger(worker);
    limits_check(worker);
    if (worker_sees_elapsed(worker, worker->post_tick, POST_INTERVAL))
        try_exchange(worker);
}

static bool may_work(const struct worker *worker)
{
    return runtime_may_work(worker->runtime) && !solo_excludes(worker);
}

static bool has_work(const struct worker *worker)
{
    const struct runtime *runtime = worker->runtime;
    if (PEEK(runtime->steps_due) > 0)
        return true;
    return may_work(worker) && (queues_have_work(runtime) || unfolding_wants_worker(runtime->unfolding));
}

/* Returns true if a message came. */
static bool keep_watch(struct worker *worker, uint64_t idle_microseconds)
{
    struct runtime *runtime = worker->runtime;
    if (!lock_try(&runtime->post_lock))
        return false;
    bool has_received = post_exchange(worker);
    if (!has_received && (!runtime->transport || idle_microseconds >= IDLE_BEFORE_WAVE)) {
        if (!runtime->is_over)
            balance_ask(runtime);
        termination_consider(runtime);
    }
    lock_release(&runtime->post_lock);
    return has_received;
}

static void stay_idle(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    uint64_t since = clock_ticks();
    solo_end(worker);
    worker_begin_idling(worker);
    rest_begin(runtime->rest);
    while (!runtime->is_over && !has_work(worker)) {
        worker->tick = clock_ticks();
        uint64_t idle_microseconds =
            worker->tick > since ? (worker->tick - since) / TICKS_PER_MICROSECOND : 0;
        if (keep_watch(worker, idle_microseconds)) {
            since = worker->tick;
            continue;
        }
        look_for_debugger(worker);
        solo_watch(worker);
        if (idle_microseconds >= IDLE_BEFORE_WIDENING && !solo_excludes(worker))
            unfolding_widen(runtime, WIDEN_GENTLY);
        rest_pause(runtime, idle_microseconds);
    }
    rest_end(runtime->rest);
    worker_end_idling(worker);
    worker->post_tick = worker->tick;
}

/* Neither other workers nor other ranks should have to wait all through a long run. */
static void prepare_for(struct worker *worker, const struct fragment *fragment)
{
    int64_t usual_ticks = PEEK(worker->kinds[fragment->kind].usual_ticks);
    if (usual_ticks > 0 && usual_ticks < (int64_t)POST_INTERVAL * TICKS_PER_MICROSECOND)
        return;
    solo_end(worker);
    /* Work that was queued while the bell rang has woken nobody. */
    if (PEEK(worker->runtime->rest->nappers) > 0 && queues_have_work(worker->runtime))
        rest_ring_bell(worker->runtime->rest, 1);
    courier_expect(worker->runtime, usual_ticks);
    if (outboxes_have_mail(worker->runtime->outboxes))
        try_exchange(worker);
}

/* Returns false if there was nothing to do. */
static bool take_step(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    if (!worker->next && PEEK(worker->ready.count) == 0 && outboxes_have_mail(runtime->outboxes))
        try_exchange(worker);
    bool has_unfolded = execute_unfolding_turn(worker);
    struct fragment *fragment = runtime_may_work(runtime) ? queues_take(worker) : NULL;
    if (fragment) {
        prepare_for(worker, fragment);
        execute_computation(worker, fragment);
    }
    if (fragment || has_unfolded) {
        do_chores(worker);
        return true;
    }
    return false;
}

static __attribute__((noinline)) void work_until_over(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    while (!PEEK(runtime->is_over)) {
        if (PEEK(runtime->steps_due) > 0)
            execute_step(worker);
        if (may_work(worker) && take_step(worker))
            continue;
        unfolding_notice_ends(worker, 1);
        if (worker->next)
            queues_put(runtime, queues_take(worker));
        stay_idle(worker);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    current_worker = worker;
    journal_open(worker);
    worker_end_idling(worker);
    jmp_buf landing;
    worker->landing = &landing;
    setjmp(landing);
    work_until_over(worker);
    worker->landing = NULL;
    worker_begin_idling(worker);
    return NULL;
}

/* Where the stack has no limit, as is usual on clusters, a thread would get only 2 MB. */
static void choose_stack_size(pthread_attr_t *attributes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY)
        pthread_attr_setstacksize(attributes, UNLIMITED_STACK_SIZE);
}

void threads_run(struct runtime *runtime)
{
    unsigned count = runtime->worker_count + courier_is_wanted(runtime);
    pthread_t *threads = allocate(count, sizeof *threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    choose_stack_size(&attributes);
    for (unsigned i = 1; i < count; i++) {
        int problem = pthread_create(&threads[i], &attributes, i < runtime->worker_count ? work : courier_run,
                                     &runtime->workers[i]);
        if (problem)
            parlens_flow_fail("cannot start thread %u of %u: %s", i + 1, count, strerror(problem));
    }
    pthread_attr_destroy(&attributes);
    work(&runtime->workers[0]);
    courier_dismiss(runtime);
    for (unsigned i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

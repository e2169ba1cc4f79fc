#include "flow/work/courier.h"

#include "base/clock.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/work/balance.h"
#include "flow/work/post.h"
#include "flow/work/rest.h"

/* In microseconds. */
enum {
    SHORT_NAP = 1000,
    LONG_NAP = 8000,
    LONE_NAP = 100 * 1000
};

/* Returns true if no worker has done it for a while. */
static bool do_round(struct worker *courier)
{
    struct runtime *runtime = courier->runtime;
    if (!lock_try(&runtime->post_lock))
        return false;
    courier->tick = clock_ticks();
    bool is_needed = post_has_rested(courier, SHORT_NAP);
    post_exchange(courier);
    balance_give(courier);
    if (outboxes_have_mail(runtime->outboxes))
        post_exchange(courier);
    lock_release(&runtime->post_lock);
    return is_needed;
}

/* With one worker, a second thread would make each malloc() take a lock. */
bool courier_is_wanted(const struct runtime *runtime)
{
    if (runtime->transport)
        return !runtime->transport->is_for_one_thread;
    return runtime->probe && runtime->worker_count > 1;
}

static void only_look_for_debugger(struct worker *courier)
{
    struct runtime *runtime = courier->runtime;
    for (uint32_t bell = runtime->courier_bell; !runtime->is_over; bell = runtime->courier_bell) {
        nap_on(&runtime->courier_bell, bell, LONE_NAP);
        hook_look_for_debugger(courier);
    }
}

void *courier_run(void *courier)
{
    current_worker = courier;
    struct runtime *runtime = current_worker->runtime;
    if (!runtime->transport)
        only_look_for_debugger(courier);
    bool is_needed = true;
    for (uint32_t bell = runtime->courier_bell; !runtime->is_over; bell = runtime->courier_bell) {
        POKE(runtime->courier_is_away, !is_needed);
        nap_on(&runtime->courier_bell, bell, is_needed ? SHORT_NAP : LONG_NAP);
        bool was_called = runtime->courier_bell != bell;
        is_needed = do_round(courier) || was_called;
        hook_look_for_debugger(courier);
    }
    return NULL;
}

void courier_expect(struct runtime *runtime, int64_t usual_ticks)
{
    bool is_long = usual_ticks == 0 || usual_ticks > (int64_t)2 * SHORT_NAP * TICKS_PER_MICROSECOND;
    if (is_long && PEEK(runtime->courier_is_away) && atomic_exchange(&runtime->courier_is_away, false))
        wake_from_nap(&runtime->courier_bell, 1);
}

void courier_dismiss(struct runtime *runtime)
{
    wake_from_nap(&runtime->courier_bell, 1);
}

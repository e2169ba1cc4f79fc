/* The operation "step". The observer takes the step that it offers, or declines it for a computation that a
 * rule holds or drops. */
#include "base/clock.h"
#include "debug/guest/guest.h"

enum {
    LOOK_EVERY_MS = 2,
    MOST_STEP_MS = 1000
};

static void set_offer(struct guest *guest, bool is_offered)
{
    pthread_mutex_lock(&guest->lock);
    if (is_offered) {
        guest->step.stage = STEP_OFFERED;
        guest->is_at_beginning = false;
    } else if (guest->step.stage == STEP_OFFERED) {
        guest->step.stage = STEP_NONE;
    }
    guest_publish(guest);
    pthread_mutex_unlock(&guest->lock);
}

static struct keep *oldest_stop(struct guest *guest)
{
    struct keep **keeps = guest_list_keeps(guest);
    struct keep *oldest = NULL;
    for (ptrdiff_t i = 0; i < arrlen(keeps) && !oldest; i++)
        oldest = keeps[i]->reason == KEPT_FOR_PAUSE ? keeps[i] : NULL;
    arrfree(keeps);
    return oldest;
}

static bool is_offer_open(struct guest *guest)
{
    pthread_mutex_lock(&guest->lock);
    if (guest->step.stage == STEP_OFFERED)
        guest_wait(guest, LOOK_EVERY_MS);
    bool is_open = guest->step.stage == STEP_OFFERED;
    pthread_mutex_unlock(&guest->lock);
    return is_open;
}

/* Returns false if there is nothing to offer it to. */
static bool offer_step(struct guest *guest, uint64_t deadline)
{
    struct gate *gate = guest->gate;
    struct keep *stop = oldest_stop(guest);
    if (!stop && (gate->waits_in_observer || !gate->services->step))
        return false;
    set_offer(guest, true);
    if (stop)
        guest_settle(guest, stop, SETTLE_STEP);
    bool is_offered = stop || gate->services->step(gate);
    while (is_offered && is_offer_open(guest) && clock_milliseconds() < deadline) {
        /* What the runtime has chosen may turn out to wait for more, or to belong to another rank. */
        if (!stop && gate->services->activity(gate).running == 0)
            break;
    }
    if (!gate->waits_in_observer)
        set_offer(guest, false);
    return is_offered;
}

static int step(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    (void)request;
    pthread_mutex_lock(&guest->lock);
    bool is_paused = guest_is_paused(guest);
    json_decref(guest->step.description);
    guest->step.description = NULL;
    json_array_clear(guest->passed_stops);
    pthread_mutex_unlock(&guest->lock);
    if (!is_paused)
        return fail(err, "the rank is not paused");
    uint64_t deadline = clock_milliseconds() + MOST_STEP_MS;
    json_t *begun = NULL;
    while (!begun && clock_milliseconds() < deadline && offer_step(guest, deadline)) {
        pthread_mutex_lock(&guest->lock);
        begun = guest->step.description;
        guest->step.description = NULL;
        pthread_mutex_unlock(&guest->lock);
    }
    if (begun)
        answer_add(answer, begun);
    return 0;
}

const struct guest_operation STEP_OPERATION = {"step", step};

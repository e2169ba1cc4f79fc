/* The operations "orders", "dismiss" and "flush". */
#include "debug/guest/firing.h"
#include "debug/guest/lineage.h"
#include "debug/guest/observer.h"
#include "debug/language/rank_ranges.h"

struct orders {
    int64_t round;
    bool pauses;
    bool is_attended;
    const json_t *rules;
};

/* The rules come into force, and a pause begins. One that is to end lasts until the rules have been applied.
 */
static void adopt(struct guest *guest, const struct orders *orders)
{
    struct gate *gate = guest->gate;
    json_t *troubles = json_array();
    const struct rule_set *rules = rule_set_create(gate, orders->rules, guest->rules, troubles);
    pthread_mutex_lock(&guest->lock);
    for (size_t i = 0; i < json_array_size(troubles); i++)
        outbox_add(&guest->outbox, json_array_get(troubles, i));
    if (!guest->has_orders) {
        gate->debugger = guest;
        gate->observe = guest_observe;
        gate->leave = guest_leave;
        guest->is_at_beginning = orders->pauses;
    }
    guest->rules = rules;
    guest->is_attended = orders->is_attended;
    if (orders->round > guest->round && !orders->pauses && guest->has_stopped) {
        guest->has_stopped = false;
        guest->is_ordered_to_pause = true;
    }
    guest->is_ordered_to_pause |= orders->pauses;
    guest->round = orders->round;
    guest_publish(guest);
    /* The thread that has loaded the guest goes on now, as the runtime's services may need it. */
    guest->has_orders = true;
    pthread_cond_broadcast(&guest->changed);
    pthread_mutex_unlock(&guest->lock);
    json_decref(troubles);
}

static void review_hold(struct guest *guest, struct keep *keep)
{
    const struct rule *holder = rule_set_find(guest->rules, keep->holder->id);
    bool holds_on = holder && holder->action == ACTION_HOLD && holder->events & 1U << keep->event.code &&
                    rule_matches(guest, holder, &keep->event);
    if (!holds_on)
        holder = fire_first_rule(guest, guest->rules, ACTION_HOLD, &keep->event, keep);
    if (holder)
        keep->holder = holder;
    else
        guest_settle(guest, keep, SETTLE_RELEASE);
}

static void review_keeps(struct guest *guest, bool lets_fail)
{
    struct keep **keeps = guest_list_keeps(guest);
    FOR_EACH (keep, keeps) {
        if ((*keep)->reason == KEPT_HELD)
            review_hold(guest, *keep);
        else if ((*keep)->reason == KEPT_BROKEN && lets_fail)
            guest_settle(guest, *keep, SETTLE_RELEASE);
    }
    arrfree(keeps);
}

static void release_stops(struct guest *guest)
{
    pthread_mutex_lock(&guest->lock);
    struct keep **keeps = guest->has_stopped ? NULL : keeps_list(&guest->keeps);
    pthread_mutex_unlock(&guest->lock);
    FOR_EACH (keep, keeps) {
        if ((*keep)->reason == KEPT_FOR_PAUSE)
            guest_settle(guest, *keep, SETTLE_RELEASE);
    }
    arrfree(keeps);
}

static void end_pause(struct guest *guest)
{
    /* What the rank has stopped at is to run before the rest, but a thread cannot go on during the pause. */
    bool has_threads = guest->gate->waits_in_observer;
    if (!has_threads)
        release_stops(guest);
    pthread_mutex_lock(&guest->lock);
    guest->is_ordered_to_pause = false;
    if (!guest->has_stopped) {
        guest->is_at_beginning = false;
        guest->step.stage = STEP_NONE;
        json_array_clear(guest->passed_stops);
    }
    guest_publish(guest);
    pthread_mutex_unlock(&guest->lock);
    if (has_threads)
        release_stops(guest);
}

static void obey(struct guest *guest, const struct orders *orders)
{
    const struct rule_set *earlier = guest->rules;
    /* Only after a pause has the user surely heard of a failure. */
    bool lets_fail = !orders->is_attended || (guest->is_ordered_to_pause && !orders->pauses);
    adopt(guest, orders);
    guest_wake_runtime(guest);
    if (guest->rules != earlier)
        apply_new_rules(guest, earlier);
    if (guest->rules != earlier || lets_fail)
        review_keeps(guest, lets_fail);
    if (!orders->pauses)
        end_pause(guest);
    guest_wake_runtime(guest);
}

void guest_stand_down(struct guest *guest)
{
    if (guest->has_orders)
        obey(guest, &(struct orders){.round = INT64_MAX});
}

static int take_orders(struct guest *guest, const json_t *request, struct guest_answer *answer,
                       struct error *err)
{
    (void)answer;
    const json_t *paused = json_object_get(request, "paused");
    struct orders orders = {
        .round = json_integer_value(json_object_get(request, "round")),
        .pauses = json_is_array(paused) && ranks_have(paused, guest->gate->rank),
        .is_attended = json_is_true(json_object_get(request, "attended")),
        .rules = json_object_get(request, "rules"),
    };
    if (json_array_size(orders.rules) > MOST_RULES)
        return fail(err, "there are more than %d rules; remove some breakpoints, watches or holds",
                    MOST_RULES);
    if (orders.round == INT64_MAX)
        return fail(err, "the round of the orders is too large");
    obey(guest, &orders);
    return 0;
}

static int dismiss(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    (void)request, (void)answer, (void)err;
    guest->is_dismissed = true;
    return 0;
}

/* Its answer follows the events so far, which is all that it is for. */
static int flush(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    (void)guest, (void)request, (void)answer, (void)err;
    return 0;
}

const struct guest_operation ORDERS_OPERATION = {"orders", take_orders};
const struct guest_operation DISMISS_OPERATION = {"dismiss", dismiss};
const struct guest_operation FLUSH_OPERATION = {"flush", flush};

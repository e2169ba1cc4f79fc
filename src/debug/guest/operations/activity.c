/* The operations "activity", "position" and "counts". */
#include "debug/guest/describe.h"
#include "debug/guest/guest.h"

struct position {
    struct guest *guest;
    struct guest_answer *answer;
};

static void put_count(json_t *item, const char *key, uint64_t count)
{
    json_object_set_new(item, key, json_integer((json_int_t)count));
}

static void put_own_activity(struct guest *guest, json_t *item, bool is_anything_running)
{
    size_t stopped = 0;
    size_t held = 0;
    pthread_mutex_lock(&guest->lock);
    for (ptrdiff_t i = 0; i < hmlen(guest->keeps.by_key); i++) {
        const struct keep *keep = guest->keeps.by_key[i].value;
        stopped += !keep->is_released && keep->reason == KEPT_FOR_PAUSE;
        held += !keep->is_released && keep->reason != KEPT_FOR_PAUSE;
    }
    if (!guest->gate->waits_in_observer && !is_anything_running && guest->step.stage == STEP_TAKEN)
        guest->step.stage = STEP_NONE;
    json_object_set_new(item, "paused", json_boolean(guest_is_paused(guest)));
    json_object_set_new(item, "stepping", json_boolean(guest->step.stage != STEP_NONE));
    pthread_mutex_unlock(&guest->lock);
    put_count(item, "held", held);
    put_count(item, "stopped", stopped);
}

static int tell_activity(struct guest *guest, const json_t *request, struct guest_answer *answer,
                         struct error *err)
{
    (void)request, (void)err;
    struct gate *gate = guest->gate;
    struct gate_activity activity =
        gate->services->activity ? gate->services->activity(gate) : (struct gate_activity){0};
    json_t *item = json_object();
    put_count(item, "running", activity.running);
    put_count(item, "ready", activity.ready);
    put_count(item, "sent", activity.sent);
    put_count(item, "received", activity.received);
    put_own_activity(guest, item, activity.running > 0);
    answer_add(answer, item);
    return 0;
}

/* A vector. A hold is a stop only where it keeps a thread. */
static struct keep **list_stops(struct guest *guest)
{
    struct keep **keeps = guest_list_keeps(guest);
    struct keep **stops = NULL;
    FOR_EACH (keep, keeps) {
        if ((*keep)->event.computation && ((*keep)->reason != KEPT_HELD || guest->gate->waits_in_observer))
            arrput(stops, *keep);
    }
    arrfree(keeps);
    return stops;
}

void guest_visit_stops(struct guest *guest, gate_computation_visitor *visit, void *context)
{
    struct keep **stops = list_stops(guest);
    FOR_EACH (stop, stops)
        visit(context, (*stop)->event.computation);
    arrfree(stops);
}

json_t *guest_position(struct guest *guest)
{
    json_t *position = json_array();
    struct keep **stops = list_stops(guest);
    FOR_EACH (stop, stops)
        json_array_append_new(position, describe_keep(guest->gate, *stop, true));
    arrfree(stops);
    pthread_mutex_lock(&guest->lock);
    for (size_t i = 0; i < json_array_size(guest->passed_stops); i++)
        json_array_append_new(position, json_deep_copy(json_array_get(guest->passed_stops, i)));
    pthread_mutex_unlock(&guest->lock);
    return position;
}

static enum gate_verdict add_if_running(void *context, const struct gate_computation *computation)
{
    const struct position *position = context;
    struct guest *guest = position->guest;
    if (computation->progress != GATE_RUNNING)
        return GATE_GO_ON;
    pthread_mutex_lock(&guest->lock);
    const struct keep *keep = keeps_find(&guest->keeps, computation->handle);
    bool is_a_stop = keep && !keep->is_released;
    pthread_mutex_unlock(&guest->lock);
    if (!is_a_stop)
        answer_add(position->answer, describe_unkept(guest->gate, computation, true));
    return GATE_GO_ON;
}

static int tell_position(struct guest *guest, const json_t *request, struct guest_answer *answer,
                         struct error *err)
{
    (void)request, (void)err;
    json_t *stops = guest_position(guest);
    for (size_t i = 0; i < json_array_size(stops); i++)
        answer_add(answer, json_incref(json_array_get(stops, i)));
    json_decref(stops);
    struct gate *gate = guest->gate;
    bool *kinds = computation_kinds_fitting(guest, NULL);
    if (gate->services->visit_computations)
        gate->services->visit_computations(gate, kinds, false, add_if_running,
                                           &(struct position){guest, answer});
    free(kinds);
    return 0;
}

static int tell_counts(struct guest *guest, const json_t *request, struct guest_answer *answer,
                       struct error *err)
{
    (void)request, (void)err;
    const struct rule_set *rules = guest->rules;
    FOR_EACH (rule, rules->all) {
        json_int_t count = (json_int_t)(*rule)->tally->fired;
        if (count > 0)
            answer_add(answer, json_pack("{sIsI}", "rule", (json_int_t)(*rule)->id, "count", count));
    }
    return 0;
}

const struct guest_operation ACTIVITY_OPERATION = {"activity", tell_activity};
const struct guest_operation POSITION_OPERATION = {"position", tell_position};
const struct guest_operation COUNTS_OPERATION = {"counts", tell_counts};

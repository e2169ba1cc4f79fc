#include "debug/guest/observer.h"

#include <errno.h>

#include "base/text.h"
#include "debug/guest/children.h"
#include "debug/guest/describe.h"
#include "debug/guest/firing.h"

/* An event on its way past the pause and the rules. One that is kept comes this way again. */
struct passage {
    struct guest *guest;
    const struct gate_event *event;
    struct keep *keep; /* NULL until it has been kept */
};

static bool can_be_kept(const struct passage *passage)
{
    return passage->guest->gate->waits_in_observer || passage->event->code == GATE_ABOUT_TO_RUN;
}

/* These three need the lock. */
static bool is_offered_step(const struct passage *passage)
{
    const struct guest *guest = passage->guest;
    if (guest->step.stage != STEP_OFFERED)
        return false;
    return guest->gate->waits_in_observer ? passage->keep && passage->keep->is_stepping
                                          : passage->event->code == GATE_ABOUT_TO_RUN;
}

static void end_own_step(const struct passage *passage)
{
    struct guest *guest = passage->guest;
    bool is_stepping_thread = guest->gate->waits_in_observer && guest->step.stage == STEP_TAKEN &&
                              pthread_equal(guest->step.thread, pthread_self());
    if (is_stepping_thread || is_offered_step(passage)) {
        guest->step.stage = STEP_NONE;
        pthread_cond_broadcast(&guest->changed);
    }
}

static void keep_back(struct passage *passage, enum keep_reason reason)
{
    end_own_step(passage);
    if (!passage->keep)
        passage->keep = keep_create(passage->event, passage->guest->gate->waits_in_observer);
    keeps_add(&passage->guest->keeps, passage->keep, reason);
}

/* A runtime that does not wait in the observer sees to the pause itself. */
static bool is_kept_for_pause(struct passage *passage)
{
    struct guest *guest = passage->guest;
    if (!guest->gate->waits_in_observer || !guest->heeds_every_beginning)
        return false;
    pthread_mutex_lock(&guest->lock);
    bool is_at_stop = passage->event->code == GATE_ABOUT_TO_RUN || guest->is_at_beginning || passage->keep;
    bool is_kept = is_at_stop && guest_is_paused(guest) && !is_offered_step(passage);
    if (is_kept)
        keep_back(passage, KEPT_FOR_PAUSE);
    pthread_mutex_unlock(&guest->lock);
    return is_kept;
}

static bool is_dropped(struct passage *passage)
{
    struct guest *guest = passage->guest;
    if (!fire_first_rule(guest, guest->rules, ACTION_DROP, passage->event, NULL))
        return false;
    pthread_mutex_lock(&guest->lock);
    end_own_step(passage);
    pthread_mutex_unlock(&guest->lock);
    return true;
}

static bool is_held(struct passage *passage)
{
    struct guest *guest = passage->guest;
    const struct rule *holder = NULL;
    while ((holder = fire_first_rule(guest, guest->rules, ACTION_HOLD, passage->event, passage->keep))) {
        json_t *seen = describe_firing(guest, holder, passage->event);
        pthread_mutex_lock(&guest->lock);
        /* Nobody would release it from a rule that has just been replaced. */
        bool is_in_force = rule_set_find(guest->rules, holder->id) == holder;
        if (is_in_force) {
            keep_back(passage, KEPT_HELD);
            passage->keep->holder = holder;
            tell_seen(guest, holder, json_incref(seen));
        }
        json_decref(seen);
        pthread_mutex_unlock(&guest->lock);
        if (is_in_force)
            return true;
    }
    return false;
}

/* Takes the hits. A step runs its computation even if it hits a stop rule. */
static bool is_kept_for_hits(struct passage *passage, json_t *hits)
{
    struct guest *guest = passage->guest;
    pthread_mutex_lock(&guest->lock);
    json_t *told = NULL;
    for (size_t i = 0; i < json_array_size(hits); i++) {
        json_t *hit = json_array_get(hits, i);
        if (rule_set_find(guest->rules, json_integer_value(json_object_get(hit, "rule")))) {
            told = hit;
            outbox_tell(&guest->outbox, json_incref(hit));
        }
    }
    bool is_kept = told && can_be_kept(passage) && !is_offered_step(passage);
    if (is_kept) {
        keep_back(passage, KEPT_FOR_PAUSE);
        passage->keep->has_fired = true;
    } else if (!can_be_kept(passage) && json_object_get(told, "computation")) {
        json_array_append(guest->passed_stops, json_object_get(told, "computation"));
    }
    if (told) {
        guest->has_stopped = true;
        guest_publish(guest);
    }
    json_decref(hits);
    pthread_mutex_unlock(&guest->lock);
    return is_kept;
}

static void take_offered_step(const struct passage *passage)
{
    struct guest *guest = passage->guest;
    pthread_mutex_lock(&guest->lock);
    bool is_offered = is_offered_step(passage);
    pthread_mutex_unlock(&guest->lock);
    if (!is_offered)
        return;
    struct gate *gate = guest->gate;
    const struct gate_computation *computation = passage->event->computation;
    json_t *description = computation ? describe_unkept(gate, computation, false) : NULL;
    json_t *detail = gate->waits_in_observer ? NULL : describe_unkept(gate, computation, true);
    /* It is shown once the step is over. */
    if (detail)
        put_text(detail, "state", "done");
    pthread_mutex_lock(&guest->lock);
    json_decref(guest->step.description);
    guest->step = (struct step){STEP_TAKEN, pthread_self(), description};
    if (detail)
        json_array_append_new(guest->passed_stops, detail);
    pthread_cond_broadcast(&guest->changed);
    pthread_mutex_unlock(&guest->lock);
}

static enum gate_verdict pass(struct passage *passage)
{
    struct guest *guest = passage->guest;
    if (is_kept_for_pause(passage))
        return GATE_HOLD;
    fire_mark_rules(guest, guest->rules, passage->event);
    if (is_dropped(passage))
        return GATE_DROP;
    if (is_held(passage))
        return GATE_HOLD;
    bool has_fired = passage->keep && passage->keep->has_fired;
    json_t *hits = has_fired ? NULL : fire_plain_rules(guest, guest->rules, passage->event);
    if (hits && is_kept_for_hits(passage, hits))
        return GATE_HOLD;
    if (guest->heeds_every_beginning)
        take_offered_step(passage);
    return GATE_GO_ON;
}

static void await_release(struct guest *guest, const struct keep *keep)
{
    pthread_mutex_lock(&guest->lock);
    while (!keep->is_released)
        guest_wait(guest, USUAL_WAIT_MS);
    keeps_remove(&guest->keeps, keep);
    pthread_mutex_unlock(&guest->lock);
}

static bool is_returning(const struct guest *guest, const struct gate_event *event)
{
    return event->code == GATE_ABOUT_TO_RUN && keeps_expect_return(&guest->keeps, event->computation->kind);
}

static enum gate_verdict attend(struct guest *guest, const struct gate_event *event)
{
    struct passage passage = {guest, event, NULL};
    if (is_returning(guest, event))
        passage.keep = guest_take_returning(guest, event->computation);
    enum gate_verdict verdict = pass(&passage);
    while (verdict == GATE_HOLD && guest->gate->waits_in_observer) {
        await_release(guest, passage.keep);
        verdict = pass(&passage);
    }
    if (verdict != GATE_HOLD)
        keep_destroy(passage.keep);
    return verdict;
}

static bool is_trouble(const struct gate_event *event)
{
    return event->code == GATE_FAILED || event->code == GATE_STUCK;
}

static enum gate_verdict attend_trouble(struct guest *guest, const struct gate_event *event)
{
    bool has_failed = event->code == GATE_FAILED;
    json_t *news = event_create(has_failed ? "failed" : "stuck");
    struct keep *keep = NULL;
    if (has_failed) {
        children_forget();
        keep = keep_create(event, guest->gate->waits_in_observer);
        keep->words = text_copy(event->words);
        put_text(news, "words", event->words);
        if (event->computation)
            json_object_set_new(news, "computation", describe_unkept(guest->gate, event->computation, true));
    }
    pthread_mutex_lock(&guest->lock);
    bool is_caught = guest->is_attended;
    if (is_caught && keep) {
        /* A step that fails is not done. */
        if (guest->step.stage == STEP_TAKEN && guest_is_paused(guest))
            json_array_clear(guest->passed_stops);
        end_own_step(&(struct passage){guest, event, NULL});
        keeps_add(&guest->keeps, keep, KEPT_BROKEN);
        describe_keeping(json_object_get(news, "computation"), keep);
    }
    if (is_caught) {
        outbox_tell(&guest->outbox, news);
        guest->has_stopped = true;
        guest_publish(guest);
    } else {
        json_decref(news);
        keep_destroy(keep);
    }
    pthread_mutex_unlock(&guest->lock);
    if (is_caught && keep && guest->gate->waits_in_observer) {
        await_release(guest, keep);
        keep_destroy(keep);
    }
    return is_caught ? GATE_HOLD : GATE_GO_ON;
}

static __attribute__((noinline)) enum gate_verdict attend_quietly(struct guest *guest,
                                                                  const struct gate_event *event)
{
    int programs_errno = errno;
    enum gate_verdict verdict = is_trouble(event) ? attend_trouble(guest, event) : attend(guest, event);
    errno = programs_errno;
    return verdict;
}

static bool needs_attention(struct guest *guest, const struct rule_set *rules, const struct gate_event *event)
{
    FOR_EACH (rule, rules->by_event[event->code]) {
        if (rule_matches(guest, *rule, event) && !rule_is_spent(*rule))
            return true;
    }
    return is_trouble(event) || guest->heeds_every_beginning || is_returning(guest, event);
}

enum gate_verdict guest_observe(struct gate *gate, const struct gate_event *event)
{
    struct guest *guest = gate->debugger;
    const struct rule_set *rules = guest->rules;
    if (rules->lists_children && event->code == GATE_CREATED)
        children_note(gate, rules, event->computation);
    enum gate_verdict verdict =
        needs_attention(guest, rules, event) ? attend_quietly(guest, event) : GATE_GO_ON;
    if (rules->lists_children && event->code == GATE_FINISHED)
        children_forget();
    return verdict;
}

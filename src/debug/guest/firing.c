#include "debug/guest/firing.h"

#include "debug/guest/children.h"
#include "debug/guest/describe.h"

bool rule_condition_holds(struct guest *guest, const struct rule *rule, const struct gate_event *event,
                          const struct gate_name *subject)
{
    struct error err;
    int holds = condition_holds(rule->condition, guest->gate, event, subject, &err);
    if (holds < 0 && !rule->tally->has_told_trouble &&
        !atomic_exchange(&rule->tally->has_told_trouble, true)) {
        json_t *trouble = trouble_event(rule->id, err.text);
        pthread_mutex_lock(&guest->lock);
        outbox_tell(&guest->outbox, trouble);
        pthread_mutex_unlock(&guest->lock);
    }
    return holds > 0;
}

static bool fires(struct guest *guest, const struct rule *rule, const struct gate_event *event)
{
    if (rule_is_spent(rule) || !rule_matches(guest, rule, event))
        return false;
    if (rule->tally->fired++ < rule->limit)
        return true;
    rule->tally->fired--;
    return false;
}

void fire_mark_rules(struct guest *guest, const struct rule_set *rules, const struct gate_event *event)
{
    FOR_EACH (rule, rules->by_event[event->code]) {
        if ((*rule)->action != ACTION_MARK)
            return;
        uint32_t *marks = event->computation->marks;
        if (marks && fires(guest, *rule, event))
            *marks = (*marks | (*rule)->sets) & ~(*rule)->clears;
    }
}

const struct rule *fire_first_rule(struct guest *guest, const struct rule_set *rules, enum rule_action action,
                                   const struct gate_event *event, const struct keep *keep)
{
    FOR_EACH (rule, rules->by_event[event->code]) {
        if ((*rule)->action == action && !(keep && keep_is_excused(keep, (*rule)->id)) &&
            fires(guest, *rule, event))
            return *rule;
    }
    return NULL;
}

json_t *describe_firing(struct guest *guest, const struct rule *rule, const struct gate_event *event)
{
    json_t *firing = event_create(rule->action == ACTION_STOP ? "hit" : "seen");
    json_object_set_new(firing, "rule", json_integer(rule->id));
    put_text(firing, "what", event_name(event->code));
    put_text(firing, "words", event->words);
    if (event->computation)
        json_object_set_new(firing, "computation",
                            describe_unkept(guest->gate, event->computation, rule->wants_detail));
    if (event->datum)
        json_object_set_new(firing, "datum", describe_datum(guest, event->datum, rule->value_bytes));
    if (event->datum && event->peer >= 0)
        json_object_set_new(firing, "peer", json_integer(event->peer));
    if (rule->lists_children && event->code == GATE_FINISHED)
        children_describe(guest->rules, firing);
    return firing;
}

void tell_seen(struct guest *guest, const struct rule *rule, json_t *seen)
{
    if (outbox_is_full(&guest->outbox)) {
        rule->tally->left_out++;
        json_decref(seen);
    } else {
        outbox_tell(&guest->outbox, seen);
    }
}

json_t *fire_plain_rules(struct guest *guest, const struct rule_set *rules, const struct gate_event *event)
{
    json_t *hits = NULL;
    FOR_EACH (rule, rules->by_event[event->code]) {
        enum rule_action action = (*rule)->action;
        bool is_plain = action == ACTION_STOP || action == ACTION_TELL || action == ACTION_COUNT;
        if (!is_plain || !fires(guest, *rule, event) || action == ACTION_COUNT)
            continue;
        json_t *firing = describe_firing(guest, *rule, event);
        if (action == ACTION_STOP) {
            hits = hits ? hits : json_array();
            json_array_append_new(hits, firing);
        } else {
            pthread_mutex_lock(&guest->lock);
            tell_seen(guest, *rule, firing);
            pthread_mutex_unlock(&guest->lock);
        }
    }
    return hits;
}

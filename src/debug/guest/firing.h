/* What rules make of one event. Any thread may call these, without the guest's lock. */
#pragma once

#include "debug/guest/guest.h"

bool rule_condition_holds(struct guest *guest, const struct rule *rule, const struct gate_event *event,
                          const struct gate_name *subject);

/* For a rule of that event. Unless it matches, or its condition is at fault, this takes no lock. */
static inline bool rule_matches(struct guest *guest, const struct rule *rule, const struct gate_event *event)
{
    uint32_t marks = marks_of(event->computation);
    const struct gate_name *subject = rule->is_about_data
                                          ? rule_fit_datum(rule, event->datum, marks)
                                          : rule_fit_computation(rule, event->computation, marks);
    return subject && (!rule->condition || rule_condition_holds(guest, rule, event, subject));
}

static inline bool rule_is_spent(const struct rule *rule)
{
    return atomic_load_explicit(&rule->tally->fired, memory_order_relaxed) >= rule->limit;
}

void fire_mark_rules(struct guest *guest, const struct rule_set *rules, const struct gate_event *event);

/* The first rule with that action that fires, or NULL. `keep` has the rules to pass over, and may be NULL. */
const struct rule *fire_first_rule(struct guest *guest, const struct rule_set *rules, enum rule_action action,
                                   const struct gate_event *event, const struct keep *keep);

/* Fires the rules that count, tell and stop. Returns an array of the "hit" events, for the caller to tell; or
 * NULL. */
json_t *fire_plain_rules(struct guest *guest, const struct rule_set *rules, const struct gate_event *event);

/* A "hit" or a "seen". */
json_t *describe_firing(struct guest *guest, const struct rule *rule, const struct gate_event *event);

/* Takes a "seen", and only counts it if the agent is far behind. This one needs the lock. */
void tell_seen(struct guest *guest, const struct rule *rule, json_t *seen);

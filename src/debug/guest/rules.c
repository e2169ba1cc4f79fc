#include "debug/guest/rules.h"

#include "base/text.h"
#include "debug/guest/describe.h"
#include "debug/guest/outbox.h"
#include "debug/guest/protocol.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"

static const char *const ACTION_NAMES[] = {
    [ACTION_STOP] = "stop", [ACTION_TELL] = "tell", [ACTION_HOLD] = "hold",
    [ACTION_DROP] = "drop", [ACTION_MARK] = "mark", [ACTION_COUNT] = "count",
};

static const char *const EVENT_NAMES[] = {
    [GATE_CREATED] = "created",     [GATE_ABOUT_TO_RUN] = "ready",      [GATE_FINISHED] = "finished",
    [GATE_COMPUTED] = "computed",   [GATE_TRANSFERRED] = "transferred", [GATE_USED] = "used",
    [GATE_DESTROYED] = "destroyed",
};

static const char *const SUBJECT_NAMES[] = {"computation", "datum"};

const char *event_name(enum gate_event_code code)
{
    return EVENT_NAMES[code];
}

json_t *trouble_event(int64_t rule, const char *words)
{
    json_t *event = event_create("trouble");
    json_object_set_new(event, "rule", json_integer(rule));
    put_text(event, "words", words);
    return event;
}

static int place_among(const char *const *names, size_t count, const json_t *name)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(names[i], json_string_value(name)))
            return (int)i;
    }
    return -1;
}

static int read_events(struct rule *rule, const json_t *events, struct error *err)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        int code = place_among(EVENT_NAMES, COUNT_OF(EVENT_NAMES), json_array_get(events, i));
        if (code < 0 || (code >= GATE_COMPUTED) != rule->is_about_data)
            return fail(err, "the rule has an event that its subject does not have");
        rule->events |= 1U << code;
    }
    return rule->events ? 0 : fail(err, "the rule has no events");
}

static int check_action(const struct rule *rule, const struct gate *gate, struct error *err)
{
    unsigned possible = ~0U;
    if (rule->action == ACTION_HOLD && !gate->waits_in_observer)
        possible = 1U << GATE_ABOUT_TO_RUN;
    if (rule->action == ACTION_DROP || rule->action == ACTION_MARK)
        possible = gate->waits_in_observer ? 0 : 1U << GATE_CREATED | 1U << GATE_ABOUT_TO_RUN;
    if (rule->events & ~possible)
        return fail(err, "a rule cannot %s anything at that event", ACTION_NAMES[rule->action]);
    return 0;
}

static struct sieve *read_sieve(const struct rule *rule, const struct gate *gate, const json_t *text,
                                struct error *err)
{
    if (!json_is_string(text)) {
        fail(err, "the rule has a pattern that is no text");
        return NULL;
    }
    struct pattern *pattern = pattern_parse(json_string_value(text), err);
    return pattern ? sieve_create(gate, pattern, rule->is_about_data) : NULL;
}

static int read_subject(struct rule *rule, const struct gate *gate, const json_t *json, struct error *err)
{
    const json_t *pattern = json_object_get(json, "pattern");
    rule->sieve = pattern && !json_is_null(pattern) ? read_sieve(rule, gate, pattern, err)
                                                    : sieve_create(gate, NULL, rule->is_about_data);
    if (!rule->sieve)
        return -1;
    const json_t *exceptions = json_object_get(json, "except");
    for (size_t i = 0; i < json_array_size(exceptions); i++) {
        struct sieve *exception = read_sieve(rule, gate, json_array_get(exceptions, i), err);
        if (!exception)
            return -1;
        arrput(rule->exceptions, exception);
    }
    const char *condition = json_string_value(json_object_get(json, "if"));
    if (condition && !(rule->condition = condition_create(condition, err)))
        return -1;
    return 0;
}

static uint32_t bits_member(const json_t *json, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(json, key));
}

static int read_rule(struct rule *rule, const struct gate *gate, const json_t *json, struct error *err)
{
    int action = place_among(ACTION_NAMES, COUNT_OF(ACTION_NAMES), json_object_get(json, "action"));
    int subject = place_among(SUBJECT_NAMES, COUNT_OF(SUBJECT_NAMES), json_object_get(json, "subject"));
    if (action < 0 || subject < 0 || !json_is_integer(json_object_get(json, "id")))
        return fail(err, "the rule lacks its id, its action or its subject");
    rule->action = (enum rule_action)action;
    rule->is_about_data = subject > 0;
    rule->under = bits_member(json, "under");
    rule->outside = bits_member(json, "outside");
    rule->sets = bits_member(json, "sets");
    rule->clears = bits_member(json, "clears");
    const json_t *limit = json_object_get(json, "limit");
    rule->limit = json_is_integer(limit) ? (uint64_t)json_integer_value(limit) : UINT64_MAX;
    rule->lists_children = json_is_true(json_object_get(json, "children"));
    rule->wants_detail = rule->action == ACTION_STOP || json_is_true(json_object_get(json, "detail"));
    rule->value_bytes = json_is_true(json_object_get(json, "whole")) ? MOST_VALUE_BYTES : PREVIEW_BYTES;
    if (read_events(rule, json_object_get(json, "events"), err) < 0 || check_action(rule, gate, err) < 0)
        return -1;
    return read_subject(rule, gate, json, err);
}

/* Only for one that no other thread has seen. */
static void rule_destroy(struct rule *rule)
{
    sieve_destroy(rule->sieve);
    FOR_EACH (exception, rule->exceptions)
        sieve_destroy(*exception);
    arrfree(rule->exceptions);
    free(rule);
}

static const struct rule *adopt_rule(const struct gate *gate, const json_t *json,
                                     const struct rule_set *previous, json_t *troubles)
{
    int64_t id = json_integer_value(json_object_get(json, "id"));
    const struct rule *known = rule_set_find(previous, id);
    if (known && json_equal(known->source, json))
        return known;
    struct rule *rule = NEW(struct rule);
    struct error err;
    if (read_rule(rule, gate, json, &err) < 0) {
        json_array_append_new(troubles, trouble_event(id, err.text));
        rule_destroy(rule);
        return NULL;
    }
    rule->id = id;
    rule->tally = known ? known->tally : NEW(struct tally);
    rule->source = json_deep_copy(json);
    return rule;
}

static const struct rule **adopt_rules(const struct gate *gate, const json_t *rules,
                                       const struct rule_set *previous, json_t *troubles)
{
    const struct rule **adopted = NULL;
    size_t mark_count = 0;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *json = json_array_get(rules, i);
        const json_t *ranks = json_object_get(json, "ranks");
        if (json_is_array(ranks) && !ranks_have(ranks, gate->rank))
            continue;
        const struct rule *rule = adopt_rule(gate, json, previous, troubles);
        if (!rule)
            continue;
        size_t place = rule->action == ACTION_MARK ? mark_count++ : arrlenu(adopted);
        arrins(adopted, place, rule);
    }
    return adopted;
}

static bool has_just(const struct rule_set *set, const struct rule **rules)
{
    bool is_same = set && arrlen(set->all) == arrlen(rules);
    for (ptrdiff_t i = 0; is_same && i < arrlen(rules); i++)
        is_same = set->all[i] == rules[i];
    return is_same;
}

const struct rule_set *rule_set_create(const struct gate *gate, const json_t *rules,
                                       const struct rule_set *previous, json_t *troubles)
{
    const struct rule **adopted = adopt_rules(gate, rules, previous, troubles);
    if (has_just(previous, adopted)) {
        arrfree(adopted);
        return previous;
    }
    struct rule_set *set = NEW(struct rule_set);
    set->all = adopted;
    set->previous = previous;
    set->listing_era = previous ? previous->listing_era + !previous->lists_children : 0;
    FOR_EACH (rule, adopted) {
        set->lists_children |= (*rule)->lists_children;
        set->set_marks |= (*rule)->sets;
        for (int code = 0; code < GATE_EVENT_CODES; code++) {
            if ((*rule)->events & 1U << code)
                arrput(set->by_event[code], *rule);
        }
    }
    return set;
}

const struct rule *rule_set_find(const struct rule_set *set, int64_t id)
{
    for (ptrdiff_t i = 0; set && i < arrlen(set->all); i++) {
        if (set->all[i]->id == id)
            return set->all[i];
    }
    return NULL;
}

uint8_t rule_set_interests(const struct rule_set *set, bool is_about_data, unsigned kind)
{
    unsigned interests = set->lists_children && !is_about_data ? 1U << GATE_CREATED | 1U << GATE_FINISHED : 0;
    FOR_EACH (rule, set->all) {
        if ((*rule)->is_about_data == is_about_data && (*rule)->sieve->ways[kind])
            interests |= (*rule)->events;
    }
    return (uint8_t)interests;
}

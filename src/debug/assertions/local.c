/* A condition that a rank checks by itself: a breakpoint on its opposite. */
#include "base/text.h"
#include "debug/assertions/existing.h"
#include "debug/assertions/forms.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"
#include "debug/session/trigger.h"
#include "debug/session/wording.h"

enum {
    RULE_OF_VIOLATIONS,
    RULE_OF_APPLYING,
    /* These are only for a finding. */
    RULE_OF_WAITING,
    RULE_OF_COUNTING
};

enum {
    MOST_EARLY_VIOLATIONS = 1000
};

struct local {
    char *condition;
    bool is_on_fragments; /* it has no `at` */
    uint64_t *counts;     /* a vector: the violations by rank, as a rank that has left tells no more */
};

/* With the variables that the condition names. */
static char *call_words(const struct local *local, const json_t *event)
{
    const json_t *computation = json_object_get(event, "computation");
    char *words = event_words(event);
    if (!text_equal(member_text(computation, "role"), "mpi"))
        return words;
    text_append(&words, " on rank %d", (int)member_number(event, "rank"));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(computation, "variables"), name, value) {
        char *shown = strstr(local->condition, name) ? value_words(value) : NULL;
        if (shown)
            text_append(&words, ", %s = %s", name, shown);
        free(shown);
    }
    return words;
}

static void violate(struct assertion *assertion, const json_t *event)
{
    const json_t *datum = json_object_get(event, "datum");
    assertion_violate(assertion, json_pack("[O]", event),
                      datum ? datum_words(datum) : call_words(assertion->state, event));
}

static void on_event(struct assertion *assertion, size_t rule, const json_t *event)
{
    assertion->has_applied = true;
    if (rule == RULE_OF_VIOLATIONS)
        violate(assertion, event);
}

static void note_count(struct local *local, const json_t *ranks, int size, uint64_t count)
{
    while (arrlen(local->counts) < size)
        arrput(local->counts, 0);
    for (int rank = 0; rank < size; rank++) {
        if (ranks_have(ranks, rank))
            local->counts[rank] = count;
    }
}

/* Every value may be wrong, so for a finding the ranks tell only the first few, and count the rest. */
static void on_tick(struct assertion *assertion)
{
    struct local *local = assertion->state;
    if (!assertion->is_finding || assertion->violation_count == 0)
        return;
    struct debug_job *job = session_job(assertion->session);
    json_int_t rule = member_number(json_array_get(assertion->rules, RULE_OF_COUNTING), "id");
    json_t *folded = job_ask_guests(job, json_pack("{s:s}", "op", "counts"), NULL);
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry) {
        const json_t *item = json_object_get(entry, "item");
        if (member_number(item, "rule") == rule)
            note_count(local, json_object_get(entry, "ranks"), job_size(job),
                       (uint64_t)member_number(item, "count"));
    }
    json_decref(folded);
    /* Those that were told meanwhile are among the counted. */
    session_flush(assertion->session);
    uint64_t sum = 0;
    FOR_EACH (count, local->counts)
        sum += *count;
    if (sum > assertion->violation_count)
        assertion->point->hits = assertion->violation_count = sum;
}

/* An item of the operation "check". Several ranks may hold one fragment. */
static void take_checked(struct assertion *assertion, const json_t *entry, json_t *known)
{
    const json_t *item = json_object_get(entry, "item");
    json_t *datum = json_object_get(item, "datum");
    assertion->has_applied |= json_object_get(item, "has_applied") != NULL;
    if (json_object_get(item, "trouble"))
        assertion_admit(assertion, "could not be evaluated everywhere: %s", member_text(item, "trouble"));
    char *name =
        text_format("%lld %s", (long long)member_number(datum, "instance"), member_text(datum, "name"));
    if (datum && !json_object_get(known, name)) {
        json_object_set_new(known, name, json_true());
        json_t *event = event_of_existing(json_object_get(entry, "ranks"), "datum", "computed", datum);
        violate(assertion, event);
        json_decref(event);
    }
    free(name);
}

static void catch_up(struct assertion *assertion)
{
    const struct local *local = assertion->state;
    if (!local->is_on_fragments)
        return;
    json_t *pattern = json_object_get(json_array_get(assertion->rules, 0), "pattern");
    json_t *folded = existing_ask(assertion,
                                  json_pack("{s:s, s:O, s:o, s:i}", "op", "check", "pattern", pattern, "if",
                                            json_of_text(local->condition), "limit", MOST_EARLY_VIOLATIONS),
                                  assertion->ranks);
    json_t *known = json_object();
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry)
        take_checked(assertion, entry, known);
    json_decref(known);
    json_decref(folded);
}

static void free_state(void *state)
{
    struct local *local = state;
    free(local->condition);
    arrfree(local->counts);
    free(local);
}

static const struct assertion_form LOCAL_FORM = {
    .on_event = on_event, .on_tick = on_tick, .catch_up = catch_up, .free_state = free_state};

static json_t *rules_of(const struct assertion *assertion, struct trigger *trigger, const char *condition)
{
    json_t *applying = trigger_rules(trigger, "tell", assertion->ranks);
    char *opposite = text_format("!(%s)", condition);
    trigger_add_condition(trigger, opposite);
    free(opposite);
    json_t *rules = trigger_rules(trigger, assertion->is_finding ? "tell" : "stop", assertion->ranks);
    json_object_set_new(json_array_get(applying, 0), "limit", json_integer(1));
    json_array_extend(rules, applying);
    json_decref(applying);
    if (!assertion->is_finding)
        return rules;
    /* The bad value may crash the program, so the rank waits until the first violation is stored. */
    rules_add_once(rules, RULE_OF_VIOLATIONS, "stop");
    json_object_del(rules_add_once(rules, RULE_OF_VIOLATIONS, "count"), "limit");
    json_object_set_new(json_array_get(rules, RULE_OF_VIOLATIONS), "limit",
                        json_integer(MOST_KEPT_VIOLATIONS));
    json_object_set_new(json_array_get(rules, RULE_OF_VIOLATIONS), "detail", json_boolean(trigger->is_mpi));
    return rules;
}

static int read_both(struct assertion *assertion, struct trigger *trigger, const char *condition,
                     const char *trigger_words, struct error *err)
{
    if (trigger_read(trigger, assertion->session, trigger_words, MOMENTS_BEGINNING, err) < 0)
        return -1;
    struct expression *expression = expression_parse(condition, err);
    if (!expression)
        return -1;
    expression_destroy(expression);
    if (json_array_size(trigger->datum_events) > 0)
        json_array_clear(trigger->computation_events);
    return 0;
}

int local_read(struct assertion *assertion, const char *condition, const char *trigger_words,
               bool is_on_fragments, struct error *err)
{
    struct trigger trigger;
    int status = read_both(assertion, &trigger, condition, trigger_words, err);
    if (status == 0) {
        struct local *local = NEW(struct local);
        *local = (struct local){.condition = text_copy(condition), .is_on_fragments = is_on_fragments};
        assertion->form = &LOCAL_FORM;
        assertion->state = local;
        assertion->rules = rules_of(assertion, &trigger, condition);
        char *moments = trigger_moment_words(&trigger);
        assertion->meaning = text_format("checked when %s", moments);
        free(moments);
    }
    trigger_free(&trigger);
    return status;
}

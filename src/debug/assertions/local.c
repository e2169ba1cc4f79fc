/* A condition that a rank checks by itself: a breakpoint on its opposite. */
#include "base/text.h"
#include "debug/assertions/forms.h"
#include "debug/session/trigger.h"
#include "debug/session/wording.h"

enum {
    RULE_OF_VIOLATIONS,
    RULE_OF_APPLYING,
    RULE_OF_WAITING
};

struct local {
    char *condition;
    bool is_on_fragments; /* it has no `at` */
};

static void on_event(struct assertion *assertion, size_t rule, const json_t *event)
{
    assertion->has_applied = true;
    if (rule != RULE_OF_VIOLATIONS)
        return;
    /* What was left out were violations too. */
    assertion->violation_count += assertion->point->dropped;
    assertion->point->dropped = 0;
    const json_t *datum = json_object_get(event, "datum");
    assertion_violate(assertion, json_pack("[O]", event), datum ? datum_words(datum) : event_words(event));
}

static void catch_up(struct assertion *assertion)
{
    const struct local *local = assertion->state;
    if (local->is_on_fragments)
        relation_check_existing(assertion, local->condition);
}

static void free_state(void *state)
{
    struct local *local = state;
    free(local->condition);
    free(local);
}

static const struct assertion_form LOCAL_FORM = {
    .on_event = on_event, .catch_up = catch_up, .free_state = free_state};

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
    /* The bad value may crash the program, so the rank waits until the first violation is stored. */
    if (assertion->is_finding)
        rules_add_once(rules, RULE_OF_VIOLATIONS, "stop");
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

#include "debug/assertions/assertion.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/rank_set.h"
#include "base/text.h"
#include "debug/assertions/forms.h"
#include "debug/session/causes.h"
#include "debug/session/clauses.h"
#include "debug/session/wording.h"

static const char BEFORE[] = "before";
static const char AT[] = "at";

json_t *rules_add_once(json_t *rules, size_t place, const char *action)
{
    json_t *rule = json_deep_copy(json_array_get(rules, place));
    json_object_update_new(rule, json_pack("{s:s, s:i}", "action", action, "limit", 1));
    json_array_append_new(rules, rule);
    return rule;
}

void assertion_admit(struct assertion *assertion, const char *format, ...)
{
    if (assertion->gap)
        return;
    va_list arguments;
    va_start(arguments, format);
    assertion->gap = text_format_list(format, arguments);
    va_end(arguments);
}

static json_t *cause_of_violation(const struct assertion *assertion, json_t *witnesses, char *summary)
{
    const struct point *point = assertion->point;
    char *text = text_format("%s %u is violated: %s\n", point->family, point->number, point->words);
    size_t place = 0;
    json_t *witness = NULL;
    json_array_foreach (witnesses, place, witness) {
        char *words = event_words(witness);
        text_append(&text, "  rank %d: %s\n", (int)member_number(witness, "rank"), words);
        free(words);
    }
    const json_t *first = json_array_get(witnesses, 0);
    if (!json_object_get(first, "datum"))
        append_computation_detail(&text, json_object_get(first, "computation"));
    if (assertion->form->explains)
        text_append(&text, "  So %s.\n", summary);
    json_t *cause = cause_of_event("assertion", point, first, text);
    json_object_set_new(cause, "witnesses", witnesses);
    json_object_set_new(cause, "summary", json_taking_text(summary));
    return cause;
}

void assertion_violate(struct assertion *assertion, json_t *witnesses, char *summary)
{
    assertion->has_applied = true;
    assertion->point->hits = ++assertion->violation_count;
    rank_set_add(&assertion->violating_ranks, (int)member_number(json_array_get(witnesses, 0), "rank"));
    json_t *cause = cause_of_violation(assertion, witnesses, summary);
    if (json_array_size(assertion->first_violations) < MOST_KEPT_VIOLATIONS)
        json_array_append(assertion->first_violations, cause);
    if (assertion->is_catching_up)
        json_decref(cause);
    else
        session_stop(assertion->session, cause);
}

char *assertion_remark(const struct assertion *assertion)
{
    const struct point *point = assertion->point;
    if (point->trouble)
        return text_format("could not be evaluated everywhere: %s", point->trouble);
    if (assertion->gap)
        return text_copy(assertion->gap);
    return assertion->has_applied ? NULL : text_copy("has never applied, as what it names has not appeared");
}

static char *remark(const struct point *point)
{
    return assertion_remark(point->state);
}

static void on_event(struct session *session, struct point *point, size_t rule, const json_t *event)
{
    (void)session;
    struct assertion *assertion = point->state;
    point->hits = assertion->violation_count;
    assertion->form->on_event(assertion, rule, event);
}

static void on_tick(struct session *session, struct point *point)
{
    struct assertion *assertion = point->state;
    if (assertion->form->on_tick)
        assertion->form->on_tick(assertion);
    if (point->dropped > 0)
        assertion_admit(assertion, "has missed events that came too fast");
    if (!assertion->is_finding)
        return;
    char *words = assertion_remark(assertion);
    text_append(&words, " %" PRIu64, assertion->violation_count);
    if (!text_equal(words, assertion->stored))
        assertions_store(session);
    free(assertion->stored);
    assertion->stored = words;
}

static void destroy(void *state)
{
    struct assertion *assertion = state;
    if (assertion->form)
        assertion->form->free_state(assertion->state);
    json_decref(assertion->rules);
    json_decref(assertion->ranks);
    json_decref(assertion->first_violations);
    arrfree(assertion->violating_ranks);
    free(assertion->meaning);
    free(assertion->gap);
    free(assertion->stored);
    free(assertion);
}

static int read_form(struct assertion *assertion, const char *words, struct error *err)
{
    const char *before = keyword_find(words, BEFORE);
    const char *joint = before ? before : keyword_find(words, AT);
    if (!*words)
        return fail(err, "state a condition, as in `x[*] < 50`, or an order, as in `a before b`");
    if (!joint || joint == words)
        return relation_read(assertion, words, err);
    char *head = text_trimmed(words, (size_t)(joint - words));
    int status = before ? order_read(assertion, head, joint + strlen(BEFORE), err)
                        : local_read(assertion, head, joint + strlen(AT), false, err);
    free(head);
    return status;
}

static struct assertion *set(struct session *session, const char *text, const json_t *ranks, bool is_finding,
                             struct error *err)
{
    struct assertion *assertion = NEW(struct assertion);
    *assertion = (struct assertion){.session = session,
                                    .ranks = json_deep_copy(ranks),
                                    .is_finding = is_finding,
                                    .is_late = !is_finding && session_state(session) != JOB_NOT_STARTED,
                                    .first_violations = json_array()};
    char *words = session_expand(session, text, err);
    int status = words ? read_form(assertion, words, err) : -1;
    free(words);
    if (status < 0) {
        destroy(assertion);
        return NULL;
    }
    struct point point = {.family = ASSERTION_FAMILY,
                          .words = words_with_ranks(&(struct invocation){.words = text, .ranks = ranks}),
                          .rules = json_incref(assertion->rules),
                          .is_lasting = is_finding,
                          .on_event = on_event,
                          .on_tick = on_tick,
                          .remark = remark,
                          .free_state = destroy,
                          .state = assertion};
    assertion->point = session_add_point(session, point);
    /* Before the start too, a fragment may have been supplied by hand. */
    if (!is_finding && session_model(session) == FOR_DATAFLOW) {
        assertion->is_catching_up = true;
        assertion->form->catch_up(assertion);
        assertion->is_catching_up = false;
    }
    return assertion;
}

struct assertion *assertion_set(struct session *session, const char *text, const json_t *ranks,
                                struct error *err)
{
    return set(session, text, ranks, false, err);
}

/* The run will not take place, so its report has nothing to say of the earlier assertions. */
static void withdraw_all(struct session *session)
{
    while (arrlen(session_points(session)) > 0)
        session_remove_point(session, session_points(session)[0]);
    assertions_store(session);
}

int assertion_set_for_run(struct session *session, const char *text, struct error *err)
{
    const char *clause = ranks_clause_find(text);
    json_t *ranks = clause ? ranks_clause_read(session, clause, err) : NULL;
    if (clause && !ranks)
        return -1;
    char *words = text_trimmed(text, clause ? (size_t)(clause - text) : strlen(text));
    struct assertion *assertion = set(session, words, ranks, true, err);
    if (assertion) {
        /* Its finding quotes it as it was given. */
        free(assertion->point->words);
        assertion->point->words = text_trimmed(text, strlen(text));
        on_tick(session, assertion->point);
    }
    free(words);
    json_decref(ranks);
    if (!assertion)
        withdraw_all(session);
    return assertion ? 0 : -1;
}

/* A macro may stand for anything, and may be written without its dollar, as a function is. */
static bool may_use_macro(const char *text)
{
    for (const char *at = strchr(text, '('); at; at = strchr(at + 1, '(')) {
        if (at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '_'))
            return true;
    }
    for (const char *at = strchr(text, '['); at; at = strchr(at + 1, '[')) {
        if (strcspn(at, "]") > strspn(at, "[0123456789.*-+ "))
            return true;
    }
    return strchr(text, '$') != NULL;
}

int assertion_check_syntax(const char *text, struct error *err)
{
    if (keyword_find(text, BEFORE) || may_use_macro(text))
        return 0;
    const char *end = keyword_find(text, AT);
    end = end && end > text ? end : ranks_clause_find(text);
    char *condition = text_trimmed(text, end ? (size_t)(end - text) : strlen(text));
    struct expression *expression = expression_parse(condition, err);
    int status = expression ? 0 : -1;
    expression_destroy(expression);
    free(condition);
    return status;
}

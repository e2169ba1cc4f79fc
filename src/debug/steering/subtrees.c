#include "debug/steering/subtrees.h"

#include "base/text.h"
#include "debug/language/pattern.h"
#include "debug/session/statements.h"
#include "debug/session/wording.h"

char *computations_named(struct session *session, const char *words, struct error *err)
{
    char *expanded = session_expand(session, words, err);
    struct pattern *pattern = expanded ? pattern_parse(expanded, err) : NULL;
    free(expanded);
    if (!pattern)
        return NULL;
    int subjects = session_subjects_of(session, pattern, err);
    char *plain = pattern_words(pattern);
    pattern_destroy(pattern);
    if (subjects > 0 && (subjects & SUBJECT_COMPUTATION || session_model(session) == FOR_MPI))
        return plain;
    if (subjects > 0)
        fail(err, "%s names data; name a call, a label or a line instead", plain);
    free(plain);
    return NULL;
}

bool may_unfold(struct session *session, const char *pattern)
{
    if (session_model(session) != FOR_DATAFLOW)
        return false;
    struct pattern *parsed = pattern_parse(pattern, &(struct error){0});
    const json_t *kinds = json_object_get(session_program(session), "kinds");
    bool may = !kinds;
    for (size_t i = 0; parsed && !may && i < json_array_size(kinds); i++) {
        const json_t *kind = json_array_get(kinds, i);
        may = !text_equal(member_text(kind, "role"), "compute") && kind_fits(parsed, kind);
    }
    pattern_destroy(parsed);
    return may;
}

json_t *computation_rule(const char *action, const char *pattern, const char *event, const char *second_event,
                         const json_t *ranks)
{
    return json_pack("{ss ss s[ss*] so* so*}", "action", action, "subject", "computation", "events", event,
                     second_event, "pattern", pattern ? json_of_text(pattern) : NULL, "ranks",
                     json_deep_copy(ranks));
}

void add_mark_rule(struct point *point, const char *change, uint32_t mark, const char *root)
{
    /* Once more when it is ready, since it may have been between two ranks when the rule came. */
    json_t *rule = computation_rule("mark", root, "created", "ready", NULL);
    json_object_set_new(rule, change, json_integer(mark));
    json_array_append_new(point->rules, rule);
}

struct point *add_subtree_point(struct session *session, struct point point, const char *root,
                                struct error *err)
{
    /* Only a point that has been added can take a mark, and its rules must wait for that. */
    json_t *rules = point.rules;
    point.rules = json_array();
    struct point *added = session_add_point(session, point);
    uint32_t mark = session_take_mark(session, added, err);
    if (mark) {
        for (size_t i = 0; i < json_array_size(rules); i++)
            json_object_set_new(json_array_get(rules, i), "under", json_integer(mark));
        json_array_extend(added->rules, rules);
        add_mark_rule(added, "sets", mark, root);
        session_update_point(session, added);
    } else {
        session_remove_point(session, added);
    }
    json_decref(rules);
    return mark ? added : NULL;
}

void reply_with_point(struct invocation *invocation, const struct point *point)
{
    text_append(&invocation->text, "%s %u: %s\n", point->family, point->number, point->words);
    json_object_set_new(invocation->data, "point", json_integer(point->number));
}

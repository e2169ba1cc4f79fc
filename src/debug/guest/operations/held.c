/* The operations "held" and "settle". */
#include "base/text.h"
#include "debug/guest/describe.h"
#include "debug/guest/lineage.h"

static bool is_among(const json_t *ids, int64_t id)
{
    for (size_t i = 0; i < json_array_size(ids); i++) {
        if (json_integer_value(json_array_get(ids, i)) == id)
            return true;
    }
    return false;
}

static bool fits_pattern(struct guest *guest, const struct keep *keep, const struct pattern *pattern,
                         bool takes_subtree)
{
    const struct gate_event *event = &keep->event;
    if (event->datum && datum_fits(guest, pattern, event->datum))
        return true;
    return event->computation && (computation_fits(guest, pattern, event->computation) ||
                                  (takes_subtree && ancestor_fits(guest, pattern, event->computation)));
}

static bool passes_filters(struct guest *guest, const struct keep *keep, const json_t *request,
                           const struct pattern *pattern)
{
    const json_t *id = json_object_get(request, "computation");
    const json_t *rules = json_object_get(request, "rules");
    const json_t *broken = json_object_get(request, "broken");
    if ((id && json_integer_value(id) != keep->id) ||
        (rules && (keep->reason != KEPT_HELD || !is_among(rules, keep->holder->id))) ||
        (broken && json_is_true(broken) != (keep->reason == KEPT_BROKEN)))
        return false;
    return !pattern || fits_pattern(guest, keep, pattern, json_is_true(json_object_get(request, "subtree")));
}

/* Fills a vector, which the caller frees. */
static int choose_keeps(struct guest *guest, const json_t *request, bool takes_stops, struct keep ***chosen,
                        struct error *err)
{
    const char *text = json_string_value(json_object_get(request, "pattern"));
    struct pattern *pattern = text ? pattern_parse(text, err) : NULL;
    if (text && !pattern)
        return -1;
    struct keep **keeps = guest_list_keeps(guest);
    FOR_EACH (keep, keeps) {
        if (((*keep)->reason != KEPT_FOR_PAUSE || takes_stops) &&
            passes_filters(guest, *keep, request, pattern))
            arrput(*chosen, *keep);
    }
    arrfree(keeps);
    pattern_destroy(pattern);
    return 0;
}

static bool wants_detail(const json_t *request)
{
    return json_is_true(json_object_get(request, "detail"));
}

/* Without the id, which differs from rank to rank. */
static json_t *describe_foldably(struct guest *guest, const struct keep *keep, bool in_detail)
{
    json_t *description = describe_keep(guest->gate, keep, in_detail);
    json_object_del(description, "id");
    return description;
}

static json_t *describe_held(struct guest *guest, const struct keep *keep, bool in_detail)
{
    json_t *item = json_pack("{so}", "computation", describe_foldably(guest, keep, in_detail));
    if (keep->reason == KEPT_HELD)
        json_object_set_new(item, "rule", json_integer(keep->holder->id));
    put_text(item, "words", keep->words);
    return item;
}

static int list_held(struct guest *guest, const json_t *request, struct guest_answer *answer,
                     struct error *err)
{
    struct keep **keeps = NULL;
    if (choose_keeps(guest, request, false, &keeps, err) < 0)
        return -1;
    FOR_EACH (keep, keeps)
        answer_add(answer,
                   answer_is_full(answer) ? NULL : describe_held(guest, *keep, wants_detail(request)));
    arrfree(keeps);
    return 0;
}

/* From the rules that the request names, or else from all. */
static void excuse(struct guest *guest, struct keep *keep, const json_t *request)
{
    const json_t *named = json_object_get(request, "rules");
    const struct rule_set *rules = guest->rules;
    FOR_EACH (rule, rules->all) {
        if ((*rule)->action == ACTION_HOLD && (!named || is_among(named, (*rule)->id)))
            arrput(keep->excusers, (*rule)->id);
    }
}

static int substitute(struct guest *guest, struct keep *keep, const char *function, struct error *err)
{
    struct gate *gate = guest->gate;
    const char *refusal = gate->services->substitute(gate, keep->copy.handle, function);
    if (refusal)
        return fail(err, "%s", refusal);
    if (keep->reason == KEPT_BROKEN)
        guest_settle(guest, keep, SETTLE_RELEASE);
    return 0;
}

static int settle(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    const char *how = json_string_value(json_object_get(request, "how"));
    const char *function = json_string_value(json_object_get(request, "function"));
    bool releases = text_equal(how, "release");
    bool drops = text_equal(how, "drop") && !guest->gate->waits_in_observer;
    bool substitutes = text_equal(how, "substitute") && function && guest->gate->services->substitute;
    if (!releases && !drops && !substitutes)
        return fail(err, "this program's computations cannot be settled in that way");
    struct keep **keeps = NULL;
    int status = choose_keeps(guest, request, substitutes, &keeps, err);
    for (ptrdiff_t i = 0; i < arrlen(keeps) && status == 0; i++) {
        json_t *description =
            answer_is_full(answer) ? NULL : describe_foldably(guest, keeps[i], wants_detail(request));
        if (substitutes) {
            status = substitute(guest, keeps[i], function, err);
        } else {
            excuse(guest, keeps[i], request);
            guest_settle(guest, keeps[i], drops ? SETTLE_DROP : SETTLE_RELEASE);
        }
        answer_add(answer, description);
    }
    arrfree(keeps);
    return status;
}

const struct guest_operation HELD_OPERATION = {"held", list_held};
const struct guest_operation SETTLE_OPERATION = {"settle", settle};

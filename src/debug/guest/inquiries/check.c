/* The operation "check" evaluates the condition "if", as a rule would, for each value on this rank that fits
 * the "pattern". Its items are {"datum"} for each of which it is false, {"trouble": TEXT} for the first where
 * it has no value, and {"has_applied": true} if it has one anywhere. */
#include "debug/guest/condition.h"
#include "debug/guest/describe.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/value.h"

struct check {
    struct guest *guest;
    const struct condition *condition;
    struct guest_answer *answer;
    bool has_applied;
    struct error trouble;
};

static void check_datum(void *context, const struct gate_datum *datum)
{
    struct check *check = context;
    if (!datum_is_here(check->guest, datum))
        return;
    struct gate_event event = {.code = GATE_COMPUTED, .datum = datum, .peer = -1};
    struct error err;
    int holds = condition_holds(check->condition, guest_gate(check->guest), &event, &datum->name, &err);
    check->has_applied |= holds >= 0;
    if (holds < 0 && !check->trouble.text[0])
        check->trouble = err;
    if (holds == 0)
        answer_add(check->answer,
                   json_pack("{so}", "datum", describe_datum(check->guest, datum, PREVIEW_BYTES)));
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    const char *text = json_string_value(json_object_get(request, "if"));
    struct condition *condition = condition_create(text ? text : "", err);
    struct selection selection;
    if (!condition || selection_read(&selection, guest, request, err) < 0) {
        condition_destroy(condition);
        return -1;
    }
    struct check check = {.guest = guest, .condition = condition, .answer = answer};
    selection_visit_data(&selection, check_datum, &check);
    if (check.has_applied)
        answer_add(answer, json_pack("{sb}", "has_applied", true));
    if (check.trouble.text[0]) {
        json_t *item = json_object();
        put_text(item, "trouble", check.trouble.text);
        answer_add(answer, item);
    }
    selection_free(&selection);
    condition_destroy(condition);
    return 0;
}

const struct guest_operation CHECK_OPERATION = {"check", perform};

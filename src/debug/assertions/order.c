#include "debug/assertions/order.h"

#include "base/order.h"
#include "base/text.h"
#include "debug/assertions/declarations.h"
#include "debug/assertions/existing.h"
#include "debug/assertions/forms.h"
#include "debug/session/subject.h"
#include "debug/session/wording.h"

static char *name_of(const struct order *order, enum side_name name, const json_t *event)
{
    const struct side *side = &order->sides[name];
    if (side->trigger.is_mpi)
        return text_format("%lld", (long long)side->count);
    const json_t *subject = event_subject(event);
    json_int_t origin = member_number(subject, order->is_of_siblings ? "instance" : "line");
    return text_format("%s %s %lld", member_text(subject, "name"), member_text(subject, "label"),
                       (long long)origin);
}

static int64_t *key_of(const struct order *order, enum side_name name, const json_t *event)
{
    const struct side *side = &order->sides[name];
    int64_t *key = NULL;
    if (side->trigger.is_mpi) {
        arrput(key, side->count);
        return key;
    }
    if (order->is_of_siblings)
        arrput(key, datum_body(event_subject(event)));
    int32_t *indices = subject_indices(event_subject(event), side->trigger.pattern);
    pairing_extend_key(order->pairing, side->trigger.pattern, indices, &key);
    arrfree(indices);
    return key;
}

/* The caller releases it. */
static json_t *find_one(const struct event_table *table, const int64_t *key)
{
    json_t *found = event_table_find(table, key, 1);
    json_t *event = json_incref(json_object_get(json_array_get(found, 0), "event"));
    json_decref(found);
    return event;
}

static char *subject_words(const json_t *event)
{
    const json_t *datum = json_object_get(event, "datum");
    char *words = datum ? datum_name(datum) : computation_name(json_object_get(event, "computation"));
    if (text_equal(member_text(json_object_get(event, "computation"), "role"), "mpi") && !datum)
        text_append(&words, " on rank %d", (int)member_number(event, "rank"));
    return words;
}

/* `first` is NULL if no A has come. */
static void violate(struct assertion *assertion, const json_t *first, const json_t *second,
                    const char *awaited)
{
    struct order *order = assertion->state;
    const char *name = member_text(second, "identity");
    if (json_object_get(order->blamed, name))
        return;
    json_object_set_new(order->blamed, name, json_true());
    char *early = subject_words(second);
    char *late = first ? subject_words(first) : text_copy(awaited);
    char *moment = trigger_moment_words(&order->sides[FIRST].trigger);
    char *summary = text_format("%s came before %s was %s", early, late, moment);
    assertion_violate(assertion, first ? json_pack("[OO]", second, first) : json_pack("[O]", second),
                      summary);
    free(moment);
    free(late);
    free(early);
}

static void judge_second(struct assertion *assertion, const json_t *event, const int64_t *key)
{
    const struct order *order = assertion->state;
    const struct side *first = &order->sides[FIRST];
    json_t *partner = find_one(first->happened, key);
    json_t *owed = find_one(order->owed, key);
    bool is_repeat = first->trigger.is_mpi && key[0] > 0;
    assertion->has_applied |= partner && member_number(event, "time") > 0;
    if (!partner && !is_repeat && (!assertion->is_late || owed)) {
        char *awaited = owed ? subject_words(owed) : text_copy(first->words);
        violate(assertion, NULL, event, awaited);
        free(awaited);
    }
    json_decref(owed);
    json_decref(partner);
}

static void judge_first(struct assertion *assertion, const json_t *event, const int64_t *key)
{
    const struct order *order = assertion->state;
    json_t *partner = find_one(order->sides[SECOND].happened, key);
    if (partner && member_number(event, "time") > 0)
        violate(assertion, event, partner, NULL);
    json_decref(partner);
}

static bool waits_for(const struct trigger *trigger, const char *event)
{
    const json_t *events =
        json_array_size(trigger->datum_events) ? trigger->datum_events : trigger->computation_events;
    return text_equal(json_string_value(json_array_get(events, 0)), event);
}

/* An A of another call, with the name of an earlier one, may or may not be meant to precede the B before it.
 */
static void doubt_namesake(struct assertion *assertion, const json_t *event)
{
    const struct order *order = assertion->state;
    const struct trigger *trigger = &order->sides[FIRST].trigger;
    bool happens_once = json_array_size(trigger->datum_events) == 0 || waits_for(trigger, "computed");
    if (trigger->is_mpi || !happens_once || member_number(event, "time") == 0)
        return;
    int64_t *key = key_of(order, FIRST, event);
    json_t *partner = find_one(order->sides[SECOND].happened, key);
    if (member_number(partner, "time") > 0)
        assertion_admit(assertion, "was checked only for the first of the fragments that share the name %s",
                        member_text(event_subject(event), "name"));
    json_decref(partner);
    arrfree(key);
}

/* In the middle of a run, the partner of such a message may have gone before anybody counted. */
static bool may_be_of_earlier_pair(const struct assertion *assertion, enum side_name name)
{
    const struct order *order = assertion->state;
    return assertion->is_late && order->counts_messages && name == SECOND && order->sides[FIRST].count == 0;
}

static void take(struct assertion *assertion, enum side_name name, json_t *event)
{
    struct order *order = assertion->state;
    struct side *side = &order->sides[name];
    if (may_be_of_earlier_pair(assertion, name)) {
        assertion_admit(assertion, "was checked only from the next %s on; set it before `start` to check all",
                        order->sides[FIRST].words);
        return;
    }
    char *identity = name_of(order, name, event);
    if (json_object_size(side->names) >= LEAST_KEPT_EVENTS || event_table_has_forgotten(side->happened)) {
        assertion_admit(assertion, "was checked only for the first %zu of %s", json_object_size(side->names),
                        side->words);
        order->is_given_up = true;
    }
    if (!order->is_given_up && !json_object_get(side->names, identity)) {
        json_object_set_new(side->names, identity, json_true());
        json_object_set_new(event, "identity", json_string(identity));
        int64_t *key = key_of(order, name, event);
        (name == FIRST ? judge_first : judge_second)(assertion, event, key);
        event_table_add(side->happened, key, event);
        arrfree(key);
        side->count += order->counts_messages;
    } else if (!order->is_given_up && name == FIRST) {
        doubt_namesake(assertion, event);
    }
    free(identity);
}

static void on_event(struct assertion *assertion, size_t rule, const json_t *event)
{
    struct order *order = assertion->state;
    if (rule >= SIDES || order->is_given_up)
        return;
    /* Where the nodes' clocks leave a doubt, A is taken to have come first. */
    int64_t doubt = member_number(event, "time_error");
    int64_t time = member_number(event, "time") + (rule == FIRST ? -doubt : doubt);
    arrput(order->pending, ((struct sighting){time, (enum side_name)rule, json_dumps(event, JSON_COMPACT)}));
}

static int compare_sightings(const void *first, const void *second)
{
    const struct sighting *one = first;
    const struct sighting *other = second;
    return one->time != other->time ? ORDER(one->time, other->time) : ORDER(one->side, other->side);
}

/* A flush brings every A that came before the Bs known by then. It may bring further Bs that are as early. */
static void fetch_up_to(struct assertion *assertion, int64_t horizon)
{
    const struct order *order = assertion->state;
    for (bool has_more = true; has_more;) {
        ptrdiff_t known = arrlen(order->pending);
        session_flush(assertion->session);
        has_more = false;
        for (ptrdiff_t i = known; i < arrlen(order->pending); i++)
            has_more |= order->pending[i].side == SECOND && order->pending[i].time <= horizon;
    }
}

static void on_tick(struct assertion *assertion)
{
    struct order *order = assertion->state;
    if (arrlen(order->pending) == 0)
        return;
    int64_t horizon = 0;
    FOR_EACH (sighting, order->pending)
        horizon = sighting->time > horizon ? sighting->time : horizon;
    fetch_up_to(assertion, horizon);
    order->is_given_up |= assertion->point->dropped > 0;
    qsort(order->pending, arrlenu(order->pending), sizeof *order->pending, compare_sightings);
    size_t taken = 0;
    for (; taken < arrlenu(order->pending) && order->pending[taken].time <= horizon; taken++) {
        json_t *event = json_loads(order->pending[taken].event, JSON_ALLOW_NUL, NULL);
        take(assertion, order->pending[taken].side, event);
        json_decref(event);
        free(order->pending[taken].event);
    }
    arrdeln(order->pending, 0, taken);
    if (order->is_given_up && json_array_size(assertion->rules) > 0) {
        json_array_clear(assertion->rules);
        session_update_point(assertion->session, assertion->point);
    }
}

static void note_owed(struct order *order, const json_t *event)
{
    const struct trigger *trigger = &order->sides[FIRST].trigger;
    const char *state = member_text(event_subject(event), "state");
    bool is_owed = text_equal(state, "waiting")
                       ? !waits_for(trigger, "created")
                       : waits_for(trigger, "finished") && !text_equal(state, "running");
    int64_t *key = key_of(order, FIRST, event);
    if (is_owed)
        event_table_add(order->owed, key, event);
    arrfree(key);
}

static void catch_up(struct assertion *assertion)
{
    struct order *order = assertion->state;
    for (enum side_name name = FIRST; name < SIDES && assertion->is_late; name++) {
        const struct side *side = &order->sides[name];
        const struct trigger *trigger = &side->trigger;
        bool is_datum = json_array_size(trigger->datum_events) > 0;
        if (trigger->condition || (is_datum && (side->ranks || !waits_for(trigger, "computed"))))
            continue;
        json_t *events = is_datum ? existing_data(assertion, trigger->pattern, NULL, true)
                                  : existing_computations(assertion, trigger->pattern, side->ranks);
        for (size_t i = 0; i < json_array_size(events); i++) {
            json_t *event = json_array_get(events, i);
            if (is_datum || text_equal(member_text(event_subject(event), "state"), "done"))
                take(assertion, name, event);
            else if (name == FIRST)
                note_owed(order, event);
        }
        json_decref(events);
    }
}

static void destroy(void *state)
{
    struct order *order = state;
    for (struct side *side = order->sides; side < order->sides + SIDES; side++) {
        trigger_free(&side->trigger);
        json_decref(side->ranks);
        free(side->words);
        event_table_destroy(side->happened);
        json_decref(side->names);
    }
    FOR_EACH (sighting, order->pending)
        free(sighting->event);
    arrfree(order->pending);
    event_table_destroy(order->owed);
    json_decref(order->blamed);
    free(order);
}

const struct assertion_form ORDER_FORM = {
    .on_event = on_event, .on_tick = on_tick, .catch_up = catch_up, .free_state = destroy, .explains = true};

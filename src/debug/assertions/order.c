/* A before B. The ranks tell of both, and the root goes through what they have told in the order of time.
 *
 * It is a violation if a B comes and no A that belongs with it has, and if an A comes after such a B. Of a
 * name that happens several times, the first time counts; but the second message of A goes with the second of
 * B. */
#include "base/order.h"
#include "base/text.h"
#include "debug/assertions/existing.h"
#include "debug/assertions/forms.h"
#include "debug/assertions/pairing.h"
#include "debug/session/clauses.h"
#include "debug/session/subject.h"
#include "debug/session/trigger.h"
#include "debug/session/wording.h"

/* Also the places of their rules. */
enum side_name {
    FIRST,
    SECOND,
    SIDES
};

enum {
    RECEIVER = 1
};

struct side {
    struct trigger trigger;
    json_t *ranks; /* or NULL */
    char *words;
    struct event_table *happened;
    json_t *names; /* of those */
    int64_t count; /* of its messages */
};

struct sighting {
    int64_t time;
    enum side_name side;
    char *event; /* as text, which takes a fifth of the room */
};

struct order {
    struct side sides[SIDES];
    struct pairing pairing;
    bool counts_messages;
    bool is_given_up;
    struct sighting *pending; /* a vector */
    struct event_table *owed; /* for one that was set late: the As that were known to be still to come */
    json_t *blamed;           /* the names of the Bs whose violation has been told */
};

static char *name_of(const struct order *order, enum side_name name, const json_t *event)
{
    const struct side *side = &order->sides[name];
    if (side->trigger.is_mpi)
        return text_format("%lld", (long long)side->count);
    const json_t *subject = event_subject(event);
    return text_format("%s %s", member_text(subject, "name"), member_text(subject, "label"));
}

static int64_t *key_of(const struct order *order, enum side_name name, const json_t *event)
{
    const struct side *side = &order->sides[name];
    int64_t *key = NULL;
    if (side->trigger.is_mpi) {
        arrput(key, side->count);
        return key;
    }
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

static void take(struct assertion *assertion, enum side_name name, json_t *event)
{
    struct order *order = assertion->state;
    struct side *side = &order->sides[name];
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

static bool waits_for(const struct trigger *trigger, const char *event)
{
    const json_t *events =
        json_array_size(trigger->datum_events) ? trigger->datum_events : trigger->computation_events;
    return text_equal(json_string_value(json_array_get(events, 0)), event);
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

static const struct assertion_form ORDER_FORM = {
    .on_event = on_event, .on_tick = on_tick, .catch_up = catch_up, .free_state = destroy, .explains = true};

/* Reading */

static int read_side(struct assertion *assertion, struct side *side, const char *words,
                     enum usual_moments usual, struct error *err)
{
    side->happened = event_table_create();
    side->names = json_object();
    side->words = text_trimmed(words, strlen(words));
    const char *clause = ranks_clause_find(side->words);
    if (clause && !(side->ranks = ranks_clause_read(assertion->session, clause, err)))
        return -1;
    char *head = text_trimmed(side->words, clause ? (size_t)(clause - side->words) : strlen(side->words));
    struct trigger *trigger = &side->trigger;
    int status = trigger_read(trigger, assertion->session, head, usual, err);
    free(head);
    if (json_array_size(trigger->datum_events) > 0)
        json_array_clear(trigger->computation_events);
    if (status == 0 &&
        json_array_size(trigger->datum_events) + json_array_size(trigger->computation_events) > 1)
        return fail(err, "each side of `before` takes one moment");
    return status;
}

static bool is_channel(const struct side *side)
{
    return side->trigger.is_mpi && json_array_size(side->trigger.datum_events) > 0;
}

/* Between two senders to one rank, what matters is the order in which that rank takes their messages. */
static void prefer_receipts(struct order *order)
{
    struct trigger *first = &order->sides[FIRST].trigger;
    struct trigger *second = &order->sides[SECOND].trigger;
    const struct index_range *one = first->pattern->ranges;
    const struct index_range *other = second->pattern->ranges;
    if (first->names_moments || second->names_moments || arrlen(one) <= RECEIVER || arrlen(other) <= RECEIVER)
        return;
    bool has_one_receiver = one[RECEIVER].first == one[RECEIVER].last &&
                            memcmp(&one[RECEIVER], &other[RECEIVER], sizeof *one) == 0;
    if (has_one_receiver && memcmp(one, other, sizeof *one) != 0) {
        json_array_set_new(first->datum_events, 0, json_string("used"));
        json_array_set_new(second->datum_events, 0, json_string("used"));
    }
}

static void make_rules(struct assertion *assertion, const struct order *order)
{
    assertion->rules = json_array();
    for (const struct side *side = order->sides; side < order->sides + SIDES; side++) {
        json_t *rules = trigger_rules(&side->trigger, "tell", side->ranks);
        if (side->trigger.is_mpi && !order->counts_messages)
            json_object_set_new(json_array_get(rules, 0), "limit", json_integer(1));
        json_array_extend(assertion->rules, rules);
        json_decref(rules);
    }
    /* B is kept back while the root makes sure of A. Without a client that is worth it only once, in case the
     * wrong order crashes the program. */
    json_t *keeping = rules_add_once(assertion->rules, SECOND, "stop");
    if (!assertion->is_finding && !order->sides[SECOND].trigger.is_mpi)
        json_object_del(keeping, "limit");
}

static char *meaning_of(const struct order *order)
{
    char *first = trigger_moment_words(&order->sides[FIRST].trigger);
    char *second = trigger_moment_words(&order->sides[SECOND].trigger);
    char *meaning = text_format("the first is %s before the second is %s", first, second);
    free(second);
    free(first);
    return meaning;
}

int order_read(struct assertion *assertion, const char *first, const char *second, struct error *err)
{
    struct order *order = NEW(struct order);
    *order = (struct order){.owed = event_table_create(), .blamed = json_object()};
    assertion->form = &ORDER_FORM;
    assertion->state = order;
    struct side *sides = order->sides;
    if (keyword_find(second, "before"))
        return fail(err, "an assertion has one `before`; set one for each pair");
    if (read_side(assertion, &sides[FIRST], first, MOMENTS_END, err) < 0 ||
        read_side(assertion, &sides[SECOND], second, MOMENTS_BEGINNING, err) < 0)
        return -1;
    /* The command's ranks are those of both sides, unless the first has its own. */
    if (!sides[SECOND].ranks)
        sides[SECOND].ranks = json_incref(assertion->ranks);
    if (!sides[FIRST].ranks)
        sides[FIRST].ranks = json_incref(assertion->ranks);
    order->counts_messages = is_channel(&sides[FIRST]) && is_channel(&sides[SECOND]);
    if (order->counts_messages)
        prefer_receipts(order);
    const struct pattern **names = NULL;
    for (size_t i = 0; i < SIDES && !sides[i].trigger.is_mpi; i++)
        arrput(names, sides[i].trigger.pattern);
    order->pairing = pairing_of(names, false);
    arrfree(names);
    make_rules(assertion, order);
    assertion->meaning = meaning_of(order);
    return 0;
}

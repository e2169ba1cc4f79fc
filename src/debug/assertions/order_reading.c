/* From the two sides of `before` to the rules that tell of them. */
#include "base/text.h"
#include "debug/assertions/declarations.h"
#include "debug/assertions/forms.h"
#include "debug/assertions/order.h"
#include "debug/session/clauses.h"

enum {
    RECEIVER = 1
};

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

static bool is_data_fragment(const struct side *side)
{
    return !side->trigger.is_mpi && json_array_size(side->trigger.datum_events) > 0;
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
    order->is_of_siblings =
        is_data_fragment(&sides[FIRST]) && is_data_fragment(&sides[SECOND]) &&
        names_are_siblings(assertion->session, sides[FIRST].trigger.pattern, sides[SECOND].trigger.pattern);
    const struct pattern **names = NULL;
    for (size_t i = 0; i < SIDES && !sides[i].trigger.is_mpi; i++)
        arrput(names, sides[i].trigger.pattern);
    order->pairing = pairing_of(names, false);
    arrfree(names);
    make_rules(assertion, order);
    assertion->meaning = meaning_of(order);
    if (assertion->is_late && sides[FIRST].trigger.is_mpi)
        text_append(&assertion->meaning, ", counted from now");
    return 0;
}

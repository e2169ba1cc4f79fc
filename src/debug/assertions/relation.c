/* A condition on several fragments or channels. Their values come to the root, which checks it for each
 * combination that belongs together, once the last of its values is there. */
#include "base/text.h"
#include "debug/assertions/columns.h"
#include "debug/assertions/existing.h"
#include "debug/assertions/forms.h"
#include "debug/assertions/operands.h"
#include "debug/assertions/pairing.h"
#include "debug/language/value.h"
#include "debug/session/subject.h"
#include "debug/session/wording.h"

enum {
    MOST_COMBINATIONS_OF_A_VALUE = 100 * 1000,
    SENDER = 0
};

struct relation {
    struct operands operands;
    struct pairing pairing;
    struct column *columns; /* vectors, by name */
    int64_t *message_counts;
    bool is_ambiguous; /* it cannot be told which instances belong together */
    json_t *suspects; /* violations, each [witnesses, summary], that stand unless `is_ambiguous` comes true */
    json_t *caught_up; /* the names of those that were there before, of which a rule may tell too */
};

/* One value that has come, and the search for those that belong with it. */
struct search {
    struct assertion *assertion;
    const struct relation *relation;
    size_t place;   /* of its name */
    json_t *chosen; /* an event for each name */
    size_t combinations;
};

/* A whole block is for the evaluation, not for a reply. */
static json_t *witness_of(const json_t *event)
{
    json_t *witness = json_deep_copy(event);
    json_t *value = json_object_get(json_object_get(witness, "datum"), "value");
    json_t *hex = json_object_get(value, "hex");
    if (json_string_length(hex) > 2 * (size_t)PREVIEW_BYTES)
        json_object_set_new(value, "hex", json_stringn(json_string_value(hex), 2 * (size_t)PREVIEW_BYTES));
    return witness;
}

static void judge(struct search *search)
{
    struct error err;
    int holds = operands_satisfy(&search->relation->operands, search->chosen, &err);
    search->assertion->has_applied = true;
    search->combinations++;
    if (holds < 0)
        assertion_admit(search->assertion, "could not be evaluated everywhere: %s", err.text);
    if (holds != 0)
        return;
    json_t *witnesses = json_array();
    char *summary = NULL;
    for (size_t i = 0; i < json_array_size(search->chosen); i++) {
        json_t *witness = witness_of(json_array_get(search->chosen, i));
        char *words = datum_words(json_object_get(witness, "datum"));
        text_append(&summary, "%s%s", i ? ", " : "", words);
        free(words);
        json_array_insert_new(witnesses, i == search->place ? 0 : json_array_size(witnesses), witness);
    }
    const struct relation *relation = search->relation;
    if (relation->message_counts || !relation->columns[0].by_key || search->assertion->is_catching_up)
        assertion_violate(search->assertion, witnesses, summary);
    else
        json_array_append_new(relation->suspects, json_pack("[oo]", witnesses, json_taking_text(summary)));
}

/* The values of a suspect may be of two calls, while the news of a second call is still on its way. */
static void on_tick(struct assertion *assertion)
{
    struct relation *relation = assertion->state;
    if (json_array_size(relation->suspects) == 0)
        return;
    session_flush(assertion->session);
    for (size_t i = 0; i < json_array_size(relation->suspects) && !relation->is_ambiguous; i++) {
        const json_t *suspect = json_array_get(relation->suspects, i);
        assertion_violate(assertion, json_incref(json_array_get(suspect, 0)),
                          text_copy(json_string_value(json_array_get(suspect, 1))));
    }
    json_array_clear(relation->suspects);
}

static int64_t *longer_key(const int64_t *key, const json_t *other)
{
    int64_t *longer = NULL;
    FOR_EACH (number, key)
        arrput(longer, *number);
    for (size_t i = arrlenu(key); i < json_array_size(other); i++)
        arrput(longer, json_integer_value(json_array_get(other, i)));
    return longer;
}

/* Or NULL. */
static const json_t *chosen_sibling(const struct search *search, size_t place)
{
    const struct column *columns = search->relation->columns;
    size_t eldest = columns[place].eldest;
    if (eldest == columns[search->place].eldest)
        return json_array_get(search->chosen, search->place);
    return eldest < place ? json_array_get(search->chosen, eldest) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as there are names
static void combine(struct search *search, size_t place, const int64_t *key)
{
    place += place == search->place;
    if (place >= json_array_size(search->chosen)) {
        judge(search);
        return;
    }
    json_t *found = column_find(&search->relation->columns[place], chosen_sibling(search, place), key,
                                MOST_COMBINATIONS_OF_A_VALUE);
    for (size_t i = 0; i < json_array_size(found) && search->combinations < MOST_COMBINATIONS_OF_A_VALUE;
         i++) {
        const json_t *entry = json_array_get(found, i);
        json_array_set(search->chosen, place, json_object_get(entry, "event"));
        int64_t *longer = longer_key(key, json_object_get(entry, "key"));
        combine(search, place + 1, longer);
        arrfree(longer);
    }
    json_decref(found);
}

static int64_t *key_of(struct relation *relation, size_t place, const json_t *datum)
{
    int64_t *key = NULL;
    if (relation->message_counts) {
        arrput(key, relation->message_counts[place]++);
        return key;
    }
    int32_t *indices = subject_indices(datum, NULL);
    pairing_extend_key(relation->pairing, relation->operands.names[place], indices, &key);
    arrfree(indices);
    return key;
}

static void note_instance(struct assertion *assertion, size_t place, const json_t *event)
{
    struct relation *relation = assertion->state;
    const struct column *other = columns_note_instance(assertion->session, relation->columns, place, event);
    if (!other)
        return;
    relation->is_ambiguous = true;
    assertion_admit(assertion,
                    "was given up, as several calls or iterations have their own %s, and it is not known "
                    "which %s goes with which; check it `at` a statement that has both",
                    relation->columns[place].name->word, other->name->word);
}

static void take(struct assertion *assertion, struct relation *relation, size_t place, const json_t *event)
{
    if (!relation->message_counts)
        note_instance(assertion, place, event);
    if (relation->is_ambiguous)
        return;
    int64_t *key = key_of(relation, place, json_object_get(event, "datum"));
    struct search search = {assertion, relation, place, json_array(), 0};
    for (size_t i = 0; i < arrlenu(relation->columns); i++)
        json_array_append(search.chosen, (json_t *)event);
    combine(&search, 0, key);
    json_decref(search.chosen);
    if (search.combinations >= MOST_COMBINATIONS_OF_A_VALUE)
        assertion_admit(assertion, "has compared some value with only %d others",
                        MOST_COMBINATIONS_OF_A_VALUE);
    if (!column_add(&relation->columns[place], key, event))
        assertion_admit(assertion, "has compared values only with the latest %d, or %d MB, of the others",
                        LEAST_KEPT_EVENTS, LEAST_KEPT_MEGABYTES);
    arrfree(key);
}

static char *identity_of(size_t place, const json_t *event)
{
    const json_t *datum = json_object_get(event, "datum");
    return text_format("%zu %lld %s", place, (long long)member_number(datum, "instance"),
                       member_text(datum, "name"));
}

static void on_event(struct assertion *assertion, size_t rule, const json_t *event)
{
    struct relation *relation = assertion->state;
    char *identity = identity_of(rule, event);
    /* Once a message is missing, the later ones would be paired wrongly. */
    bool is_out_of_step = relation->message_counts && assertion->point->dropped > 0;
    if (!json_object_get(relation->caught_up, identity) && !is_out_of_step)
        take(assertion, relation, rule, event);
    free(identity);
}

static void take_existing(struct assertion *assertion, size_t place, const json_t *events)
{
    struct relation *relation = assertion->state;
    for (size_t i = 0; i < json_array_size(events); i++) {
        char *identity = identity_of(place, json_array_get(events, i));
        if (!json_object_get(relation->caught_up, identity))
            take(assertion, relation, place, json_array_get(events, i));
        json_object_set_new(relation->caught_up, identity, json_true());
        free(identity);
    }
}

static void catch_up(struct assertion *assertion)
{
    struct relation *relation = assertion->state;
    json_t *by_name = json_array();
    for (size_t place = 0; place < arrlenu(relation->columns); place++) {
        json_t *events = existing_data(assertion, relation->operands.names[place], assertion->ranks, false);
        for (size_t i = 0; i < json_array_size(events); i++)
            note_instance(assertion, place, json_array_get(events, i));
        json_array_append_new(by_name, events);
    }
    for (size_t place = 0; place < json_array_size(by_name); place++)
        take_existing(assertion, place, json_array_get(by_name, place));
    json_decref(by_name);
}

static void destroy(void *state)
{
    struct relation *relation = state;
    operands_free(&relation->operands);
    columns_destroy(relation->columns);
    arrfree(relation->message_counts);
    json_decref(relation->suspects);
    json_decref(relation->caught_up);
    free(relation);
}

static const struct assertion_form RELATION_FORM = {
    .on_event = on_event, .on_tick = on_tick, .catch_up = catch_up, .free_state = destroy};

static struct relation *create(struct session *session, const char *condition, struct error *err)
{
    struct relation *relation = NEW(struct relation);
    relation->suspects = json_array();
    relation->caught_up = json_object();
    if (operands_read(&relation->operands, session, condition, err) < 0) {
        destroy(relation);
        return NULL;
    }
    struct pattern *const *names = relation->operands.names;
    relation->columns = columns_create(session, names);
    for (size_t i = 0; i < arrlenu(names) && session_model(session) == FOR_MPI; i++)
        arrput(relation->message_counts, 0);
    relation->pairing = pairing_of((const struct pattern *const *)names, true);
    return relation;
}

static int read_as_local(struct assertion *assertion, const struct operands *operands, const char *condition,
                         struct error *err)
{
    bool is_mpi = session_model(assertion->session) == FOR_MPI;
    if (!operands->names && (!is_mpi || !operands->places))
        return fail(err, "the condition names no %s", is_mpi ? "channel and no payload" : "data fragment");
    char *trigger = operands->names ? pattern_words(operands->names[0]) : text_copy("message");
    text_append(&trigger, is_mpi ? " sent" : " computed");
    int status = local_read(assertion, condition, trigger, true, err);
    free(trigger);
    return status;
}

static bool has_one_sender(const struct pattern *channel)
{
    return channel->ranges && channel->ranges[SENDER].first == channel->ranges[SENDER].last;
}

int relation_read(struct assertion *assertion, const char *condition, struct error *err)
{
    struct relation *relation = create(assertion->session, condition, err);
    if (!relation)
        return -1;
    if (arrlen(relation->operands.names) < 2) {
        int status = read_as_local(assertion, &relation->operands, condition, err);
        destroy(relation);
        return status;
    }
    assertion->form = &RELATION_FORM;
    assertion->state = relation;
    assertion->rules = json_array();
    FOR_EACH (name, relation->operands.names) {
        if (relation->message_counts && !has_one_sender(*name))
            return fail(err, "to be compared with another, a channel needs one sender, as in 0->1");
        json_array_append_new(assertion->rules, json_pack("{s:s, s:s, s:[s], s:o, s:b, s:O*}", "action",
                                                          "tell", "subject", "datum", "events", "computed",
                                                          "pattern", json_taking_text(pattern_words(*name)),
                                                          "whole", true, "ranks", assertion->ranks));
    }
    assertion->meaning =
        text_copy(relation->message_counts
                      ? "checked for the channels' first messages from now, their second, and so on"
                      : "checked when all of its fragments are computed");
    return 0;
}

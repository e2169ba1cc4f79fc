#include "debug/inspection/data.h"

#include "base/text.h"
#include "debug/inspection/inquiry.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_INSTANCES = 20
};

static bool is_in_state(const json_t *datum, const char *state)
{
    return text_equal(member_text(datum, "state"), state);
}

bool datum_is_written(const json_t *datum)
{
    return is_in_state(datum, "stored") || is_in_state(datum, "copied") || is_in_state(datum, "gone");
}

bool pattern_names_one(const struct pattern *pattern)
{
    struct pattern closed = *pattern;
    closed.is_open = pattern->is_open && arrlen(pattern->ranges) > 0;
    return pattern_is_exact(&closed);
}

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    if (json_object_get(from, key))
        json_object_set(to, key, json_object_get(from, key));
}

/* The home has the say on the state, and a holder on the value. */
static void absorb(json_t *datum, const json_t *entry)
{
    json_t *item = json_object_get(entry, "item");
    json_t *ranks = json_object_get(entry, "ranks");
    json_object_update_missing(datum, item);
    bool is_overtaken = is_in_state(item, "awaited") && json_object_get(datum, "home");
    if (!is_in_state(item, "copied") && !is_overtaken) {
        copy_member(datum, item, "state");
        copy_member(datum, item, "reads_left");
        copy_member(datum, item, "writer");
        json_object_set(datum, "home", ranks);
    }
    if (is_in_state(item, "awaited"))
        json_object_set_new(datum, "is_awaited", json_true());
    if (json_object_get(item, "holds")) {
        copy_member(datum, item, "value");
        json_object_set_new(datum, "ranks", ranks_union(json_object_get(datum, "ranks"), ranks));
    }
    json_object_del(datum, "holds");
}

json_t *data_find(struct session *session, json_t *request, const json_t *ranks, struct error *err)
{
    json_t *answer = inquire(session, request, ranks, err);
    if (!answer)
        return NULL;
    json_t *data = json_array();
    json_t *datum = NULL;
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(answer, "items"), place, entry) {
        const json_t *key = json_object_get(json_object_get(entry, "item"), "key");
        /* The latest message that a sender knows need not be the receiver's. */
        if (session_model(session) == FOR_MPI || !json_equal(key, json_object_get(datum, "key"))) {
            datum = json_pack("{s[]}", "ranks");
            json_array_append_new(data, datum);
        }
        absorb(datum, entry);
    }
    data_give_titles(data);
    json_object_del(answer, "items");
    json_object_set_new(answer, "data", data);
    return answer;
}

json_t *data_with_key(struct session *session, const json_t *key, struct error *err)
{
    json_t *request = inquiry_request("data", NULL, 1);
    json_object_set_new(request, "key", json_deep_copy(key));
    json_t *found = data_find(session, request, NULL, err);
    if (!found)
        return NULL;
    json_t *datum = json_incref(json_array_get(json_object_get(found, "data"), 0));
    json_decref(found);
    return datum ? datum : json_null();
}

json_t *data_possible(struct session *session, const struct pattern *name, struct error *err)
{
    struct pattern closed = *name;
    closed.is_open = false;
    json_t *answer = inquire(session, inquiry_request("instances", &closed, MOST_INSTANCES), NULL, err);
    if (!answer)
        return NULL;
    json_t *data = json_array();
    const json_t *latest_key = NULL;
    json_int_t likelihood = member_number(folded_item(answer, 0), "likelihood");
    for (size_t i = 0; folded_item(answer, i); i++) {
        json_t *datum = json_object_get(folded_item(answer, i), "datum");
        const json_t *key = json_object_get(datum, "key");
        if (member_number(folded_item(answer, i), "likelihood") == likelihood && !json_equal(key, latest_key))
            json_array_append(data, datum);
        latest_key = key;
    }
    json_decref(answer);
    data_give_titles(data);
    return data;
}

static char *qualified_name(const json_t *datum, bool with_sub, bool with_instance)
{
    const char *name = member_text(datum, "name");
    const char *sub = with_sub ? member_text(datum, "sub") : "";
    int word_length = (int)strcspn(name, "[");
    char *words = text_format("%s%s%.*s", sub, *sub ? "." : "", word_length, name);
    if (with_instance)
        text_append(&words, "@%llu", (unsigned long long)member_number(datum, "instance"));
    text_append(&words, "%s", name + word_length);
    return words;
}

char *datum_full_name(const json_t *datum)
{
    return qualified_name(datum, true, true);
}

static bool have_same_word(const json_t *first, const json_t *second)
{
    const char *name = member_text(first, "name");
    const char *other = member_text(second, "name");
    size_t length = strcspn(name, "[");
    return length == strcspn(other, "[") && strncmp(name, other, length) == 0;
}

static char *title_among(const json_t *datum, const json_t *data)
{
    bool needs_sub = false;
    bool needs_instance = false;
    for (size_t i = 0; i < json_array_size(data); i++) {
        const json_t *other = json_array_get(data, i);
        if (!have_same_word(datum, other))
            continue;
        if (!text_equal(member_text(datum, "sub"), member_text(other, "sub")))
            needs_sub = true;
        else if (member_number(datum, "instance") != member_number(other, "instance"))
            needs_instance = true;
    }
    bool is_message =
        !json_object_get(datum, "sub") && text_starts_with(member_text(datum, "name"), "message[");
    return is_message ? datum_name(datum) : qualified_name(datum, needs_sub, needs_instance);
}

void data_give_titles(json_t *data)
{
    size_t place = 0;
    json_t *datum = NULL;
    json_array_foreach (data, place, datum)
        json_object_set_new(datum, "title", json_taking_text(title_among(datum, data)));
}

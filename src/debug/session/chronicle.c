/* An event is kept as the text of its JSON, which takes a fifth of the room. */
#include "debug/session/chronicle.h"

#include "base/order.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/subject.h"
#include "debug/session/wording.h"

struct dated {
    json_int_t time;
    size_t arrival;
    json_t *event;
};

/* {"events": a ring of texts, "count": how many were ever added, "lost": {POINT: COUNT}} */
static json_t *chronicle_of(struct session *session)
{
    static const char KEY;
    json_t **chronicle = session_memory(session, &KEY);
    if (!*chronicle)
        *chronicle = json_pack("{s:[], s:i, s:{}}", "events", "count", 0, "lost");
    return *chronicle;
}

void chronicle_add(struct session *session, const json_t *event)
{
    json_t *chronicle = chronicle_of(session);
    json_t *events = json_object_get(chronicle, "events");
    size_t count = (size_t)member_number(chronicle, "count");
    json_t *text = json_taking_text(json_dumps(event, JSON_COMPACT));
    if (count < MOST_CHRONICLED_EVENTS)
        json_array_append_new(events, text);
    else
        json_array_set_new(events, count % MOST_CHRONICLED_EVENTS, text);
    json_integer_set(json_object_get(chronicle, "count"), (json_int_t)count + 1);
}

void chronicle_note_loss(struct session *session, unsigned point, uint64_t count)
{
    char *key = text_format("%u", point);
    json_object_set_new(json_object_get(chronicle_of(session), "lost"), key, json_integer((json_int_t)count));
    free(key);
}

size_t chronicle_count_forgotten(struct session *session)
{
    const json_t *chronicle = chronicle_of(session);
    return (size_t)member_number(chronicle, "count") - json_array_size(json_object_get(chronicle, "events"));
}

size_t chronicle_count_lost(struct session *session)
{
    size_t lost = 0;
    const char *point = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(chronicle_of(session), "lost"), point, count)
        lost += (size_t)json_integer_value(count);
    return lost;
}

/* Two watches may see one event. Of equal events, only those of the rule that has seen the most are kept, and
 * so as many as really happened. */
static bool is_new(json_t *counts, json_t *event)
{
    char *rule = text_format("%lld", (long long)member_number(event, "rule"));
    json_t *bare = json_copy(event);
    json_object_del(bare, "rule");
    json_object_del(bare, "time");
    char *key = json_dumps(bare, JSON_COMPACT | JSON_SORT_KEYS);
    if (!json_object_get(counts, key))
        json_object_set_new(counts, key, json_object());
    json_t *by_rule = json_object_get(counts, key);
    json_int_t count = member_number(by_rule, rule) + 1;
    json_object_set_new(by_rule, rule, json_integer(count));
    bool is_most = count > member_number(by_rule, "most");
    if (is_most)
        json_object_set_new(by_rule, "most", json_integer(count));
    free(key);
    json_decref(bare);
    free(rule);
    return is_most;
}

static int compare_dated(const void *first, const void *second)
{
    const struct dated *one = first;
    const struct dated *other = second;
    return one->time != other->time ? ORDER(one->time, other->time) : ORDER(one->arrival, other->arrival);
}

static struct dated *select_events(const json_t *texts, const struct pattern *pattern, const json_t *ranks)
{
    struct dated *selected = NULL;
    for (size_t i = 0; i < json_array_size(texts); i++) {
        json_t *event = json_loads(json_string_value(json_array_get(texts, i)), JSON_ALLOW_NUL, NULL);
        if (ranks_have(ranks, (int)member_number(event, "rank")) &&
            (!pattern || subject_fits(event_subject(event), pattern)))
            arrput(selected, ((struct dated){member_number(event, "time"), i, event}));
        else
            json_decref(event);
    }
    if (selected)
        qsort(selected, arrlenu(selected), sizeof *selected, compare_dated);
    return selected;
}

json_t *chronicle_find(struct session *session, const struct pattern *pattern, const json_t *ranks)
{
    struct dated *selected = select_events(json_object_get(chronicle_of(session), "events"), pattern, ranks);
    json_t *events = json_array();
    json_t *counts = json_object();
    FOR_EACH (dated, selected) {
        if (is_new(counts, dated->event))
            json_array_append(events, dated->event);
        json_decref(dated->event);
    }
    json_decref(counts);
    arrfree(selected);
    return events;
}

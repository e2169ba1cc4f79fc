#include "debug/session/activity.h"

#include "base/memory.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

static const struct {
    const char *count;
    const char *ranks; /* or NULL */
} MEASURES[] = {
    {"running", "running_on"},   {"ready", "ready_on"}, {"held", "held_on"}, {"stopped", "stopped_on"},
    {"stepping", "stepping_on"}, {"sent", NULL},        {"received", NULL},
};

static void add_count(json_t *sums, const char *key, json_int_t count)
{
    json_object_set_new(sums, key, json_integer(member_number(sums, key) + count));
}

static void add_ranks(json_t *sums, const char *key, const json_t *ranks)
{
    json_object_set_new(sums, key, ranks_union(json_object_get(sums, key), ranks));
}

static void reduce(json_t *folded, const json_t *answer)
{
    for (size_t i = 0; i < COUNT_OF(MEASURES); i++) {
        add_count(folded, MEASURES[i].count, member_number(answer, MEASURES[i].count));
        if (MEASURES[i].ranks)
            add_ranks(folded, MEASURES[i].ranks, json_object_get(answer, MEASURES[i].ranks));
    }
    add_ranks(folded, "answered", json_object_get(answer, "answered"));
}

static void add_item(json_t *sums, const json_t *item, const json_t *ranks)
{
    for (size_t i = 0; i < COUNT_OF(MEASURES); i++) {
        const json_t *value = json_object_get(item, MEASURES[i].count);
        json_int_t count = json_is_true(value) ? 1 : json_integer_value(value);
        add_count(sums, MEASURES[i].count, count * (json_int_t)ranks_count(ranks));
        if (count > 0 && MEASURES[i].ranks)
            add_ranks(sums, MEASURES[i].ranks, ranks);
    }
    add_ranks(sums, "answered", ranks);
}

static json_t *answer(struct desk *desk, const json_t *body, const json_t *ranks)
{
    json_t *folded = desk_ask_guests(desk, body, ranks);
    json_t *sums = json_object();
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry)
        add_item(sums, json_object_get(entry, "item"), json_object_get(entry, "ranks"));
    json_decref(folded);
    return sums;
}

const struct question ACTIVITY_QUESTION = {"activity", answer, reduce};

json_t *activity_ask(struct debug_job *job, const json_t *ranks)
{
    json_t *answered = job_ask(job, &ACTIVITY_QUESTION, json_pack("{s:s}", "op", "activity"), ranks);
    /* So that every member is there, even if no node has answered. */
    json_t *sums = json_object();
    reduce(sums, answered);
    json_decref(answered);
    return sums;
}

#include "debug/inspection/writer_map.h"

#include "base/text.h"
#include "debug/inspection/inquiry.h"
#include "debug/session/wording.h"

enum {
    /* Most chains are short, so few links are fetched at first, and more each time. */
    FIRST_LINKS = 250,
    MOST_LINKS = 4000,
    LEAST_SHARE = 50,
    /* The kind and the instance come before the indices. */
    KEY_INDICES = 2
};

struct writer_map {
    struct session *session;
    json_t *by_output;   /* LINKs, by the texts of keys */
    json_t *by_instance; /* arrays of {"link", "range"}, from the latest answer */
    json_t *all;         /* keeps the links alive */
    json_t *latest_key;  /* that was asked about */
    size_t links_at_once;
    bool is_whole;
    bool has_gaps;
};

struct writer_map *writer_map_create(struct session *session)
{
    struct writer_map *map = NEW(struct writer_map);
    *map = (struct writer_map){.session = session,
                               .by_output = json_object(),
                               .by_instance = json_object(),
                               .all = json_array(),
                               .links_at_once = FIRST_LINKS};
    return map;
}

void writer_map_destroy(struct writer_map *map)
{
    json_decref(map->by_output);
    json_decref(map->by_instance);
    json_decref(map->all);
    json_decref(map->latest_key);
    free(map);
}

bool writer_map_has_gaps(const struct writer_map *map)
{
    return map->has_gaps;
}

char *key_as_member(const json_t *key)
{
    char *text = json_dumps(key, JSON_COMPACT);
    return text ? text : text_copy("");
}

static json_int_t number_at(const json_t *array, size_t place)
{
    return json_integer_value(json_array_get(array, place));
}

static char *instance_text(const json_t *key)
{
    return text_format("%lld %lld", (long long)number_at(key, 0), (long long)number_at(key, 1));
}

static void add_link(struct writer_map *map, json_t *link)
{
    size_t place = 0;
    json_t *part = NULL;
    json_array_foreach (json_object_get(link, "writes"), place, part) {
        char *text = key_as_member(json_object_get(part, "key"));
        if (!json_object_get(map->by_output, text))
            json_object_set(map->by_output, text, link);
        free(text);
    }
    json_array_foreach (json_object_get(link, "may_write"), place, part) {
        char *text = instance_text(json_object_get(part, "key"));
        if (!json_object_get(map->by_instance, text))
            json_object_set_new(map->by_instance, text, json_array());
        json_array_append_new(json_object_get(map->by_instance, text),
                              json_pack("{sOsO}", "link", link, "range", part));
        free(text);
    }
}

static json_t *next_request(struct writer_map *map, const json_t *key)
{
    int size = job_size(session_job(map->session));
    size_t share = map->links_at_once / (size_t)(size > 0 ? size : 1);
    json_t *request = inquiry_request("writers", NULL, map->links_at_once);
    json_object_set_new(request, "share",
                        json_integer((json_int_t)(share > LEAST_SHARE ? share : LEAST_SHARE)));
    json_object_set_new(request, "from", json_pack("{so*}", "key", map->latest_key));
    map->latest_key = json_deep_copy(key);
    json_object_set(request, "key", map->latest_key);
    if (map->links_at_once < MOST_LINKS)
        map->links_at_once *= 2;
    return request;
}

static int learn_around(struct writer_map *map, const json_t *key, struct error *err)
{
    json_t *answer = inquire(map->session, next_request(map, key), NULL, err);
    if (!answer)
        return -1;
    json_object_clear(map->by_instance);
    json_t *entries = json_object_get(answer, "items");
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, place, entry) {
        json_t *link = json_object_get(entry, "item");
        json_object_del(link, "key");
        json_object_set(link, "ranks", json_object_get(entry, "ranks"));
        add_link(map, link);
    }
    map->is_whole = (json_int_t)json_array_size(entries) == inquiry_count(answer, "unfinished");
    map->has_gaps |= !inquiry_is_complete(map->session, answer);
    json_decref(answer);
    return 0;
}

static bool range_has(const json_t *range, const json_t *key)
{
    const json_t *first = json_object_get(range, "key");
    const json_t *last = json_object_get(range, "last");
    size_t size = json_array_size(first);
    bool is_open = json_is_true(json_object_get(range, "is_open"));
    if (json_array_size(key) < size || (json_array_size(key) > size && !is_open))
        return false;
    for (size_t i = KEY_INDICES; i < size; i++) {
        if (number_at(key, i) < number_at(first, i) || number_at(key, i) > number_at(last, i - KEY_INDICES))
            return false;
    }
    return true;
}

static bool range_is_one_key(const json_t *range)
{
    const json_t *first = json_object_get(range, "key");
    for (size_t i = KEY_INDICES; i < json_array_size(first); i++) {
        if (number_at(first, i) != number_at(json_object_get(range, "last"), i - KEY_INDICES))
            return false;
    }
    return !json_is_true(json_object_get(range, "is_open"));
}

static bool needs(const json_t *link, const json_t *key)
{
    const json_t *inputs = json_object_get(link, "needs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        if (json_equal(json_object_get(json_array_get(inputs, i), "key"), key))
            return true;
    }
    return false;
}

/* From the least to the most. One that can go on may write it, whatever the others wait for. */
enum promise {
    NO_WRITER,
    WAITS_FOR_IT_ITSELF,
    WAITS_AND_MIGHT,
    WAITS_AND_NAMES_IT,
    CAN_GO_ON
};

static enum promise promise_of(struct writer writer, const json_t *key)
{
    if (!writer.link)
        return NO_WRITER;
    if (!text_equal(member_text(writer.link, "state"), "waiting"))
        return CAN_GO_ON;
    if (needs(writer.link, key))
        return WAITS_FOR_IT_ITSELF;
    return writer.is_certain ? WAITS_AND_NAMES_IT : WAITS_AND_MIGHT;
}

static struct writer find_possible_writer(const struct writer_map *map, const json_t *key)
{
    char *text = instance_text(key);
    struct writer best = {0};
    size_t place = 0;
    json_t *candidate = NULL;
    json_array_foreach (json_object_get(map->by_instance, text), place, candidate) {
        const json_t *range = json_object_get(candidate, "range");
        if (!range_has(range, key))
            continue;
        struct writer writer = {json_object_get(candidate, "link"), range_is_one_key(range)};
        if (promise_of(writer, key) > promise_of(best, key))
            best = writer;
    }
    free(text);
    json_array_append(map->all, best.link);
    return best;
}

int writer_map_find_writer(struct writer_map *map, const json_t *key, struct writer *writer,
                           struct error *err)
{
    char *text = key_as_member(key);
    int status = 0;
    if (!map->is_whole && !json_object_get(map->by_output, text))
        status = learn_around(map, key, err);
    *writer = (struct writer){json_object_get(map->by_output, text), true};
    free(text);
    if (status == 0 && !writer->link)
        *writer = find_possible_writer(map, key);
    return status;
}

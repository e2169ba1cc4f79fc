#include "debug/assertions/pairing.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    UNBOUNDED = -1
};

static bool is_free(struct index_range range)
{
    return range.first != range.last;
}

/* A vector, with the length of each range and wildcard. */
static int64_t *free_lengths(const struct pattern *name)
{
    int64_t *lengths = NULL;
    FOR_EACH (range, name->ranges) {
        bool is_bounded = range->first != INT32_MIN && range->last != INT32_MAX;
        if (is_free(*range))
            arrput(lengths, is_bounded ? (int64_t)range->last - range->first + 1 : UNBOUNDED);
    }
    return lengths;
}

struct pairing pairing_of(const struct pattern *const *names, bool has_open_indices)
{
    struct pairing pairing = {SIZE_MAX, has_open_indices};
    int64_t *known = NULL;
    FOR_EACH (name, names) {
        int64_t *lengths = free_lengths(*name);
        for (size_t i = 0; i < arrlenu(lengths); i++) {
            if (i == arrlenu(known))
                arrput(known, lengths[i]);
            else if (known[i] != lengths[i] && i < pairing.depth)
                pairing.depth = i;
        }
        arrfree(lengths);
    }
    arrfree(known);
    return pairing;
}

void pairing_extend_key(struct pairing pairing, const struct pattern *name, const int32_t *indices,
                        int64_t **key)
{
    size_t length = 0;
    for (size_t i = 0; i < arrlenu(indices) && length < pairing.depth; i++) {
        bool is_spelt = i < arrlenu(name->ranges);
        if (is_spelt ? !is_free(name->ranges[i]) : !pairing.has_open_indices)
            continue;
        int64_t start = is_spelt && name->ranges[i].first != INT32_MIN ? name->ranges[i].first : 0;
        arrput(*key, indices[i] - start);
        length++;
    }
}

/* The table */

/* Entries are texts of JSON, which take a fifth of the room. */
struct shelf {
    char *key;
    struct entries {
        const char **exact;  /* vectors: those with this key, */
        const char **longer; /* and those whose key begins with it */
    } value;
};

struct generation {
    struct shelf *shelves;
    char **entries; /* a vector, which owns them */
    size_t bytes;
};

/* When the young generation is full, the old one is forgotten. */
struct event_table {
    struct generation young;
    struct generation old;
    bool has_forgotten;
};

static void generation_free(struct generation *generation)
{
    for (ptrdiff_t i = 0; i < shlen(generation->shelves); i++) {
        arrfree(generation->shelves[i].value.exact);
        arrfree(generation->shelves[i].value.longer);
    }
    shfree(generation->shelves);
    texts_free(generation->entries);
}

struct event_table *event_table_create(void)
{
    return NEW(struct event_table);
}

void event_table_destroy(struct event_table *table)
{
    if (!table)
        return;
    generation_free(&table->young);
    generation_free(&table->old);
    free(table);
}

static struct entries *entries_at(const struct generation *generation, const char *words)
{
    struct shelf *shelves = generation->shelves;
    ptrdiff_t place = shelves ? shgeti(shelves, words) : -1;
    return place >= 0 ? &shelves[place].value : NULL;
}

static void shelve(struct generation *generation, const char *words, const char *entry, bool is_exact)
{
    if (!generation->shelves)
        sh_new_strdup(generation->shelves);
    if (!entries_at(generation, words))
        shput(generation->shelves, words, (struct entries){0});
    struct entries *entries = entries_at(generation, words);
    if (is_exact)
        arrput(entries->exact, entry);
    else
        arrput(entries->longer, entry);
}

void event_table_add(struct event_table *table, const int64_t *key, const json_t *event)
{
    struct generation *young = &table->young;
    if (arrlen(young->entries) >= LEAST_KEPT_EVENTS || young->bytes >= LEAST_KEPT_BYTES) {
        table->has_forgotten |= table->old.entries != NULL;
        generation_free(&table->old);
        table->old = *young;
        *young = (struct generation){0};
    }
    json_t *numbers = json_array();
    FOR_EACH (number, key)
        json_array_append_new(numbers, json_integer(*number));
    json_t *pair = json_pack("{s:o, s:O}", "key", numbers, "event", event);
    char *entry = json_dumps(pair, JSON_COMPACT);
    json_decref(pair);
    arrput(young->entries, entry);
    young->bytes += strlen(entry);

    char *words = text_copy("");
    FOR_EACH (number, key) {
        shelve(young, words, entry, false);
        text_append(&words, "%" PRId64 " ", *number);
    }
    shelve(young, words, entry, true);
    free(words);
}

static void gather(json_t *found, const char *const *entries, size_t most)
{
    for (size_t i = 0; i < arrlenu(entries) && json_array_size(found) < most; i++)
        json_array_append_new(found, json_loads(entries[i], JSON_ALLOW_NUL, NULL));
}

static void find_in(const struct generation *generation, const int64_t *key, size_t most, json_t *found)
{
    char *words = text_copy("");
    for (size_t length = 0; length <= arrlenu(key); length++) {
        const struct entries *entries = entries_at(generation, words);
        if (!entries)
            break;
        gather(found, entries->exact, most);
        if (length == arrlenu(key))
            gather(found, entries->longer, most);
        else
            text_append(&words, "%" PRId64 " ", key[length]);
    }
    free(words);
}

json_t *event_table_find(const struct event_table *table, const int64_t *key, size_t most)
{
    json_t *found = json_array();
    find_in(&table->old, key, most, found);
    find_in(&table->young, key, most, found);
    return found;
}

bool event_table_has_forgotten(const struct event_table *table)
{
    return table->has_forgotten;
}

#include "debug/inspection/listings.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    /* A datum's home and its other holders describe it differently. */
    ENTRIES_FOR_EACH_KEY = 4
};

static const json_t *key_of(const json_t *entry)
{
    return json_object_get(json_object_get(entry, "item"), "key");
}

static json_int_t first_rank(const json_t *entry)
{
    return ranks_first(json_object_get(entry, "ranks"));
}

static int compare_keys(const json_t *first, const json_t *second)
{
    for (size_t i = 0; i < json_array_size(first) && i < json_array_size(second); i++) {
        int order = ORDER(json_integer_value(json_array_get(first, i)),
                          json_integer_value(json_array_get(second, i)));
        if (order)
            return order;
    }
    return ORDER(json_array_size(first), json_array_size(second));
}

static int compare_entries(const void *first_entry, const void *second_entry)
{
    const json_t *first = *(json_t *const *)first_entry;
    const json_t *second = *(json_t *const *)second_entry;
    int order = compare_keys(key_of(first), key_of(second));
    return order ? order : ORDER(first_rank(first), first_rank(second));
}

static void add_ranks(json_t *object, const char *key, const json_t *ranks)
{
    json_object_set_new(object, key, ranks_union(json_object_get(object, key), ranks));
}

static bool joins_an_equal(json_t *kept, size_t from, const json_t *entry)
{
    for (size_t i = from; i < json_array_size(kept); i++) {
        json_t *other = json_array_get(kept, i);
        if (json_equal(json_object_get(other, "item"), json_object_get(entry, "item"))) {
            add_ranks(other, "ranks", json_object_get(entry, "ranks"));
            return true;
        }
    }
    return false;
}

static void keep_first(json_t *merged)
{
    json_t *all = json_object_get(merged, "items");
    size_t count = json_array_size(all);
    json_t **sorted = (json_t **)allocate(count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_array_get(all, i);
    qsort((void *)sorted, count, sizeof(json_t *), compare_entries);

    size_t most = (size_t)member_number(merged, "most");
    json_t *kept = json_array();
    size_t keys = 0;
    size_t first_with_key = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_keys(key_of(sorted[i - 1]), key_of(sorted[i])) != 0) {
            keys++;
            first_with_key = json_array_size(kept);
        }
        if (keys <= most && !joins_an_equal(kept, first_with_key, sorted[i]) &&
            json_array_size(kept) < most * ENTRIES_FOR_EACH_KEY)
            json_array_append_new(kept, json_copy(sorted[i]));
    }
    free((void *)sorted);
    json_object_set_new(merged, "items", kept);
}

static json_int_t combine_counts(const char *name, const json_t *known, json_int_t count, json_int_t times)
{
    json_int_t before = json_integer_value(known);
    if (text_equal(name, "least"))
        return known && before < count ? before : count;
    if (text_equal(name, "greatest"))
        return known && before > count ? before : count;
    uint64_t wrapped = (uint64_t)before + (uint64_t)count * (uint64_t)times;
    return (json_int_t)wrapped;
}

// NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth of what it reads
void tally_merge(json_t *sums, json_t *tally, json_int_t times)
{
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach (tally, name, member) {
        json_t *known = json_object_get(sums, name);
        if (!json_is_object(member)) {
            json_object_set_new(sums, name,
                                json_integer(combine_counts(name, known, json_integer_value(member), times)));
            continue;
        }
        if (!known)
            json_object_set_new(sums, name, json_object());
        tally_merge(json_object_get(sums, name), member, times);
    }
}

static void add_rest(json_t *merged, const json_t *other)
{
    json_object_set_new(merged, "more",
                        json_integer(member_number(merged, "more") + member_number(other, "more")));
    add_ranks(merged, "answered", json_object_get(other, "answered"));
    if (json_array_size(json_object_get(merged, "errors")) == 0)
        json_object_set_new(merged, "errors", json_deep_copy(json_object_get(other, "errors")));
}

json_t *listings_merge(json_t *folded, size_t most)
{
    json_t *merged = json_pack("{s[]s{}sI}", "items", "tally", "most", (json_int_t)most);
    size_t place = 0;
    json_t *listing = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, listing) {
        json_t *ranks = json_object_get(listing, "ranks");
        json_t *entries = json_object_get(json_object_get(listing, "item"), "entries");
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_array_append_new(json_object_get(merged, "items"),
                                  json_pack("{sOsO}", "ranks", ranks, "item", json_array_get(entries, i)));
        }
        tally_merge(json_object_get(merged, "tally"),
                    json_object_get(json_object_get(listing, "item"), "tally"),
                    (json_int_t)ranks_count(ranks));
    }
    keep_first(merged);
    add_rest(merged, folded);
    json_decref(folded);
    return merged;
}

void listings_reduce(json_t *merged, const json_t *other)
{
    json_object_update_missing_new(
        merged, json_pack("{s[]s{}sO*}", "items", "tally", "most", json_object_get(other, "most")));
    json_array_extend(json_object_get(merged, "items"), json_object_get(other, "items"));
    tally_merge(json_object_get(merged, "tally"), json_object_get(other, "tally"), 1);
    keep_first(merged);
    add_rest(merged, other);
}

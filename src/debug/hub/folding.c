#include "debug/hub/folding.h"

#include <stdint.h>

#include "base/containers.h"
#include "debug/hub/question.h"
#include "debug/language/rank_ranges.h"

struct entry {
    json_int_t first_rank;
    size_t arrival;
    json_t *ranks; /* both borrowed */
    json_t *item;
};

void add_to_ranks(json_t *object, const char *key, const json_t *ranks)
{
    json_object_set_new(object, key, ranks_union(json_object_get(object, key), ranks));
}

void add_rank_to(json_t **ranks, int rank)
{
    json_t *one = ranks_range(rank, rank);
    json_t *both = ranks_union(*ranks, one);
    json_decref(one);
    json_decref(*ranks);
    *ranks = both;
}

static uint64_t count_in(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

json_t *folding_of_reply(int rank, const json_t *reply, const json_t *limit)
{
    json_t *ranks = ranks_range(rank, rank);
    json_t *items = json_array();
    json_t *errors = json_array();
    size_t place = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(reply, "items"), place, item)
        json_array_append_new(items, json_pack("{sOsO}", "ranks", ranks, "item", item));
    json_t *error = json_object_get(reply, "error");
    if (json_is_string(error))
        json_array_append_new(errors, json_pack("{sOsO}", "ranks", ranks, "item", error));
    return json_pack("{sosIsososO*}", "items", items, "more", (json_int_t)count_in(reply, "more"), "answered",
                     ranks, "errors", errors, "limit", limit);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *one = first;
    const struct entry *other = second;
    if (one->first_rank != other->first_rank)
        return one->first_rank < other->first_rank ? -1 : 1;
    return (one->arrival > other->arrival) - (one->arrival < other->arrival);
}

/* All items of one rank come in one answer, so this order does not depend on that of the answers. */
static struct entry *sorted_entries(const json_t *answers, const char *key)
{
    struct entry *entries = NULL;
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *list = json_object_get(json_array_get(answers, i), key);
        for (size_t place = 0; place < json_array_size(list); place++) {
            json_t *ranks = json_object_get(json_array_get(list, place), "ranks");
            json_t *item = json_object_get(json_array_get(list, place), "item");
            const json_t *first_rank = json_array_get(json_array_get(ranks, 0), 0);
            struct entry entry = {json_integer_value(first_rank), arrlenu(entries), ranks, item};
            if (item && json_is_integer(first_rank))
                arrput(entries, entry);
        }
    }
    if (entries)
        qsort(entries, arrlenu(entries), sizeof *entries, compare_entries);
    return entries;
}

/* An item that is left out counts once for each rank that has it. */
static json_t *fold_list(const json_t *answers, const char *key, size_t limit, uint64_t *more)
{
    struct entry *entries = sorted_entries(answers, key);
    json_t *list = json_array();
    json_t *by_text = json_object();
    FOR_EACH (entry, entries) {
        char *text = json_dumps(entry->item, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
        json_t *kept = text ? json_object_get(by_text, text) : NULL;
        if (kept) {
            add_to_ranks(kept, "ranks", entry->ranks);
        } else if (text && json_array_size(list) < limit) {
            kept = json_pack("{sOsO}", "ranks", entry->ranks, "item", entry->item);
            json_object_set_nocheck(by_text, text, kept);
            json_array_append_new(list, kept);
        } else {
            *more += ranks_count(entry->ranks);
        }
        free(text);
    }
    json_decref(by_text);
    arrfree(entries);
    return list;
}

json_t *folding_of_all(const json_t *answers)
{
    json_t *folded = json_pack("{s[]}", "answered");
    uint64_t more = 0;
    size_t limit = MOST_FOLDED_ITEMS;
    size_t place = 0;
    json_t *answer = NULL;
    json_array_foreach (answers, place, answer) {
        add_to_ranks(folded, "answered", json_object_get(answer, "answered"));
        more += count_in(answer, "more");
        if (json_is_integer(json_object_get(answer, "limit")) && count_in(answer, "limit") < limit)
            limit = count_in(answer, "limit");
    }
    uint64_t more_errors = 0;
    json_object_set_new(folded, "items", fold_list(answers, "items", limit, &more));
    json_object_set_new(folded, "errors", fold_list(answers, "errors", MOST_FOLDED_ITEMS, &more_errors));
    json_object_set_new(folded, "more", json_integer((json_int_t)more));
    if (limit < MOST_FOLDED_ITEMS)
        json_object_set_new(folded, "limit", json_integer((json_int_t)limit));
    return folded;
}

void fold_equal_items(json_t *folded, const json_t *answer)
{
    json_t *both = json_pack("[OO]", folded, answer);
    json_t *result = folding_of_all(both);
    json_object_update(folded, result);
    json_decref(result);
    json_decref(both);
}

#include "debug/guest/inquiries/listing.h"

#include "base/order.h"

enum {
    MOST_ENTRIES = 20000
};

struct listed {
    int64_t *key;
    json_t *entry;
    json_int_t times;
};

struct listing listing_begin(const json_t *request)
{
    json_int_t most = json_integer_value(json_object_get(request, "most"));
    return (struct listing){.most = most < 1 || most > MOST_ENTRIES ? MOST_ENTRIES : (size_t)most,
                            .tally = json_object()};
}

void listing_start_key(struct listing *listing)
{
    ARRAY_CLEAR(listing->key);
}

void listing_extend_key(struct listing *listing, int64_t number)
{
    arrput(listing->key, number);
}

static void extend_key_by_indices(struct listing *listing, const struct gate_name *name)
{
    for (size_t i = 0; i < name->index_count; i++)
        listing_extend_key(listing, name->indices[i]);
}

void listing_extend_key_by_datum(struct listing *listing, const struct gate_datum *datum)
{
    listing_extend_key(listing, datum->kind);
    listing_extend_key(listing, (int64_t)datum->instance);
    extend_key_by_indices(listing, &datum->name);
}

void listing_extend_key_by_computation(struct listing *listing, const struct gate_computation *computation)
{
    listing_extend_key(listing, computation->kind);
    extend_key_by_indices(listing, &computation->name);
}

static int compare_keys(const int64_t *first, const int64_t *second)
{
    for (ptrdiff_t i = 0; i < arrlen(first) && i < arrlen(second); i++) {
        if (first[i] != second[i])
            return ORDER(first[i], second[i]);
    }
    return ORDER(arrlen(first), arrlen(second));
}

static int compare_listed(const void *first, const void *second)
{
    return compare_keys(((const struct listed *)first)->key, ((const struct listed *)second)->key);
}

/* The first `kept` entries are sorted, and none has a later key than this one. */
static struct listed *find_equal(const struct listing *listing, size_t kept, const struct listed *listed)
{
    for (size_t i = kept; i > 0 && compare_listed(&listing->entries[i - 1], listed) == 0; i--) {
        if (json_equal(listing->entries[i - 1].entry, listed->entry))
            return &listing->entries[i - 1];
    }
    return NULL;
}

static void keep_first(struct listing *listing)
{
    if (!listing->entries)
        return;
    qsort(listing->entries, arrlenu(listing->entries), sizeof *listing->entries, compare_listed);
    size_t kept = 0;
    FOR_EACH (listed, listing->entries) {
        struct listed *equal = find_equal(listing, kept, listed);
        if (!equal && kept < listing->most) {
            listing->entries[kept++] = *listed;
            continue;
        }
        if (equal)
            equal->times += listed->times;
        else
            listing->has_been_cut = true;
        arrfree(listed->key);
        json_decref(listed->entry);
    }
    arrsetlen(listing->entries, kept);
}

bool listing_wants(const struct listing *listing)
{
    return !listing->has_been_cut || compare_keys(listing->key, listing->entries[listing->most - 1].key) < 0;
}

void listing_add(struct listing *listing, json_t *entry)
{
    struct listed listed = {.entry = entry, .times = 1};
    json_t *key = json_array();
    FOR_EACH (number, listing->key) {
        arrput(listed.key, *number);
        json_array_append_new(key, json_integer(*number));
    }
    json_object_set_new(entry, "key", key);
    arrput(listing->entries, listed);
    /* Sorting only now and then keeps the cost of an entry low. */
    if (arrlenu(listing->entries) >= 2 * listing->most)
        keep_first(listing);
}

void tally_add(json_t *tally, const char *name, int64_t count)
{
    json_t *sum = json_object_get(tally, name);
    if (sum)
        json_integer_set(sum, json_integer_value(sum) + count);
    else
        json_object_set_new(tally, name, json_integer(count));
}

void listing_end(struct listing *listing, struct guest_answer *answer)
{
    keep_first(listing);
    json_t *entries = json_array();
    FOR_EACH (listed, listing->entries) {
        if (listed->times > 1)
            json_object_set_new(listed->entry, "times", json_integer(listed->times));
        json_array_append_new(entries, listed->entry);
        arrfree(listed->key);
    }
    answer_add(answer, json_pack("{soso}", "entries", entries, "tally", listing->tally));
    arrfree(listing->entries);
    arrfree(listing->key);
}

json_t *datum_key(const struct gate_datum *datum)
{
    json_t *key = json_pack("[II]", (json_int_t)datum->kind, (json_int_t)datum->instance);
    for (size_t i = 0; i < datum->name.index_count; i++)
        json_array_append_new(key, json_integer(datum->name.indices[i]));
    return key;
}

int64_t *key_from_json(const json_t *key)
{
    int64_t *numbers = NULL;
    for (size_t i = 0; i < json_array_size(key); i++)
        arrput(numbers, json_integer_value(json_array_get(key, i)));
    return numbers;
}

/* Which of the things that several names stand for belong together.
 *
 * The first wildcard or range of each name goes in step with that of the others, and so the second, as long
 * as they have one length. A thing's key is its place in each of those. Two things belong together if the key
 * of one begins with that of the other: so in `x[*] < limit` every x goes with the one limit. */
#pragma once

#include <jansson.h>

#include "debug/language/pattern.h"

struct pairing {
    size_t depth;          /* of the longest key */
    bool has_open_indices; /* those that follow what a name spells out count as wildcards */
};

/* `names` is a vector. */
struct pairing pairing_of(const struct pattern *const *names, bool has_open_indices);

/* Appends to a vector the key of a thing whose indices, a vector, fit the name. */
void pairing_extend_key(struct pairing pairing, const struct pattern *name, const int32_t *indices,
                        int64_t **key);

enum {
    /* A table keeps at least the latest so many events, and this many bytes. */
    LEAST_KEPT_EVENTS = 100 * 1000,
    LEAST_KEPT_MEGABYTES = 64,
    LEAST_KEPT_BYTES = LEAST_KEPT_MEGABYTES * 1024 * 1024
};

/* Events by their keys. */
struct event_table;

struct event_table *event_table_create(void);
void event_table_destroy(struct event_table *table);
void event_table_add(struct event_table *table, const int64_t *key, const json_t *event);

/* An array of at most so many that belong together with the key, each as {"key": [...], "event"}. */
json_t *event_table_find(const struct event_table *table, const int64_t *key, size_t most);

bool event_table_has_forgotten(const struct event_table *table);

/* Remembers the keys whose values were freed, at about a bit for each, so that a second write is noticed and
 * a late read explained. Past a limit on its memory it forgets the oldest. Any thread may call it. */
#pragma once

#include <stdbool.h>

#include "flow/graph/key.h"

struct epitaph {
    uint32_t writer;  /* a kind */
    uint32_t deleter; /* a kind, or NO_KIND if counted reads used the value up */
    int32_t reads;    /* that were allowed */
};

struct tombstones *tombstones_create(size_t declaration_count);
void tombstones_destroy(struct tombstones *tombstones);

void tombstones_add(struct tombstones *tombstones, const struct key *key, struct epitaph epitaph);
bool tombstones_find(struct tombstones *tombstones, const struct key *key, struct epitaph *epitaph);

bool tombstones_have_forgotten(const struct tombstones *tombstones, size_t declaration);

/* While no other thread runs. Keys that differ only in their last index tend to come in rising order.
 * `declarations` says which are wanted, or is NULL for all. */
typedef void tombstone_visitor(void *context, const struct key *key, struct epitaph epitaph);
void tombstones_visit(const struct tombstones *tombstones, const bool *declarations, tombstone_visitor *visit,
                      void *context);

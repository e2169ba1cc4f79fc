/* The values that have come for each name of a condition. Siblings, which one `df` declares, are compared
 * within each call or iteration. */
#pragma once

#include "debug/assertions/pairing.h"
#include "debug/session/session.h"

struct column {
    const struct pattern *name;
    size_t eldest;               /* the place of its first sibling, or its own */
    struct event_table *by_key;  /* NULL if all other names are its siblings */
    struct event_table *by_body; /* by datum_body() and the key; NULL if it has no sibling */
    json_int_t first_instance;
    bool has_many_instances;
};

/* A vector, like `names`, which must outlive it. */
struct column *columns_create(struct session *session, struct pattern *const *names);
void columns_destroy(struct column *columns);

/* Returns a column of which it can no longer be told which values go with those at `place`; or NULL. */
const struct column *columns_note_instance(struct session *session, struct column *columns, size_t place,
                                           const json_t *event);

/* Returns false once it has forgotten some. */
bool column_add(const struct column *column, const int64_t *key, const json_t *event);

/* As event_table_find(). `sibling` is the event of one that is chosen already, or NULL. */
json_t *column_find(const struct column *column, const json_t *sibling, const int64_t *key, size_t most);

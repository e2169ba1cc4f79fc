/* Values that this rank holds away from their home: large ones, which cross the network once however many
 * fragments read them here, and replicas.
 *
 * The home decides who gets a copy and when it is dropped. The copy itself may come from a third rank, and so
 * after the reads that were granted and even after the order to drop it. Any thread may call these. */
#pragma once

#include "flow/graph/stamp.h"
#include "flow/runtime.h"

struct copies *copies_create(void);
void copies_destroy(struct copies *copies);

/* Takes over the value. */
void copies_put(struct worker *worker, const struct key *key, struct parlens_flow_value value,
                const struct stamp *stamp);
void copies_drop(struct worker *worker, const struct key *key);

/* For a read that the home has granted: it gets the copy as soon as that is here. */
void copies_await(struct worker *worker, struct input *input, const struct key *key);

/* Shares the value. Returns false if it is not here. */
bool copies_get(struct copies *copies, const struct key *key, struct parlens_flow_value *value,
                struct stamp *stamp);

/* While no other thread runs. The value is unset until it has come. */
typedef void copy_visitor(void *context, const struct key *key, struct parlens_flow_value value,
                          struct waiter *waiters);
void copies_visit(const struct copies *copies, copy_visitor *visit, void *context);

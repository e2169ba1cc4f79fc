/* The fragments that a debugger keeps from running, or drops, and the steps that it asks for. */
#pragma once

#include "flow/runtime.h"

struct holds *holds_create(void);
void holds_destroy(struct holds *holds);

/* For a worker, which does not hold the post's lock. The debugger may have settled the fragment already. */
void holds_add(struct worker *worker, struct fragment *fragment);

/* For the same. Returns false if no step is due. The fragment is NULL if any will do. */
bool holds_take_step(struct runtime *runtime, struct fragment **fragment);

/* For a fragment that is not in any list. It may have been dropped while it was. */
void holds_discard(struct worker *worker, struct fragment *fragment);

/* The others are called under the post's lock, or once the run is over. */

void holds_settle(struct runtime *runtime, struct fragment *fragment, enum gate_settlement settlement);
void holds_order_step(struct runtime *runtime);

/* At a standstill, for one that waits or is ready. It stays where it is until it would run. */
void holds_drop_in_place(struct runtime *runtime, struct fragment *fragment);

bool holds_have_any(const struct holds *holds);
bool holds_have_dropped(const struct holds *holds);

/* With those that are released for a step. */
void holds_visit(const struct holds *holds, fragment_visitor *visit, void *context);
struct fragments holds_take_all(struct holds *holds);

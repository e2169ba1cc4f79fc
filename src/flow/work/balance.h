/* Moves ready computations to idle ranks, along lifelines.
 *
 * An idle rank tells the ranks 1, 2, 4... above it, once each, and then stays silent. A rank whose workers
 * are all busy answers with computations that take longer than their journey. All under the post's lock. */
#pragma once

#include "flow/runtime.h"

struct balance *balance_create(void);
void balance_destroy(struct balance *balance);

void balance_ask(struct runtime *runtime);
void balance_hear_hunger(struct balance *balance, uint32_t peer);
void balance_hear_gift(struct runtime *runtime, uint32_t peer);

void balance_give(struct worker *courier);

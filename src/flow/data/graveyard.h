/* Deleted values, kept a little longer. The graph unfolds lazily and on many ranks, so a read that the
 * program asks for before a delete may come to the value's home after it. Any thread may call it. */
#pragma once

#include "flow/data/datum.h"

struct graveyard *graveyard_create(void);
void graveyard_destroy(struct graveyard *graveyard);

void graveyard_add(struct graveyard *graveyard, struct datum *datum, uint64_t bytes);

/* The oldest, if it holds too much, and otherwise NULL. */
struct datum *graveyard_take_surplus(struct graveyard *graveyard);

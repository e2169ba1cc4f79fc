/* What is written that is like a datum which is not. */
#pragma once

#include "debug/session/session.h"

/* `missing` has "name" and "key". Returns {"text": a sentence, "datum", "writer"}, of which the last two are
 * there if something is like it; or NULL. */
json_t *near_miss_find(struct session *session, const json_t *missing, struct error *err);

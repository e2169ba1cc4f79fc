/* What the whole job knows of data fragments, or of the latest messages, merged from all ranks. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

/* Takes the request of guest/inquiries/data.c, and returns {"data": [DATUM...], "tally"}, or NULL. A DATUM
 * also has "key", "title", "ranks" (those that hold its value), "home" (which keeps its record), and
 * "is_awaited" if something waits for it. */
json_t *data_find(struct session *session, json_t *request, const json_t *ranks, struct error *err);

/* The DATUM with that "key", or JSON's null if no rank has a record of it; or NULL. */
json_t *data_with_key(struct session *session, const json_t *key, struct error *err);

/* An array with the DATUM that an exact name stands for, whether it has a record or not, in each instance
 * where it is most likely meant: where a failed fragment owes it, or else where it is awaited, or else in
 * all. */
json_t *data_possible(struct session *session, const struct pattern *name, struct error *err);

/* "solve.x@7[3]", which names it among all. The caller frees it. */
char *datum_full_name(const json_t *datum);

/* Gives each a "title": its name, and as much more as tells it from the others. */
void data_give_titles(json_t *data);

/* Whether it names one fragment in each instance. A bare `x` is taken for `x[]` here. */
bool pattern_names_one(const struct pattern *pattern);

/* It has been written, and may have been destroyed since. */
bool datum_is_written(const json_t *datum);

/* What a dataflow program has done before an assertion was set, as if the guests had told of it at time 0. */
#pragma once

#include "debug/assertions/assertion.h"
#include "debug/language/pattern.h"

/* As job_ask_guests(), and it admits a gap if some rank fails to answer. */
json_t *existing_ask(struct assertion *assertion, json_t *request, const json_t *ranks);

/* An event of the first of those ranks, with the subject as its `member`. */
json_t *event_of_existing(const json_t *ranks, const char *member, const char *what, json_t *subject);

/* Each of the following returns an array of events, and admits a gap if there were too many. `ranks` may be
 * NULL. */

/* Those whose values are there; with `wants_all_written`, also those that are destroyed, and without values.
 */
json_t *existing_data(struct assertion *assertion, const struct pattern *pattern, const json_t *ranks,
                      bool wants_all_written);
/* In any state. Their "what" is "finished". */
json_t *existing_computations(struct assertion *assertion, const struct pattern *pattern,
                              const json_t *ranks);

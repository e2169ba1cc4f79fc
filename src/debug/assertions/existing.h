/* What a dataflow program has done before an assertion was set, as if the guests had told of it at time 0. */
#pragma once

#include "debug/assertions/assertion.h"
#include "debug/language/pattern.h"

/* Each returns an array of events, and admits a gap if there were too many. `ranks` may be NULL. */

/* Those whose values are there; with `wants_all_written`, also those that are destroyed, and without values.
 */
json_t *existing_data(struct assertion *assertion, const struct pattern *pattern, const json_t *ranks,
                      bool wants_all_written);
/* In any state. Their "what" is "finished". */
json_t *existing_computations(struct assertion *assertion, const struct pattern *pattern,
                              const json_t *ranks);

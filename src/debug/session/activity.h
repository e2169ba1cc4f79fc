/* What the ranks are doing, summed on the way up the tree:
 *
 *   {"running", "ready", "sent", "received", "held", "stopped"}       the sums of the guests' "activity"
 *   {"running_on", "ready_on", "held_on", "stopped_on", "stepping_on"} the RANKS on which those are not 0
 *   {"answered": RANKS}
 */
#pragma once

#include "debug/hub/job.h"

extern const struct question ACTIVITY_QUESTION;

/* The caller releases it. */
json_t *activity_ask(struct debug_job *job, const json_t *ranks);

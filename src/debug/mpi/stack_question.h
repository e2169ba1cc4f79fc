/* The question where each rank is. A node tells the stack that a guest has stopped its rank at, and samples
 * the others from outside, so that it needs no guest and no cooperation.
 *
 * Its items are {"frames": [{"kind", "function", "file", "line", "module"}...], "stop"}, outermost first and
 * with the kinds of stacks/stack_tree.h; or {"missing": WHY}. "stop" is the state of the COMPUTATION. */
#pragma once

#include "debug/hub/job.h"

extern const struct question STACK_QUESTION;

/* Returns the folded answer. */
json_t *ask_for_stacks(struct debug_job *job, const struct run *run, const json_t *ranks);

/* Tells a root cause: the chain that leads to it, its source line, its near miss and the next step. */
#pragma once

#include "debug/inspection/root_cause.h"

/* Adds to the invocation's text, and to its data "cause", "steps" (how many), "chain" (the first and the last
 * few, as {"datum", "computation"}) and "near_miss". */
int cause_tell(struct invocation *invocation, const struct root_cause *cause, struct error *err);

/* "step[3] at heat.fa:12 on rank 2". The caller frees it. */
char *link_words(const json_t *link);

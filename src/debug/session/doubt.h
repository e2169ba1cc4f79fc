/* Whether an MPI program has the line or the function that a point names. Only its ranks can tell. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/command.h"

/* Adds a line to the reply, and "doubt" to its data, if it seems not to. */
void reply_with_doubt(struct invocation *invocation, const struct pattern *pattern);

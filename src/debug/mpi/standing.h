/* What the commands for MPI programs share: the job in the live replay, and the ranks that a command names.
 */
#pragma once

#include "debug/session/session.h"

/* Brings the live replay up to date, and returns the job in it, or NULL. It is valid until the job is next
 * asked or tended. */
const struct job *standing_job(struct session *session, struct error *err);

/* The ranks that a command's words name, or else its `on RANKS`. They must be the job's. The caller releases
 * them. `example` shows the command's use. */
json_t *named_ranks(const struct invocation *invocation, const char *example, struct error *err);

/* The same for one rank. Returns -1 on failure. */
int named_rank(const struct invocation *invocation, const char *example, struct error *err);

/* For the state of a COMPUTATION at which a rank has stopped: "paused before", "held before"... Borrowed. */
const char *stop_words(const char *state);

/* A rank set of base/rank_set.h as it travels. The caller releases it. */
json_t *ranks_of_set(const int *set);

/* Questions about the computations that the guests keep: the operations "held" and "settle". */
#pragma once

#include "debug/session/session.h"

#define HOLD_FAMILY "hold"

enum {
    MOST_LISTED_KEPT = 50
};

/* Takes the operation, and adds the pattern unless it is NULL. Returns the folded answer, or NULL if a rank
 * has refused. */
json_t *ask_about_kept(const struct invocation *invocation, json_t *operation, const char *pattern,
                       struct error *err);

/* With each rank of an item, and those left out. */
size_t count_folded(const json_t *folded);

/* Adds "rank 1: write[2] at a.fa:7 ENDING" for each COMPUTATION, and all of them as "computations" for tools.
 */
void reply_with_settled(struct invocation *invocation, const json_t *folded, const char *ending);

/* So that neither `quit` nor the report blames the program for what the user has dropped. */
void record_dropping(struct session *session);

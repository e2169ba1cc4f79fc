/* What a job has begun and not ended, by the live replay. */
#pragma once

#include <jansson.h>

#include "analysis/case_file.h"

/* An array by rank. Each entry has "rank", "kind", "call", "file", "line" and "text":
 *
 *   send      messages that are not yet received, with "peer", "tag", "messages" and "matched"
 *   receive   with "peer" and "tag", which are -1 for any, and "matched"
 *   request   any other; "active" is false for a persistent one that is not started
 *
 * It has the entries of these ranks, and the sends to them. `ranks` may be NULL. */
json_t *pending_list(struct case_file *file, const struct job *job, const json_t *ranks);

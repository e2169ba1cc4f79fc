/* Evaluates an expression over the whole job. Each piece is evaluated on the rank that has its values, and
 * the root puts the results together.
 *
 * There is a row for each datum that a name with a wildcard fits, or for each computation at which a rank
 * stands. Only one of the names may stand for several values, where all locals count as one name.
 *
 * A ROW is {"ranks", "value": VALUE}, or has a "problem" in place of the value. It may have the "datum" or
 * the "computation" that it is for, and that one's "name". */
#pragma once

#include "debug/session/session.h"

struct evaluation_wish {
    const json_t *ranks; /* whose locals are meant; or if there are none, whose data. NULL for all. */
    size_t most_rows;
    size_t most_bytes; /* of a block in a row */
};

/* The text has been expanded. Returns {"rows": [ROW...], "more": HOW_MANY_LEFT_OUT}, or NULL. */
json_t *evaluate_in_job(struct session *session, const char *text, struct evaluation_wish wish,
                        struct error *err);

/* The one whole VALUE that it must have, or NULL. */
json_t *evaluate_to_one(struct session *session, const char *text, const json_t *ranks, struct error *err);

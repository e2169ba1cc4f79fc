/* Puts one of the operations in guest/inquiries to the ranks, and merges their listings on the way up, so
 * that the root gets the first few entries and the sums of the counts, however many ranks there are. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

extern const struct question INQUIRY_QUESTION;

/* {"op", "pattern", "most"}. The pattern may be NULL. */
json_t *inquiry_request(const char *operation, const struct pattern *pattern, size_t most);

/* Takes the request. Returns a merged listing of listings.h, or NULL. */
json_t *inquire(struct session *session, json_t *request, const json_t *ranks, struct error *err);

/* Whether every rank of the job has answered. */
bool inquiry_is_complete(struct session *session, const json_t *answer);

json_int_t inquiry_count(const json_t *answer, const char *name);
/* Of all counts at the top of the tally. */
json_int_t inquiry_total(const json_t *answer);

/* What all ranks are doing, summed. */
struct activity {
    json_int_t movable; /* computations that are ready, running or held */
    bool has_mail;      /* the runtime's messages are under way */
};
struct activity inquire_activity(struct session *session);

/* A before B. The ranks tell of both, and the root goes through what they have told in the order of time.
 *
 * It is a violation if a B comes and no A that belongs with it has, and if an A comes after such a B. Of a
 * name that happens several times, the first time counts; but the second message of A goes with the second of
 * B. */
#pragma once

#include "debug/assertions/assertion.h"
#include "debug/assertions/pairing.h"
#include "debug/session/trigger.h"

/* Also the places of their rules. */
enum side_name {
    FIRST,
    SECOND,
    SIDES
};

struct side {
    struct trigger trigger;
    json_t *ranks; /* or NULL */
    char *words;
    struct event_table *happened;
    json_t *names; /* of those */
    int64_t count; /* of its messages */
};

struct sighting {
    int64_t time;
    enum side_name side;
    char *event; /* as text, which takes a fifth of the room */
};

struct order {
    struct side sides[SIDES];
    struct pairing pairing;
    bool counts_messages;
    bool is_of_siblings; /* one `df` declares both sides, so each call or iteration is checked by itself */
    bool is_given_up;
    struct sighting *pending; /* a vector */
    struct event_table *owed; /* for one that was set late: the As that were known to be still to come */
    json_t *blamed;           /* the names of the Bs whose violation has been told */
};

extern const struct assertion_form ORDER_FORM;

/* An assertion is a point whose rules tell the root what it needs to judge. It has one of three forms:
 *
 *   local.c     a condition that one rank can check by itself
 *   relation.c  a condition on several fragments or messages, which the root brings together
 *   order.c     A before B
 *
 * A violation stops a job that has a client. For `run --assert` it is also a finding. */
#pragma once

#include "debug/session/session.h"

#define ASSERTION_FAMILY "assertion"

struct assertion;

struct assertion_form {
    void (*on_event)(struct assertion *assertion, size_t rule, const json_t *event);
    void (*on_tick)(struct assertion *assertion); /* optional */
    /* Looks at what has happened before the rules came into force. For dataflow only. */
    void (*catch_up)(struct assertion *assertion);
    void (*free_state)(void *state);
    bool explains; /* a violation's summary says more than its witnesses */
};

struct assertion {
    struct session *session;
    struct point *point;
    const struct assertion_form *form;
    void *state;
    json_t *rules; /* the form makes them, and the point takes them */
    json_t *ranks; /* or NULL */
    char *meaning; /* how it was understood, as in "for each x[*] that is computed" */

    bool is_finding;
    bool is_late;        /* the job had begun when it was set */
    bool is_catching_up; /* a violation then stops nothing */
    bool has_applied;
    char *gap; /* why it is not checked everywhere, as in "has forgotten..."; or NULL */
    uint64_t violation_count;
    json_t *first_violations; /* causes of a stop, each with a "summary" and its "witnesses" */
    int *violating_ranks;     /* a rank set */
    char *stored;             /* its state when it was last stored */
};

/* It is the session's. */
struct assertion *assertion_set(struct session *session, const char *text, const json_t *ranks,
                                struct error *err);

/* For `run --assert`, whose text may end with `on RANKS`. */
int assertion_set_for_run(struct session *session, const char *text, struct error *err);

/* Stores what has come of all assertions of the run so far, and whether fragments were dropped. */
void assertions_store(struct session *session);

/* As far as that can be done without the program. */
int assertion_check_syntax(const char *text, struct error *err);

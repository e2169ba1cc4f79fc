/* Follows what a datum or a computation waits for, across the ranks, to where the waiting begins. Where there
 * are several ways, a cause that running on cannot remove is preferred. */
#pragma once

#include "debug/inspection/writer_map.h"

enum cause_kind {
    /* Running on removes these. */
    CAUSE_READY,
    CAUSE_RUNNING,
    CAUSE_IN_TRANSIT,
    /* These are not settled. */
    CAUSE_TOO_FAR, /* the search has run out of time */
    CAUSE_UNKNOWN, /* some rank has not answered */
    /* These need the user. */
    CAUSE_HELD,
    CAUSE_FAILED,
    CAUSE_UNWRITTEN,
    CAUSE_DESTROYED,
    CAUSE_CYCLE
};

/* A datum that is waited for, and who is to write it. */
struct wait_step {
    json_t *datum;   /* has at least "name" and "key"; NULL in a first step that is only a computation */
    json_t *writer;  /* a LINK; NULL in a last step whose datum is the cause */
    bool is_certain; /* as of a struct writer */
};

struct root_cause {
    enum cause_kind kind;
    struct wait_step *steps; /* a vector, from what was asked about to the cause */
    size_t cycle_start;      /* the step whose datum the last one's is again */
};

/* It borrows the start's datum or writer, of which one is NULL. The caller passes the cause to
 * root_cause_free(), also after a failure. */
int root_cause_find(struct session *session, struct wait_step start, struct root_cause *cause,
                    struct error *err);
void root_cause_free(struct root_cause *cause);

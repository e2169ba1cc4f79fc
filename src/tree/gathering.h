/* A branch's newest request of one lane, and the answers to it that have not gone up yet. */
#pragma once

#include "tree/wire.h"

struct gathering {
    struct message request; /* its id is 0 before the first */
    uint8_t *request_body;  /* a vector */
    bool request_is_new;
    uint64_t deadline_ms;
    route_id *awaited; /* a vector */
    uint8_t **answers; /* a vector of vectors */
    uint64_t nodes;    /* for which they stand */
    uint8_t *own_answer;
    uint64_t own_place; /* the event that must be safe before the node's own answer may go */
    enum {
        OWN_AWAITED,
        OWN_KEPT,
        OWN_ADDED
    } own;
};

/* Returns false unless the request is newer than the one that it has. */
bool gathering_begin(struct gathering *gathering, const struct message *request);

void gathering_add_own(struct gathering *gathering, struct cursor answer, uint64_t place);
void gathering_add_childs(struct gathering *gathering, const struct arrival *arrival);

/* Whether its answers should go up now. `delivered` is the place of the last event that is safe. */
bool gathering_is_due(struct gathering *gathering, uint64_t delivered);

/* After they have. */
void gathering_drop_answers(struct gathering *gathering);
void gathering_free(struct gathering *gathering);

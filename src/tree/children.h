/* A vertex's listener: who hangs from it, and which way each node below it lies. */
#pragma once

#include "tree/wire.h"

struct children {
    void *socket; /* NULL if it takes none */
    struct {
        route_id key;
        uint64_t value;
    } * heard_ms;
    struct {
        uint64_t key;
        route_id value;
    } * routes; /* by node */
};

/* For each event that comes up. A child that is new gets the standing request, if that has an id. */
void children_notice(struct children *children, const struct arrival *arrival,
                     const struct message *standing);

/* Sends a message towards its node. */
void children_send(struct children *children, const struct message *message);

/* Returns a vector of those to whom it went. */
route_id *children_broadcast(struct children *children, const struct message *message);

void children_free(struct children *children);

/* A node's events, kept until the root has them. */
#pragma once

#include "tree/message.h"

struct kept_event {
    uint8_t *body; /* a vector */
    enum tree_lane lane;
    uint64_t sent_ns;
};

struct outbox {
    struct kept_event *events; /* a vector; the first has the place `delivered` + 1 */
    uint64_t delivered;
    size_t sent; /* how many of them are on their way */
    size_t bytes;
};

/* Takes the vector. Returns the event's place. */
uint64_t outbox_add(struct outbox *outbox, enum tree_lane lane, uint8_t *body);

/* Fills in the place, the lane and the body of the next event to send, at the message's time. False if there
 * is none, or if enough are on their way. */
bool outbox_next(struct outbox *outbox, struct message *message);

/* The root has all up to that place, and has seen the message that was sent at `echoed_ns`. Messages keep
 * their order, so any event sent no later has been dropped on the way, and is sent again. */
void outbox_confirm(struct outbox *outbox, uint64_t place, uint64_t echoed_ns);

/* For a new way to the root. */
void outbox_rewind(struct outbox *outbox);
void outbox_free(struct outbox *outbox);

/* The lines that wait for the socket. Any thread adds to it under the guest's lock, and never waits for the
 * agent; the guest's thread takes them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct outbox {
    char *lines; /* a vector */
    int bell;    /* an eventfd, which rings when the first line is added */
};

/* Borrows the packet. Returns false, and adds nothing, if it is longer than a packet may be. */
bool outbox_add(struct outbox *outbox, const json_t *packet);

/* Takes the event. One that is too long loses its details. */
void outbox_tell(struct outbox *outbox, json_t *event);

/* The agent is so far behind that events should be left out. */
bool outbox_is_full(const struct outbox *outbox);

/* {"event": CODE, "time": now} */
json_t *event_create(const char *code);

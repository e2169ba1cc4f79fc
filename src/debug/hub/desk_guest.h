/* What a desk knows of one guest, and its side of the conversation that guest/protocol.h describes. A guest
 * has one request at a time, so one that is stopped does not come back to a heap of stale ones. */
#pragma once

#include "debug/hub/desk.h"
#include "debug/hub/guest_line.h"

enum desk_guest_stage {
    GUEST_UNNAMED,
    GUEST_NAMED, /* it has said hello */
    GUEST_ADMITTED,
    GUEST_PRESENT, /* it has had its first orders */
};

struct desk_guest {
    struct guest_line line;
    const struct desk_owner *owner;
    enum desk_guest_stage stage;
    json_t *hello;
    int rank;
    uint64_t heard_ms;
    json_int_t last_id;
    bool owes_reply;
    bool is_late; /* nobody waits for that reply any more */
    bool lacks_orders;
    json_t *reply; /* to the last request, or NULL */
};

struct desk_guest *desk_guest_create(int socket, const struct desk_owner *owner);

/* Tells "went" for one that was present. */
void desk_guest_destroy(struct desk_guest *guest);

/* For one that owes no reply. */
void desk_guest_request(struct desk_guest *guest, const json_t *operation);

/* Sends and reads what it can. */
void desk_guest_serve(struct desk_guest *guest);

/* A node's way to the root: it joins, hangs from the parent that it is given, joins anew when that falls
 * silent, and in the end may turn to the run directory. It delivers the outbox by whichever way it has. */
#pragma once

#include "tree/clock_gauge.h"
#include "tree/outbox.h"
#include "tree/terms.h"
#include "tree/wire.h"

enum uplink_state {
    UPLINK_JOINING,
    UPLINK_ATTACHED,
    UPLINK_BY_MAIL
};

struct uplink {
    struct tree_settings settings;
    uint64_t token;
    char *host;
    struct contact contact; /* it has no addresses until it is known */
    struct wire wire;
    unsigned port;       /* for children; its owner sets it */
    bool insists_on_tcp; /* likewise */
    struct outbox outbox;
    struct clock_gauge clock;

    enum uplink_state state;
    uint64_t state_ms; /* when it began, or last had a receipt */
    uint64_t root_heard_ms;
    uint64_t next_beat_ms;
    void **root_sockets; /* a vector, while it joins: one for each address */
    void *parent;
    void *parent_watch;
    bool parent_is_root;
    bool has_receipt; /* through this parent */
    bool had_dead_place;
    bool has_mailbox;
    bool mailbox_is_gone;
    uint64_t mailed_request; /* the id of the last that it read there */
    uint64_t mail_serial;
    uint64_t last_event_serial;
    size_t mail_bytes; /* posted since the root was last seen to have taken all */
};

/* Takes what comes down for others, and requests. */
typedef void downward_handler(void *context, const struct message *message);

/* `contact` may be NULL. */
void uplink_open(struct uplink *uplink, const struct tree_settings *settings, const char *host,
                 const char *contact);
void uplink_close(struct uplink *uplink);

/* Opens the wire, once the contact is known. Returns true the one time that it does. */
bool uplink_find_contact(struct uplink *uplink);

void uplink_receive(struct uplink *uplink, downward_handler *handle, void *context);

/* Sends what is due, and changes its way if it must. */
void uplink_advance(struct uplink *uplink);

/* Sends an answer, or passes on a child's event. It is dropped if there is no way. */
void uplink_send(struct uplink *uplink, const struct message *message);

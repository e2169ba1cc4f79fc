/* ZeroMQ sockets that talk only to holders of the run's key. All vertices share one CURVE key pair, so a
 * client takes no other server, and the server's ZAP handler (ZeroMQ RFC 27) takes no other client. One
 * thread at a time uses a wire and its sockets. */
#pragma once

#include <netinet/in.h>
#include <zmq.h>

#include "base/error.h"
#include "tree/contact.h"
#include "tree/message.h"

struct wire {
    void *context;
    void *doorman; /* the ZAP handler's socket */
    unsigned watches;
    uint8_t secret_key[KEY_SIZE];
    uint8_t public_key[KEY_SIZE];
};

/* A listener's name for one connection. Never 0. */
typedef uint64_t route_id;

struct arrival {
    struct message message;
    route_id route;                /* at a listener */
    char address[INET_ADDRSTRLEN]; /* of the sender of a MESSAGE_JOIN */
    zmq_msg_t frame;               /* holds the body */
};

void wire_open(struct wire *wire, const uint8_t secret_key[KEY_SIZE]);

/* Its sockets must be closed. A wire that was never opened is left alone. */
void wire_close(struct wire *wire);

/* Takes any free port, on one interface, or on all if it is NULL. */
void *wire_listen(struct wire *wire, const char *interface, unsigned *port, struct error *err);

/* `endpoint` is ADDRESS:PORT. It keeps trying, and holds messages meanwhile. NULL if no socket can be had. */
void *wire_dial(struct wire *wire, const char *endpoint);

/* Waits a moment for unsent messages if `lingers`. Accepts NULL. */
void wire_hang_up(void *socket, bool lingers);

/* Returns a socket that becomes readable when a dialled connection is refused or closed; or NULL. */
void *wire_watch(struct wire *wire, void *socket);
bool wire_is_broken(void *watch);

/* Before the watched socket is closed. Accepts NULL. */
void wire_unwatch(void *socket, void *watch);

/* Answers those who are at a listener's door. */
void wire_admit(struct wire *wire);

/* It never waits: what cannot be queued is dropped. `route` is 0 unless the socket is a listener. */
void wire_send(void *socket, route_id route, const struct message *message);

/* Returns false if nothing has come. Else the caller passes the arrival to arrival_close(). */
bool wire_receive(void *socket, struct arrival *arrival);
void arrival_close(struct arrival *arrival);

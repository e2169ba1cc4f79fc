/* The thread that serves a vertex, so that its links stay alive while its owner takes stacks or judges the
 * run. Only this thread touches the sockets. All other state of the vertex is under the lock. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "tree/wire.h"

/* Does what is due, with the lock held. It adds the sockets to wait on to a vector, and returns the
 * milliseconds until it must run again. */
typedef long service_turn(void *vertex, zmq_pollitem_t **sockets);

struct service {
    pthread_t thread;
    pthread_mutex_t lock;
    int bell;
    int owners_bell; /* readable when the companion's lanes have news */
    bool is_running;
    bool must_stop;
    service_turn *turn;
    void *vertex;
};

void service_prepare(struct service *service, service_turn *turn, void *vertex);
int service_start(struct service *service, struct error *err);

/* After one last turn. */
void service_stop(struct service *service);

void service_lock(struct service *service);
void service_unlock(struct service *service);

/* Asks for a turn. */
void service_wake(struct service *service);

void service_ring_owner(struct service *service);
void service_silence_owners_bell(struct service *service);

/* For a turn. Passes over NULL. */
void service_watch(zmq_pollitem_t **sockets, void *socket);

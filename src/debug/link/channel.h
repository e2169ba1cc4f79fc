/* The encrypted sockets between a root and a client. The root's first frame is a knock, and the client
 * answers the one knock that it accepts with an empty frame. After that a frame is a packet, or is empty and
 * means nothing. */
#pragma once

#include "tree/wire.h"

/* Both return NULL, with errno set, if this ZeroMQ has no CURVE or no socket can be had. */
void *channel_server(struct wire *wire);
void *channel_caller(struct wire *wire);

/* It tells only of changes, so the socket must be read until it is empty before each wait. */
int channel_descriptor(void *socket);

/* The endpoint of a name in the abstract namespace. The caller frees it. */
char *channel_local_endpoint(const char *socket_name);

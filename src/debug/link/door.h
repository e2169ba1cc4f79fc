/* The root's end of its clients, who speak docs/debug-protocol.md. The job never listens: a client does, and
 * the root dials it, because it was told to at the start or finds an invitation in the run directory. One
 * thread uses it. A packet that is malformed or too large gets its client an error, and goes no further. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

struct door;

typedef unsigned client_id; /* never 0 */

enum {
    ALL_CLIENTS = 0
};

enum door_news_kind {
    CLIENT_CAME,
    CLIENT_ASKS,
    CLIENT_WENT /* or died */
};

struct door_news {
    enum door_news_kind kind;
    client_id client;
    json_t *request; /* with an integer "id", and a string "code" and "text"; the caller releases it */
};

struct door *door_create(const char *run_folder);
/* Waits a moment for what is unsent. */
void door_destroy(struct door *door);

/* Reads the contact file of a waiting client, and waits until that has answered. */
int door_dial(struct door *door, const char *contact_path, struct error *err);

void door_list_descriptors(struct door *door, int **descriptors);

/* Never waits. It also looks for invitations, when that is due. */
bool door_take_news(struct door *door, struct door_news *news);

/* Takes the packet, and never waits. Returns false if a client is so far behind that the packet was dropped,
 * which happens only to one that `may_be_dropped`. */
bool door_send(struct door *door, client_id client, json_t *packet, bool may_be_dropped);

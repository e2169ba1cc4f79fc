/* What a root needs to reach a client that listens. Its file holds a secret key, so only its owner may read
 * it. In a run directory such a file is an invitation. */
#pragma once

#include "base/error.h"
#include "tree/contact.h"

#define INVITATION_PREFIX "invitation."

struct calling_card {
    struct contact contact; /* its port is 0 if the client takes no TCP */
    char *socket_name;      /* in the abstract namespace of Unix sockets */
    char *network;          /* which kernel and network namespace that name is good in */
};

/* With a new key, and as yet no port. `interface` may be NULL for all. */
void calling_card_make(struct calling_card *card, const char *interface);
void calling_card_free(struct calling_card *card);

bool calling_card_is_local(const struct calling_card *card);

/* The file appears whole or not at all. */
int calling_card_save(const struct calling_card *card, const char *path, struct error *err);

/* Refuses a file that another user owns or could have read or written. */
int calling_card_load(struct calling_card *card, const char *path, struct error *err);

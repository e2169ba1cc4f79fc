/* What a node needs to reach the root: the run's secret key, and the root's port and addresses. As text it is
 * KEY:PORT:ADDRESS[:ADDRESS]..., and whoever has that text can read and write the run's traffic. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    KEY_SIZE = 32
};

struct contact {
    uint8_t secret_key[KEY_SIZE];
    unsigned port;
    char **addresses; /* a vector */
};

/* Makes a new key, and lists this host's IPv4 addresses: those of one interface, or of all if it is NULL. */
void contact_make(struct contact *contact, const char *interface);

/* The caller frees it. */
char *contact_to_text(const struct contact *contact);
bool contact_from_text(struct contact *contact, const char *text);
void contact_free(struct contact *contact);

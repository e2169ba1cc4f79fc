/* A client's socket, and the contact file that leads to it. It takes the first root that knocks, and then
 * removes the file. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

enum listener_state {
    LISTENER_WAITING,
    LISTENER_CONNECTED,
    LISTENER_DESERTED
};

struct listener;

/* `path` is the file's name; with `is_prefix`, a name that no other listener has is made of it. */
struct listener *listener_create(const char *path, bool is_prefix, bool takes_tcp, struct error *err);
/* Accepts NULL. */
void listener_destroy(struct listener *listener);

const char *listener_path(const struct listener *listener);
enum listener_state listener_state(const struct listener *listener);
/* What the root said of itself when it knocked, or NULL. */
json_t *listener_knock(const struct listener *listener);

/* The next packet or NULL. Only calls of this, a few each second, notice that the root has gone. */
json_t *listener_take(struct listener *listener);
void listener_send(struct listener *listener, const json_t *request);

void listener_list_descriptors(const struct listener *listener, int **descriptors);
/* Whether listener_take() has work, of which the descriptors may not tell. */
bool listener_has_news(const struct listener *listener);

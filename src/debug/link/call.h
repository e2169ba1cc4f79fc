/* The root's connection to one client. Nothing here waits but call_destroy(). */
#pragma once

#include <jansson.h>

#include "debug/link/calling_card.h"

enum call_state {
    CALL_RINGING,
    CALL_ANSWERED,
    CALL_OVER
};

struct call;

/* Dials the client's Unix socket if it is on this node, and else all its addresses at once. */
struct call *call_create(const struct calling_card *card, const char *run_folder);
/* Until `deadline_ms` it tries to deliver what is unsent. */
void call_destroy(struct call *call, uint64_t deadline_ms);

enum call_state call_advance(struct call *call);
void call_list_descriptors(const struct call *call, int **descriptors);

/* The next sound request, or NULL. It answers unsound ones itself. */
json_t *call_take_request(struct call *call);

/* Returns false if the text was dropped. */
bool call_send(struct call *call, const char *text, bool may_be_dropped);

/* What the watches have seen. It outlasts them. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

enum {
    /* The oldest are forgotten. */
    MOST_CHRONICLED_EVENTS = 100 * 1000
};

void chronicle_add(struct session *session, const json_t *event);
/* So many events of a watch never came, in all. */
void chronicle_note_loss(struct session *session, unsigned point, uint64_t count);

/* The events about what fits the pattern, in the order of time, each once. Either filter may be NULL. The
 * caller releases the array. */
json_t *chronicle_find(struct session *session, const struct pattern *pattern, const json_t *ranks);

size_t chronicle_count_forgotten(struct session *session);
size_t chronicle_count_lost(struct session *session);

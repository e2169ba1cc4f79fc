/* Gathers letters into one batch for each rank, until the post takes them. Any thread may write, also under a
 * lock. */
#pragma once

#include "flow/net/letter.h"

struct batch {
    uint32_t peer;
    uint8_t *bytes;                    /* a vector */
    struct parlens_flow_value *bodies; /* a vector of its letters' large values, which it owns */
};

struct outboxes *outboxes_create(uint32_t ranks);
void outboxes_destroy(struct outboxes *outboxes);

void outbox_send(struct outboxes *outboxes, uint32_t peer, const struct letter *letter);

bool outboxes_have_mail(const struct outboxes *outboxes);

/* Returns false if there is none. */
bool outboxes_take(struct outboxes *outboxes, struct batch *batch);

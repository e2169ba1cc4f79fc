/* Compresses each of a series of answers against the one before, so both ends must see all of them in order.
 * Answers list the ranks below a node, which would make the root's traffic grow with the job. Packed so, a
 * list that has been sent once costs a few bytes. */
#pragma once

#include "tree/message.h"

struct packing {
    uint8_t *last; /* a vector */
};

/* Returns a vector. */
uint8_t *packing_pack(struct packing *packing, const struct message *answer);

/* Returns false if it is damaged. The answer's body is valid until the next call. */
bool packing_unpack(struct packing *packing, struct cursor packed, struct message *answer);

void packing_free(struct packing *packing);

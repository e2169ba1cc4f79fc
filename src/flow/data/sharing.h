/* How a home gets a written value to its readers. A small one goes with each grant. A large one is sent to
 * each rank once, as a copy, by the rank that keeps it. */
#pragma once

#include "flow/data/shards.h"

/* For a value that stays with its writer. */
void sharing_set_keeper(struct slot *slot, uint32_t keeper, uint64_t size);

void sharing_grant_here(struct slot *slot, struct input *input);
void sharing_grant_far(struct slot *slot, uint32_t rank, uint64_t input);

/* To ranks 0, k, 2k... */
void sharing_replicate(struct slot *slot, unsigned every);

void sharing_drop_copy(struct slot *slot, uint32_t rank);

/* The second also frees the value itself, wherever it is. */
void sharing_drop_copies(struct slot *slot);
void sharing_end(struct slot *slot);

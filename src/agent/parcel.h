/* What a far node's agent sends to the root: a batch of each lane, compressed, and how the node stands. */
#pragma once

#include "log/batch.h"

struct parcel_label {
    uint64_t look;       /* the number of the look whose states end the batch, or 0 */
    uint64_t polling_ms; /* as agent_single_out_pollers() gives it */
    bool has_lapsed_poller;
    bool is_last;
};

/* Returns a vector. */
uint8_t *parcel_pack(const struct parcel_label *label, const struct batch batches[LANE_COUNT]);

/* Replaces the contents of the batches. Returns false if it is damaged. */
bool parcel_unpack(struct cursor in, struct parcel_label *label, struct batch batches[LANE_COUNT]);

/* Estimates a node's clock against the root's from round trips. The root read its clock somewhere within the
 * trip, so the error is at most half of it, and the shortest recent trip gives the best reading. */
#pragma once

#include "tree/message.h"

struct clock_gauge {
    struct clock_reading best;
    uint64_t taken_ns;
};

void clock_gauge_add(struct clock_gauge *gauge, uint64_t sent_ns, uint64_t root_ns, uint64_t back_ns);

/* Its error includes what the clocks may have drifted since. */
struct clock_reading clock_gauge_read(const struct clock_gauge *gauge, uint64_t now_ns);

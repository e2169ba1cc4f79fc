/* A message and a receive that would have met, but for one part of the envelope. */
#pragma once

#include "analysis/case_file.h"
#include "model/mpi/waits.h"

/* From the weakest evidence to the strongest. Messages from other ranks are often queued for good reasons. */
enum difference {
    DIFFERS_TOO_MUCH,
    DIFFERS_IN_SOURCE,
    DIFFERS_IN_DESTINATION,
    DIFFERS_IN_COMM,
    DIFFERS_IN_TAG
};

struct near_miss {
    enum difference difference;
    const struct channel *channel;
    uint64_t ordinal;
    const struct operation *receive;
    bool message_is_sought; /* the receive is known, and the message is what was found */
};

/* A thread that may have caused a hang, with the need that explains it best. */
struct suspect {
    const struct wait *wait;
    const struct need *need;
    struct near_miss miss;
};

struct near_miss near_miss_of_message(struct matching *matching, const struct channel *channel,
                                      uint64_t ordinal);

/* The best near miss among the thread's hopeless needs, and that need; or else its main need and no near
 * miss. */
const struct need *near_miss_of_wait(const struct waits *waits, const struct wait *wait,
                                     struct near_miss *miss);

/* 0 for none. Of equal differences, the one seen from the receive weighs more: a send may not be what blocks.
 */
int near_miss_weight(const struct near_miss *miss);

/* Adds the other end as a location, and says how it differs. */
void near_miss_report(struct case_file *file, struct finding *finding, const struct near_miss *miss);
const char *near_miss_fix(const struct near_miss *miss);

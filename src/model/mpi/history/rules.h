/* What makes an act wait in each of the two orders. */
#pragma once

#include "model/mpi/history/records.h"

struct order_rules {
    /* Returns NOBODY_AWAITED once the act is done, else LOG_AWAITED or a rank that must get further. With
     * `must_pass`, it does not wait for a rank. */
    int (*take)(struct track *track, const struct act *act, bool must_pass);

    /* Each of these tracks waits for the next, and the last for the first. Returns the one that must pass. */
    struct track *(*break_cycle)(struct track *const *cycle);
};

extern const struct order_rules UNBUFFERED_RULES;
extern const struct order_rules CAUSAL_RULES;

/* If MPI is free not to make the rank wait where it does, takes it that it did not. Returns whether so. */
bool unbuffered_excuse_wait(struct track *track);

/* At the end of the log. A message that is never received is a fault of another kind. */
void cycles_drop_unreceived(struct job_history *job);

static inline const struct act *track_act(const struct track *track, enum order order)
{
    return &track->acts[track->cursors[order].next];
}

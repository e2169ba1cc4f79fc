/* Decides whether two conflicting accesses may have been ordered by values, which the log does not hold.
 *
 * A rank can learn of another's progress unseen in three ways: it fetches a value, it gets a lock that the
 * other had to give up, or it polls its own window for a value that was put there. The first two happen at a
 * known tick of its own, when it "hears". The third needs a "signal": a write to it under a lock. A pair of
 * accesses is a race only if none of these, nor a message from a rank that they could have reached, fits
 * between the completion of either one and the start of the other.
 *
 * Two updates (see updates.h) of the same bytes cannot be ordered by updates alone, which would race in their
 * turn. So for such a pair these do not count, unless some rank polls, or writes anything else in between.
 *
 * Steps come in an order that respects happens-before, so a signal that fits may come late. Pairs are
 * suspects until the end. */
#pragma once

#include "model/mpi/windows/access.h"
#include "model/mpi/windows/faults.h"

enum {
    EVERY_RANK = -1
};

/* For one job. */
struct hidden_order;

struct hidden_order *hidden_order_create(int size);
void hidden_order_destroy(struct hidden_order *order);

void hidden_order_hear(struct hidden_order *order, struct actor *actor);
/* The same, by Gets alone that may belong to updates. */
void hidden_order_hear_reads(struct hidden_order *order, struct actor *actor);
uint64_t hidden_order_heard_tick(const struct hidden_order *order, int rank);

/* The end of an exclusive lock is a signal to EVERY_RANK. */
void hidden_order_signal(struct hidden_order *order, struct actor *actor, int listener);

/* For each access under a lock, as it starts. It finds out whether that is the Put of an update. `memory`
 * stands for the target's window, and is NULL if the access's bytes are unknown. */
void hidden_order_follow(struct hidden_order *order, struct actor *actor, const void *memory,
                         struct access *access);

/* Ranks may have been ordered in ways that leave no trace at all, as through shared memory. */
void hidden_order_give_up(struct hidden_order *order);

/* `second` has just started, and `first` is not known to be complete by then. */
void hidden_order_suspect(struct hidden_order *order, const struct access *first, const struct access *second,
                          const struct window_fault *fault);

/* Adds the suspects that nothing can have ordered. */
void hidden_order_judge(const struct hidden_order *order, struct fault_entry **faults);

/* The same before the end, for those that no signal can clear any more, as every rank knows of both accesses.
 * `actors` is by rank, with NULL for one that has no window. */
void hidden_order_judge_settled(const struct hidden_order *order, struct actor *const *actors,
                                struct fault_entry **faults);

/* The computations that the guest keeps from going on. All of this needs the guest's lock.
 *
 * Only the guest's own thread releases a keep, so until then it may use one without the lock. A released
 * computation is about to run once more. Its keep stays until then, to say which rules it has passed. */
#pragma once

#include "debug/guest/rules.h"

enum keep_reason {
    KEPT_FOR_PAUSE, /* what a stop rule has hit, or an MPI thread */
    KEPT_HELD,
    KEPT_BROKEN
};

struct keep {
    const void *key; /* the handle */
    int64_t id;
    enum keep_reason reason;
    struct gate_event
        event; /* at which it is kept. It points to the waiting thread's things, or to `copy`. */
    const struct rule *holder;
    char *words; /* why it has failed */
    struct gate_computation copy;
    int32_t *indices; /* of the copy */

    bool is_released;
    bool is_stepping;
    bool has_fired;    /* rules other than holds have seen it */
    int64_t *excusers; /* a vector: the hold rules that it was released from */
};

struct keeps {
    struct keep_entry {
        const void *key;
        struct keep *value;
    } * by_key;
    int64_t last_id;
    _Atomic unsigned *returning; /* by kind: released, and not told again yet. It is read without the lock. */
};

static inline bool keeps_expect_return(const struct keeps *keeps, unsigned kind)
{
    return atomic_load_explicit(&keeps->returning[kind], memory_order_acquire) > 0;
}

/* A keep that is in no table yet. It copies the computation, unless a thread waits with it. */
struct keep *keep_create(const struct gate_event *event, bool is_waited_for);
void keep_destroy(struct keep *keep);
bool keep_is_excused(const struct keep *keep, int64_t rule);

/* Gives it a new id. */
void keeps_add(struct keeps *keeps, struct keep *keep, enum keep_reason reason);
void keeps_remove(struct keeps *keeps, const struct keep *keep);
struct keep *keeps_find(struct keeps *keeps, const void *handle);

/* Forgets those that were released and will not be told again, as the gate is no longer armed. */
void keeps_forget_returning(struct keeps *keeps);

/* A vector of those that are not released, the oldest first, which the caller frees. */
struct keep **keeps_list(const struct keeps *keeps);

/* These two are for the guest's own thread, without the lock. The keep is not to be used after the second. */
struct guest;
struct keep **guest_list_keeps(struct guest *guest);
void guest_settle(struct guest *guest, struct keep *keep, enum gate_settlement settlement);

/* Takes a released computation's keep out of the table, when it is told again or dropped. NULL if it has
 * none. It takes the lock. */
struct keep *guest_take_returning(struct guest *guest, const struct gate_computation *computation);

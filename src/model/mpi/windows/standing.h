/* Whom a rank may be waiting for in a window's synchronisation call. The live replay keeps this.
 *
 * Calls are counted as they are entered, so the order of the ranks' streams does not matter. */
#pragma once

#include "log/mpi_window_events.h"
#include "model/mpi/world.h"

struct member_standing {
    int *listed; /* vectors of members: the group of the call being read, and those of its epochs */
    int *post_group;
    int *start_group;
    uint64_t moving_units;
    bool locks_all;
};

/* What an origin and a target have done towards each other. */
struct account {
    uint64_t posts;
    uint64_t starts;
    uint64_t completes;
    enum access_epoch lock; /* that the origin has asked for and not yet begun to release */
};

struct account_key {
    int origin;
    int target;
};

struct window_standing {
    int size;
    bool is_in_doubt;
    struct member_standing *members;
    struct {
        struct account_key key;
        struct account value;
    } * accounts;
};

enum window_debt {
    OWES_POST,
    OWES_COMPLETE,
    OWES_UNLOCK,
    OWES_PROGRESS /* nothing, but the wait may last while it acts: a target, or a rank that is unlocking */
};

struct window_debtor {
    enum window_debt debt;
    int member;
};

/* For a NOTE_WINDOW_ACTION. Returns false if it is malformed. */
bool window_standing_apply(struct mpi_process *process, uint64_t handle, int64_t target,
                           struct operation *call, const struct note *note);

/* The locks of each window that was asked about, gathered once for all its members. It starts as NULL, and
 * holds until the model changes. */
struct lock_survey;
void lock_surveys_free(struct lock_survey *surveys);

/* A new vector, for a call of KIND_WINDOW_SYNC. It is empty unless somebody owes more than progress. */
struct window_debtor *window_debtors_of(const struct operation *call, struct lock_survey **surveys);

/* The most of the caller's data that may be on its way. */
uint64_t window_moving_bytes(const struct operation *call);

/* Accepts NULL. */
void window_standing_destroy(struct window_standing *standing);

/* The windows that are open in the history's replay.
 *
 * The log is read ahead of the steps, and each rank's at its own pace. Fields that reading sets say so; the
 * rest follow the steps, in an order that respects happens-before. */
#pragma once

#include "model/mpi/windows/races.h"
#include "model/mpi/windows/regions.h"

/* A call that takes assertions. */
struct promise {
    const struct site *site; /* NULL if there was none */
    int rank;
    unsigned assertions;
    uint64_t ordinal; /* among the member's fences, or its posts; from 1 */
};

/* One origin's accesses to one target that are not yet complete. */
struct unfinished {
    struct completion *completions[ACCESS_CLASSES];
    bool has_fetching_atomic;
    bool is_exclusive;
};

struct window_member {
    /* Set by reading. */
    const struct site *made_at; /* NULL while its size is unknown */
    int64_t size;
    int64_t unit;
    int64_t last_displacement;
    bool is_bound;
    const struct site *last_post;
    const struct site *last_start;

    uint64_t fence_count;
    struct promise fences[2]; /* the last two, by the parity of their ordinals */
    struct promise post;
    int *post_group; /* vectors of members */
    int *start_group;
    struct {
        int key;
        struct unfinished value;
    } * unfinished; /* by target */
    struct access_set accesses;
    struct regions regions;
};

/* How far an origin and a target have got with their epochs of MPI_Win_start and MPI_Win_post. */
struct pairing {
    uint64_t posts;
    uint64_t starts;
    uint64_t completes;
    struct vector_clock *posted; /* at the last of each */
    struct vector_clock *completed;
};

/* The same calls, counted as they are read, which goes on when their order is in doubt. */
struct epoch_count {
    uint64_t posts;
    uint64_t starts;
    const struct site *post; /* the last of each */
    const struct site *start;
};

struct member_pair {
    int origin;
    int target;
};

/* The collective that made it. */
struct window_key {
    const struct job *job;
    uint64_t parent;
    uint64_t ordinal;
};

struct window {
    struct window_key key;
    struct race_search *search; /* its job's */
    enum window_flavour flavour;
    bool is_in_doubt;
    int *ranks; /* a vector, by member */
    struct window_member *members;
    struct promise first_fences[2]; /* as in a member, of whichever came first */
    int frees;
    struct {
        struct member_pair key;
        struct pairing value;
    } * pairings;

    /* Set by reading. */
    bool has_unrecorded_epochs;
    struct {
        struct member_pair key;
        struct epoch_count value;
    } * epoch_counts;
};

struct window_use {
    struct window *window; /* NULL if it is not followed */
    int member;
};

struct use_key {
    const struct mpi_process *process;
    uint64_t handle;
};

/* What a thread's notes have said of a call that is not over. */
struct window_caller {
    int *group; /* a vector */
    bool has_access;
    int64_t displacement;
    enum access_epoch epoch;
};

struct windows {
    struct race_search **searches; /* a vector */
    struct fault_entry *faults;
    bool has_too_many_regions;
    bool has_unfollowed_window;
    bool has_unproven_races;
    struct {
        struct window_key key;
        struct window *value;
    } * open;
    struct {
        struct use_key key;
        struct window_use value;
    } * uses;
    struct {
        struct mpi_thread *key;
        struct window_caller value;
    } * callers;
    ptrdiff_t last_use; /* where to look first in those two */
    ptrdiff_t last_caller;
};

/* Finds or adds. */
struct race_search *race_search_of(struct windows *windows, const struct job *job);

/* Finds or adds the window that a collective on `parent` makes. */
struct window *window_made_by(struct windows *windows, const struct communicator *parent, uint64_t ordinal);

/* Its epochs are no longer followed, nor the order that they give. */
void window_doubt(struct window *window);

/* For when no member can use it any more. */
void window_close(struct windows *windows, struct window *window);

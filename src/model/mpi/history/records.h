/* What the files of the history share. */
#pragma once

#include "base/containers.h"
#include "model/mpi/history/actor.h"
#include "model/mpi/history/history.h"

enum order {
    ORDER_UNBUFFERED,
    ORDER_CAUSAL,
    ORDER_COUNT
};

enum half_kind {
    HALF_SEND,
    HALF_RECEIVE,
    HALF_PROBE, /* looks at a message, and leaves it */
};

/* One end of a message. A receive holds a reference to its send, and tells the send what that needs to know.
 */
struct half {
    unsigned references;
    enum half_kind kind;
    struct envelope envelope; /* of a wildcard, what it asks for until its match is known */
    int wanted_source;
    int wanted_tag;
    const struct site *site;
    const struct site *receiving_site; /* of the MPI_Mrecv, if `site` is a probe's; else NULL */
    struct payload payload;
    uint64_t serial; /* orders the halves of one rank */
    uint32_t stream;
    bool is_withdrawn; /* it will be cancelled, and matches nothing */
    bool is_in_line;   /* its place in its channel is known */
    bool is_settled;   /* its payload is final, and no error was returned for it */
    bool is_unfinished;
    bool is_received; /* a send that has its receive */
    bool is_posted[ORDER_COUNT];
    bool is_taken[ORDER_COUNT]; /* a send's receive is posted */
    struct half *send;
    struct half *sibling;           /* the send of a call that also receives */
    struct half *next;              /* in its channel */
    size_t open_index[ORDER_COUNT]; /* of a posted wildcard, in its track's `open_wildcards` */

    uint64_t tick;
    uint64_t matched_tick;      /* by which an open wildcard is known to have matched, or 0 */
    struct vector_clock *clock; /* when it was posted; it lacks `tick` */
    uint64_t taker_tick;        /* the same for the receive of a synchronous send */
    struct vector_clock *taker_clock;
};

/* The arguments of one member's collective. */
struct contribution {
    const struct site *site; /* NULL until they are known */
    struct payload sent;
    struct payload received;
    bool is_in_place;
    uint64_t **arrays; /* NULL, or ARRAY_KINDS vectors, in which datatypes are pointers */
};

/* One collective, across its members. */
struct meeting {
    unsigned references;
    struct communicator *comm;
    uint64_t ordinal;
    int root;
    int entered;
    int settled;
    bool is_excused; /* a member was given an error */
    bool is_unfinished;
    int arrived[ORDER_COUNT];
    int first_absent[ORDER_COUNT]; /* no later than the first member that has not arrived */
    struct vector_clock *clock;    /* of all who have arrived */
    struct vector_clock *root_clock;
    struct attendance {
        struct contribution contribution;
        bool has_arrived[ORDER_COUNT];
    } members[];
};

enum act_kind {
    ACT_POST,
    ACT_AWAIT,
    ACT_ARRIVE,
    ACT_DEPART,
    ACT_WINDOW
};

struct act {
    uint8_t kind;
    bool has_choice; /* a test, or a wait for any: the rank might have gone on without it */
    int member;
    const struct site *call;
    union {
        struct half *half;
        struct meeting *meeting;
        struct window_step *window_step;
    };
};

enum {
    LOG_AWAITED = NOBODY_AWAITED - 1
};

struct cursor_in_order {
    size_t next;
    int awaited; /* a rank, NOBODY_AWAITED or LOG_AWAITED */
    bool is_ready;
    bool has_stopped; /* since the last search for cycles */
    uint64_t visit;
    struct track **watchers; /* a vector: they are woken when it moves */
    const struct track *watched;
    struct half **open_wildcards; /* a vector: those posted and not completed, and receives to be withdrawn */
};

struct choice_memory;

/* One rank's acts. */
struct track {
    struct actor actor;
    struct job_history *job;
    int rank;
    struct act *acts; /* a vector */
    size_t acts_since_feed;
    uint64_t last_serial;
    const uint64_t *withdrawn; /* a sorted vector of the live replay's */
    size_t withdrawn_passed;
    struct half **unlined; /* a vector, in posting order: receives behind a wildcard whose match is unknown */
    size_t unlined_passed;
    bool wants_log;
    bool has_no_more_log;
    struct cursor_in_order cursors[ORDER_COUNT];
    const struct site **unsafe_sites; /* a vector: already found in a cycle */
    struct half **presumed_buffered;  /* a vector: sends that were let pass without a proof */
    struct choice_memory *choices;
};

struct job_history {
    struct mpi_model *model;
    struct job *job;
    struct track *tracks;
    bool is_large; /* its ranks do not all fit in the processor's caches */
    bool has_clocks;
    bool misses_order;
    bool has_whole_log;
    bool is_finished;
    int *ready[ORDER_COUNT]; /* vectors of ranks */
    int *stopped[ORDER_COUNT];
    struct track **hungry; /* a vector: those that want more of their log */
    size_t acts_since_search;
    int gathered_batches;
    int64_t clock_debt; /* the work on clocks, less what the acts so far allow */
    uint64_t visits;
    struct pool half_pool;
    struct pool window_step_pool;
    struct {
        struct envelope key;
        bool value;
    } * contested; /* channels that several threads of one rank used */
    struct cycle_send {
        size_t cycle;
        struct half *send;
    } * cycle_sends; /* a vector */
    struct history_results results;
};

static inline struct track *member_track(const struct job_history *job, const struct communicator *comm,
                                         int member)
{
    return &job->tracks[comm->ranks[member]];
}

/* Only a short cut: a rank that is not woken is tried again when all others stand still. */
static inline void track_wake(struct track *track, enum order order)
{
    struct cursor_in_order *cursor = &track->cursors[order];
    if (!cursor->is_ready && cursor->awaited != NOBODY_AWAITED) {
        cursor->is_ready = true;
        arrput(track->job->ready[order], track->rank);
    }
}

/* Returns the new act, for the caller to fill in: a copy of one that was just written would stall.
 *
 * A slice is best ended at a collective. What follows it would lie idle until all ranks have come, and in a
 * large job have left the processor's caches by then. */
static inline struct act *track_append(struct track *track, enum act_kind kind)
{
    enum {
        LEAST_ACTS_PER_SLICE = 16,
        MOST_ACTS_PER_SLICE = 48,
        ACTS_IN_ALL_SLICES = 1024
    };
    struct act *act = arraddnptr(track->acts, 1);
    *act = (struct act){.kind = (uint8_t)kind};
    size_t acts = ++track->acts_since_feed;
    size_t enough = kind == ACT_DEPART ? LEAST_ACTS_PER_SLICE : MOST_ACTS_PER_SLICE;
    if (acts >= enough && acts * (size_t)track->job->job->size >= ACTS_IN_ALL_SLICES)
        track->actor.process->is_sated = true;
    return act;
}

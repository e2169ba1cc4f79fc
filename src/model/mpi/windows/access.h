/* One remote access, as the search for races keeps it. */
#pragma once

#include "log/mpi_window_events.h"
#include "log/type_overlap.h"
#include "model/mpi/history/actor.h"

enum access_class {
    ACCESS_GET,
    ACCESS_PUT,
    ACCESS_ATOMIC,
    ACCESS_CLASSES
};

/* A point in one rank's history. */
struct moment {
    uint64_t tick; /* 0 if it has not come */
    struct vector_clock *clock;
};

/* Shared by the accesses of one class that one call will complete. */
struct completion {
    unsigned references;
    struct moment at;
    bool has_left_origin; /* they are complete there, so the target may see them early */
    bool has_other_reads; /* Gets that belong to no update; see updates.h */
};

struct access {
    const struct site *site;
    enum access_class class;
    enum access_epoch epoch;
    int rank;
    int target; /* a rank */
    bool writes;
    bool fetches;
    bool is_one_element;
    const char *operation; /* NULL unless it names one that changes the target */
    struct type_data data; /* from the start of the target's window */
    int64_t low;
    int64_t high;
    struct moment start;
    uint64_t heard_tick;           /* its rank's, at its start; see hidden_order.h */
    const struct site *read_at;    /* of the Get, if it is the Put of an update; else NULL */
    uint64_t heard_apart_tick;     /* of an update: as `heard_tick`, but without the Gets of updates */
    struct completion *completion; /* NULL if only the end of the target's exposure epoch completes it */
};

/* The clock is not brought up to date in the actor's own tick, which would copy it. */
static inline struct moment moment_now(struct actor *actor)
{
    return (struct moment){actor_tick(actor), clock_retain(actor->clock)};
}

static inline bool access_is_complete(const struct access *access)
{
    return access->completion && access->completion->at.tick;
}

/* Whether its target could tell that it has taken effect, by polling its own memory. */
static inline bool access_may_be_flag(const struct access *access)
{
    return access->writes && access->is_one_element && access->epoch >= EPOCH_SHARED_LOCK;
}

/* Accepts NULL. */
void completion_release(struct completion *completion);

/* A copy that holds references of its own. */
struct access access_retain(const struct access *access);
void access_release(struct access *access);

/* Decides which calls have their buffers followed, so that doing so takes under 1% of the time.
 *
 * A call is followed on its site's first visits, if its site has not been followed lately, and whenever the
 * process has time to spare. A program that makes few calls always has. The caller holds the tables. */
#pragma once

#include "probe/mpi/call.h"

/* Time that may be spent. It refills as the clock runs, and once it is empty it stays shut for a while, so
 * that the calls of one iteration are followed together. */
struct budget {
    uint64_t paid_at; /* the tick at which it will be full again */
    uint64_t opens_at;
};

enum budget_kind {
    BUDGET_CALLS, /* work that is about the same for every call */
    BUDGET_BYTES, /* work that grows with a buffer */
    BUDGET_KINDS
};

struct site_sample {
    uint64_t due_at;
    uint32_t visits;
    uint32_t bytes;
    uint32_t longest_list; /* of requests, whose arrays have been checked */
};

struct sampling {
    bool takes_all;
    struct budget budgets[BUDGET_KINDS];
    struct site_sample sites[MAX_SITES];
};

extern struct sampling sampling;

static inline bool budget_is_open(enum budget_kind kind, const struct call *call)
{
    return call->recorder->last_tick >= sampling.budgets[kind].opens_at;
}

void budget_spend(enum budget_kind kind, const struct call *call, uint64_t ticks);

/* Threads number their sites alike. Two that meet here only share their first visits. */
static inline struct site_sample *sample_of_site(const struct call *call)
{
    const uint32_t spread = 521;
    const struct recorder *recorder = call->recorder;
    return &sampling.sites[(recorder->sites.latest->site_id + recorder->ring.stream * spread) % MAX_SITES];
}

static inline bool sampling_takes(const struct call *call)
{
    return budget_is_open(BUDGET_CALLS, call) || call->recorder->last_tick >= sample_of_site(call)->due_at;
}

/* Counts a visit that has been followed. */
void sampling_count_visit(const struct call *call);

/* Whether so many bytes may be read whole. */
bool sampling_takes_bytes(const struct call *call, uint64_t bytes);

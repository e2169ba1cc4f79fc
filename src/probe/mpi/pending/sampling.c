#include "probe/mpi/pending/sampling.h"

enum {
    TICKS_PER_MILLISECOND = 100 * 1000, /* roughly, on any processor */
    FIRST_VISITS = 256,
    FIRST_BYTES = 4 * 1024 * 1024,
    LARGEST_FIRST_BUFFER = 64 * 1024 * 1024,
    REVISIT_TICKS = 50 * TICKS_PER_MILLISECOND,
    PAUSE_TICKS = 10 * TICKS_PER_MILLISECOND,
};

static const struct {
    uint64_t share; /* one part in so many of the time */
    uint64_t capacity;
} TERMS[BUDGET_KINDS] = {
    [BUDGET_CALLS] = {300, TICKS_PER_MILLISECOND / 2},
    [BUDGET_BYTES] = {400, TICKS_PER_MILLISECOND / 2},
};

struct sampling sampling;

void budget_spend(enum budget_kind kind, const struct call *call, uint64_t ticks)
{
    if (sampling.takes_all)
        return;
    struct budget *budget = &sampling.budgets[kind];
    uint64_t now = call->recorder->last_tick;
    uint64_t credit = TERMS[kind].capacity * TERMS[kind].share;
    budget->paid_at = (budget->paid_at > now ? budget->paid_at : now) + ticks * TERMS[kind].share;
    if (budget->paid_at > now + credit)
        budget->opens_at = budget->paid_at - credit + PAUSE_TICKS;
}

void sampling_count_visit(const struct call *call)
{
    struct site_sample *site = sample_of_site(call);
    if (site->visits < FIRST_VISITS)
        site->visits++;
    else
        site->due_at = call->recorder->last_tick + REVISIT_TICKS;
}

bool sampling_takes_bytes(const struct call *call, uint64_t bytes)
{
    struct site_sample *site = sample_of_site(call);
    if (sampling.takes_all || bytes > LARGEST_FIRST_BUFFER)
        return sampling.takes_all;
    if (site->bytes >= FIRST_BYTES)
        return budget_is_open(BUDGET_BYTES, call);
    site->bytes += (uint32_t)bytes;
    return true;
}

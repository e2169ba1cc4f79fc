#include "launch/slurm/time_limit.h"

/* The controller serves the whole cluster, so questions get rarer as the job gets older. */
enum {
    SHORTEST_PAUSE = 2,
    LONGEST_PAUSE = 600,
    PAUSE_AFTER_REPORT = 30,
    AGES_PER_PAUSE = 2,
    SHORTEST_MARGIN = 5,
    LONGEST_MARGIN = 30,
    MARGINS_PER_RUN = 10
};

static time_t clamp(time_t value, time_t lowest, time_t highest)
{
    if (value < lowest)
        return lowest;
    return value > highest ? highest : value;
}

static bool is_near(const struct time_limit *limit, time_t now)
{
    time_t margin = clamp((limit->end - limit->start) / MARGINS_PER_RUN, SHORTEST_MARGIN, LONGEST_MARGIN);
    return limit->end && now >= limit->end - margin;
}

struct time_limit time_limit_start(time_t now, time_t end)
{
    return (struct time_limit){.start = now, .end = end, .last_question = now};
}

bool time_limit_claim_question(struct time_limit *limit, time_t now)
{
    time_t pause = clamp((limit->last_question - limit->start) * AGES_PER_PAUSE, SHORTEST_PAUSE,
                         limit->is_reported ? PAUSE_AFTER_REPORT : LONGEST_PAUSE);
    bool has_come_near = is_near(limit, now) && !is_near(limit, limit->last_question);
    if (!has_come_near && now < limit->last_question + pause)
        return false;
    limit->last_question = now;
    return true;
}

bool time_limit_claim_report(struct time_limit *limit, time_t now)
{
    if (limit->is_reported || !is_near(limit, now))
        return false;
    limit->is_reported = true;
    return true;
}

bool time_limit_move(struct time_limit *limit, time_t now, time_t end)
{
    limit->end = end;
    if (!limit->is_reported || is_near(limit, now))
        return false;
    limit->is_reported = false;
    return true;
}

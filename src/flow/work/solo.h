/* Lets one worker run alone while fragments are tiny.
 *
 * One worker unfolds at a time, so such a graph could gain little from more, and moving its records between
 * caches costs more than that. The others come back when a longer fragment is due, or the soloist is stuck.
 */
#pragma once

#include "flow/runtime.h"

enum {
    SOLO_SAMPLE = 512
};

void solo_decide(struct worker *worker);
void solo_end(struct worker *worker);

/* For an idle worker, now and then. */
void solo_watch(struct worker *worker);

static inline bool solo_excludes(const struct worker *worker)
{
    const struct worker *soloist = worker->runtime->soloist;
    return soloist && soloist != worker;
}

static inline void solo_after_run(struct worker *worker, const struct fragment *fragment, uint64_t ticks)
{
    worker->sample.ticks += ticks;
    worker->sample.unfolded += fragment->maker != NO_KIND;
    if (++worker->sample.runs == SOLO_SAMPLE)
        solo_decide(worker);
}

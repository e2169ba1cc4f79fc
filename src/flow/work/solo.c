#include "flow/work/solo.h"

#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

enum {
    TINY_TICKS = TICKS_PER_MICROSECOND / 2,
    STUCK_TICKS = 500 * TICKS_PER_MICROSECOND
};

void solo_end(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    if (PEEK(runtime->soloist) != worker)
        return;
    runtime->soloist = NULL;
    /* Its windows are wide again. */
    unfolding_notice_finishes(runtime->unfolding);
    rest_wake(runtime, runtime->worker_count);
}

void solo_decide(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    struct run_sample sample = worker->sample;
    worker->sample = (struct run_sample){0};
    struct worker *nobody = NULL;
    if (sample.ticks > (uint64_t)sample.runs * TINY_TICKS || sample.unfolded < sample.runs / 2)
        solo_end(worker);
    else if (!PEEK(runtime->soloist))
        atomic_compare_exchange_strong(&runtime->soloist, &nobody, worker);
}

void solo_watch(struct worker *worker)
{
    struct worker *soloist = PEEK(worker->runtime->soloist);
    if (!soloist || worker->tick - worker->watched.tick < STUCK_TICKS)
        return;
    /* It grows with each fragment that ends. */
    int64_t progress = PEEK(soloist->bytes_given_back);
    if (progress == worker->watched.progress)
        solo_end(soloist);
    worker->watched.progress = progress;
    worker->watched.tick = worker->tick;
}

/* Finds loops in a stream's bytes, so that their later turns need no decoding. On a node whose cores are all
 * busy, the time saved here is the program's.
 *
 * A lap is a row of whole calls that completes every request that it makes, and no other. If the same bytes
 * follow it, they leave the requests as they are, and only its transfers and collectives are applied again.
 */
#pragma once

#include "model/mpi/world.h"

enum {
    MAX_LAP_STEPS = 256
};

struct lap {
    const uint8_t *start;
    uint64_t epoch;         /* the process's, at the start */
    uint64_t posted_before; /* likewise */
    uint64_t entries_before;
    int open_requests;
    bool is_broken;
    size_t step_count;
    struct operation *steps[MAX_LAP_STEPS]; /* the plans of its transfers and collectives */
};

static inline void lap_start(struct lap *lap, const struct mpi_thread *thread, const uint8_t *start)
{
    lap->start = start;
    lap->epoch = thread->process->epoch;
    lap->posted_before = thread->process->receives_posted;
    lap->entries_before = thread->stream->entries;
    lap->open_requests = 0;
    lap->is_broken = false;
    lap->step_count = 0;
}

static inline void lap_add_step(struct lap *lap, struct operation *plan)
{
    if (lap->step_count == MAX_LAP_STEPS)
        lap->is_broken = true;
    else
        lap->steps[lap->step_count++] = plan;
}

/* Before a whole call completes the request, which is NULL if it does not exist. */
static inline void lap_close_request(struct lap *lap, const struct request *request)
{
    lap->is_broken |= !request || request->operation.posted <= lap->posted_before;
    lap->open_requests--;
}

/* Applies the lap as often as the input repeats it, and moves past those bytes. */
void lap_repeat(struct lap *lap, struct mpi_thread *thread, struct cursor *in);

/* Follows each whole call. */
static inline void lap_go_on(struct lap *lap, struct mpi_thread *thread, struct cursor *in)
{
    if (lap->is_broken || lap->epoch != thread->process->epoch)
        lap_start(lap, thread, in->at);
    else if (lap->open_requests == 0 && in->at < in->end && *in->at == *lap->start)
        lap_repeat(lap, thread, in);
}

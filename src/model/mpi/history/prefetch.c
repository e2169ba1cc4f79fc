#include "model/mpi/history/prefetch.h"

enum {
    MOST_VECTOR_BYTES = 32 * CACHE_LINE_BYTES,
    FIRST_BYTES = 2 * CACHE_LINE_BYTES,
    SLICE_BYTES = 4 * CACHE_LINE_BYTES
};

/* A step only follows pointers that the one before it has asked for, a turn earlier. */
enum step {
    STEP_CHANNELS,
    STEP_PLANS,
    STEP_THREAD,
    STEP_LISTS,
    STEP_PROCESS,
    STEP_TRACK
};

static void prefetch_head(const void *vector)
{
    if (vector)
        prefetch_bytes(stbds_header(vector), FIRST_BYTES);
}

static void prefetch_items(const void *vector, size_t item_size)
{
    size_t size = arrlenu(vector) * item_size;
    prefetch_bytes(vector, size < MOST_VECTOR_BYTES ? size : MOST_VECTOR_BYTES);
}

void prefetch_ready(const struct job_history *job, enum order order)
{
    const int *ranks = job->ready[order];
    size_t left = arrlenu(ranks);
    if (left > 0) {
        const struct track *track = &job->tracks[ranks[--left]];
        for (size_t ahead = 0; ahead < ACTS_AHEAD; ahead++)
            prefetch_act(track, track->cursors[order].next + ahead);
    }
    if (left > 0) {
        const struct track *track = &job->tracks[ranks[--left]];
        prefetch_head(track->acts);
        if (track->acts)
            prefetch_bytes(track->acts + track->cursors[order].next, FIRST_BYTES);
        prefetch_bytes(track->actor.process, CACHE_LINE_BYTES);
        prefetch_bytes(track->actor.clock, CACHE_LINE_BYTES);
    }
    if (left > 0)
        prefetch_bytes(&job->tracks[ranks[--left]], sizeof(struct track));
}

static void prefetch_channels(const struct mpi_thread *thread)
{
    for (size_t i = 0; i < arrlenu(thread->plans) && i < MOST_VECTOR_BYTES / sizeof(struct plan); i++) {
        const struct operation *plan = &thread->plans[i].operation;
        if (plan->in || plan->out)
            prefetch_bytes(plan->in ? plan->in : plan->out, sizeof(struct channel));
    }
}

static void prefetch_for_slice(const struct track *track, enum step step)
{
    const struct mpi_process *process = track->actor.process;
    if (!process)
        return;
    if (step == STEP_PROCESS) {
        prefetch_bytes(process, sizeof *process);
        prefetch_head(track->acts);
        return;
    }
    if (step == STEP_LISTS) {
        prefetch_head(process->threads);
        prefetch_head(process->requests);
        prefetch_bytes(process->process, CACHE_LINE_BYTES);
        return;
    }
    const struct mpi_thread *thread = arrlen(process->threads) ? process->threads[0] : NULL;
    if (thread && step == STEP_THREAD) {
        prefetch_bytes(thread, sizeof *thread);
        prefetch_head(process->process->streams);
    } else if (thread && step == STEP_PLANS) {
        prefetch_bytes(thread->stream, sizeof *thread->stream);
        prefetch_bytes(thread->calls, sizeof *thread->calls);
        prefetch_items(thread->plans, sizeof *thread->plans);
    } else if (thread) {
        if (thread->stream->backlog)
            prefetch_bytes(thread->stream->backlog + thread->stream->backlog_taken, SLICE_BYTES);
        prefetch_items(process->requests, sizeof *process->requests);
        prefetch_channels(thread);
    }
}

void prefetch_hungry(struct track *const *tracks, size_t count)
{
    for (enum step step = 0; step < STEP_TRACK && step < count; step++)
        prefetch_for_slice(tracks[step], step);
    if (count > STEP_TRACK)
        prefetch_bytes(tracks[STEP_TRACK], sizeof(struct track));
}

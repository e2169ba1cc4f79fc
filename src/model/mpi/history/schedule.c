#include "model/mpi/history/schedule.h"

#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/prefetch.h"
#include "model/mpi/history/rules.h"
#include "model/mpi/windows/windows.h"

enum {
    /* An advance visits every rank, so it waits for one batch for each so many of them. */
    RANKS_PER_BATCH = 256,
    /* Bytes of log that may pile up behind a wait that MPI need not have made: of a rank, and of the job. */
    BACKLOG_PER_RANK = 256 * 1024,
    SHARED_BACKLOG = 8 * 1024 * 1024
};

static const struct order_rules *const RULES[ORDER_COUNT] = {
    [ORDER_UNBUFFERED] = &UNBUFFERED_RULES, [ORDER_CAUSAL] = &CAUSAL_RULES};

static bool has_ended(const struct track *track, enum order order)
{
    return track->has_no_more_log && track->cursors[order].next == arrlenu(track->acts);
}

static enum order orders_of(const struct job_history *job)
{
    return job->has_clocks ? ORDER_COUNT : ORDER_CAUSAL;
}

/* Messages and collectives wake those who wait for them. Steps on windows and the end of a log do not. */
static void stop_at(struct track *track, enum order order, int awaited)
{
    struct job_history *job = track->job;
    struct cursor_in_order *cursor = &track->cursors[order];
    cursor->awaited = awaited;
    if (awaited < 0)
        return;
    if (!cursor->has_stopped)
        arrput(job->stopped[order], track->rank);
    cursor->has_stopped = true;
    struct track *other = &job->tracks[awaited];
    if (cursor->watched != other && (other->has_no_more_log || track_act(track, order)->kind == ACT_WINDOW)) {
        cursor->watched = other;
        arrput(other->cursors[order].watchers, track);
    }
}

static void wake_watchers(struct track *track, enum order order)
{
    FOR_EACH (watcher, track->cursors[order].watchers) {
        (*watcher)->cursors[order].watched = NULL;
        track_wake(*watcher, order);
    }
    ARRAY_CLEAR(track->cursors[order].watchers);
}

/* Returns whether it got any further. */
static bool run_track(struct track *track, enum order order, bool must_pass)
{
    struct job_history *job = track->job;
    struct cursor_in_order *cursor = &track->cursors[order];
    size_t start = cursor->next;
    cursor->awaited = NOBODY_AWAITED;
    while (cursor->next < arrlenu(track->acts)) {
        if (job->is_large)
            prefetch_act(track, cursor->next + ACTS_AHEAD);
        int awaited = RULES[order]->take(track, &track->acts[cursor->next], must_pass);
        if (awaited == NOBODY_AWAITED || must_pass) {
            cursor->next++;
            must_pass = false;
        } else if (awaited >= 0 && has_ended(&job->tracks[awaited], order)) {
            /* The log was cut, and what the rank did next may be ordered after anything. */
            if (order == ORDER_CAUSAL)
                cursor->next = arrlenu(track->acts);
            must_pass = true;
        } else {
            stop_at(track, order, awaited);
            break;
        }
    }
    /* The causal order follows the unbuffered one through the log, and asks only to look ahead. */
    bool wants_log =
        cursor->awaited == LOG_AWAITED || (cursor->awaited == NOBODY_AWAITED && order == ORDER_UNBUFFERED);
    if (wants_log && !track->wants_log && !track->has_no_more_log) {
        track->wants_log = true;
        arrput(job->hungry, track);
    }
    if (cursor->next == start)
        return false;
    job->acts_since_search += cursor->next - start;
    wake_watchers(track, order);
    return true;
}

/* Frees the acts that both orders have passed. */
static void trim(struct track *track)
{
    struct cursor_in_order *cursors = track->cursors;
    size_t passed = cursors[ORDER_UNBUFFERED].next;
    if (track->job->has_clocks && cursors[ORDER_CAUSAL].next < passed)
        passed = cursors[ORDER_CAUSAL].next;
    if (passed == 0 || 2 * passed < arrlenu(track->acts))
        return;
    for (const struct act *act = track->acts; act < track->acts + passed; act++) {
        if (act->kind == ACT_POST || act->kind == ACT_AWAIT) {
            half_release(track->job, act->half);
        } else if (act->kind == ACT_WINDOW) {
            window_step_release(act->window_step);
            pool_give_back(&track->job->window_step_pool, act->window_step);
        } else {
            meeting_release(act->meeting);
        }
    }
    arrdeln(track->acts, 0, passed);
    cursors[ORDER_UNBUFFERED].next -= passed;
    if (track->job->has_clocks)
        cursors[ORDER_CAUSAL].next -= passed;
}

/* Trims each track while its acts are in the cache, so that the next slice gets warm memory. */
static void run_ready(struct job_history *job)
{
    for (enum order order = 0; order < orders_of(job); order++) {
        while (arrlen(job->ready[order]) > 0) {
            struct track *track = &job->tracks[arrpop(job->ready[order])];
            if (job->is_large)
                prefetch_ready(job, order);
            track->cursors[order].is_ready = false;
            if (run_track(track, order, false))
                trim(track);
        }
    }
}

static void line_up(struct track *track)
{
    if (track->unlined_passed < arrlenu(track->unlined))
        track_line_up(track);
}

static bool retry(struct track *track)
{
    bool has_moved = false;
    line_up(track);
    for (enum order order = 0; order < orders_of(track->job); order++)
        has_moved |= run_track(track, order, false);
    return has_moved;
}

/* Follows the waits from a rank. Returns a rank on a cycle that no earlier walk of this round met, or -1. */
static int find_cycle(struct job_history *job, enum order order, int rank, uint64_t round_start)
{
    uint64_t walk = ++job->visits;
    for (; rank >= 0; rank = job->tracks[rank].cursors[order].awaited) {
        struct cursor_in_order *cursor = &job->tracks[rank].cursors[order];
        if (cursor->visit > round_start)
            return cursor->visit == walk ? rank : -1;
        cursor->visit = walk;
    }
    return -1;
}

/* A vector. */
static struct track **cycle_through(struct job_history *job, enum order order, int first)
{
    struct track **cycle = NULL;
    for (int member = first; !cycle || member != first; member = job->tracks[member].cursors[order].awaited)
        arrput(cycle, &job->tracks[member]);
    return cycle;
}

/* A rank that was not woken may be able to go on. */
static bool stands_still(struct track *const *cycle, enum order order)
{
    FOR_EACH (track, cycle)
        line_up(*track);
    FOR_EACH (track, cycle) {
        int awaited = (*track)->cursors[order].awaited;
        if (run_track(*track, order, false) || (*track)->cursors[order].awaited != awaited)
            return false;
    }
    return true;
}

/* A new cycle has a rank that has stopped since the last search. Returns whether there were any. */
static bool break_cycles(struct job_history *job, enum order order)
{
    uint64_t round_start = job->visits;
    int *stopped = job->stopped[order];
    struct track ***cycles = NULL;
    FOR_EACH (rank, stopped) {
        job->tracks[*rank].cursors[order].has_stopped = false;
        int first = find_cycle(job, order, *rank, round_start);
        if (first >= 0)
            arrput(cycles, cycle_through(job, order, first));
    }
    ARRAY_CLEAR(stopped);
    bool has_cycles = cycles != NULL;
    FOR_EACH (cycle, cycles) {
        if (stands_still(*cycle, order))
            run_track(RULES[order]->break_cycle(*cycle), order, true);
        arrfree(*cycle);
    }
    arrfree(cycles);
    return has_cycles;
}

static bool break_all_cycles(struct job_history *job)
{
    bool has_cycles = false;
    job->acts_since_search = 0;
    for (enum order order = 0; order < orders_of(job); order++)
        has_cycles |= break_cycles(job, order);
    return has_cycles;
}

/* One slice each, so that no rank runs far ahead. Returns whether there is news. */
static bool feed_hungry(struct job_history *job, track_feeder *feed, void *context)
{
    bool has_news = false;
    size_t count = arrlenu(job->hungry);
    for (size_t i = 0; i < count; i++) {
        struct track *track = job->hungry[i];
        if (job->is_large)
            prefetch_hungry(job->hungry + i + 1, count - i - 1);
        trim(track);
        if (feed(context, track)) {
            has_news = true;
            retry(track);
            trim(track);
            run_ready(job);
        }
    }
    if (count > 0)
        arrdeln(job->hungry, 0, count);
    return has_news;
}

/* A search for cycles may walk through the whole job, so it waits for as many acts, or for a standstill.
 * Returns whether anything happened. */
static bool run_to_standstill(struct job_history *job, track_feeder *feed, void *context)
{
    for (bool has_moved = false;; has_moved = true) {
        run_ready(job);
        if (job->acts_since_search > (size_t)job->job->size && break_all_cycles(job))
            continue;
        if (!feed_hungry(job, feed, context) && !break_all_cycles(job))
            return has_moved;
    }
}

static size_t backlog_of(const struct track *track)
{
    size_t bytes = 0;
    FOR_EACH (stream, track->actor.process->process->streams)
        bytes += arrlenu((*stream)->backlog) - (*stream)->backlog_taken;
    return bytes;
}

/* The rank that is waited for may be idle for hours, while the others go on. */
static bool pass_long_waits(struct job_history *job)
{
    bool has_moved = false;
    size_t longest = BACKLOG_PER_RANK + SHARED_BACKLOG / (size_t)job->job->size;
    for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
        if (track->cursors[ORDER_UNBUFFERED].awaited >= 0 && backlog_of(track) > longest &&
            unbuffered_excuse_wait(track))
            has_moved |= run_track(track, ORDER_UNBUFFERED, true);
    }
    return has_moved;
}

void schedule_advance(struct job_history *job, bool log_has_ended, track_feeder *feed, void *context)
{
    if (++job->gathered_batches * RANKS_PER_BATCH < job->job->size && !log_has_ended)
        return;
    job->gathered_batches = 0;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++) {
            has_moved |= retry(track);
            trim(track);
        }
        has_moved |= run_to_standstill(job, feed, context);
        has_moved = has_moved || pass_long_waits(job);
    }
}

void schedule_destroy(struct job_history *job)
{
    for (enum order order = 0; order < ORDER_COUNT; order++) {
        for (struct track *track = job->tracks; track < job->tracks + job->job->size; track++)
            arrfree(track->cursors[order].watchers);
        arrfree(job->ready[order]);
        arrfree(job->stopped[order]);
    }
    arrfree(job->hungry);
}

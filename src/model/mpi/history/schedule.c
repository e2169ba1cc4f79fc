#include "model/mpi/history/schedule.h"

#include "model/mpi/history/halves.h"
#include "model/mpi/history/meetings.h"
#include "model/mpi/history/rules.h"
#include "model/mpi/windows/windows.h"

static const struct order_rules *const RULES[ORDER_COUNT] = {
    [ORDER_UNBUFFERED] = &UNBUFFERED_RULES, [ORDER_CAUSAL] = &CAUSAL_RULES};

static bool has_ended(const struct track *track, enum order order)
{
    return track->has_no_more_log && track->cursors[order].next == arrlenu(track->acts);
}

/* Returns whether it got any further. */
static bool run_track(struct track *track, enum order order, bool must_pass)
{
    struct cursor_in_order *cursor = &track->cursors[order];
    size_t start = cursor->next;
    cursor->awaited = NOBODY_AWAITED;
    while (cursor->next < arrlenu(track->acts)) {
        int awaited = RULES[order]->take(track, &track->acts[cursor->next], must_pass);
        if (awaited == NOBODY_AWAITED || must_pass) {
            cursor->next++;
            must_pass = false;
        } else if (awaited >= 0 && has_ended(&track->job->tracks[awaited], order)) {
            /* The log was cut, and what the rank did next may be ordered after anything. */
            if (order == ORDER_CAUSAL)
                cursor->next = arrlenu(track->acts);
            must_pass = true;
        } else {
            cursor->awaited = awaited;
            break;
        }
    }
    /* The causal order follows the unbuffered one through the log, and asks only to look ahead. */
    if (cursor->awaited == LOG_AWAITED || (cursor->awaited == NOBODY_AWAITED && order == ORDER_UNBUFFERED))
        track->wants_log = true;
    return cursor->next > start;
}

static void run_ready(struct job_history *job, enum order order)
{
    while (arrlen(job->ready[order]) > 0) {
        struct track *track = &job->tracks[arrpop(job->ready[order])];
        track->cursors[order].is_ready = false;
        run_track(track, order, false);
    }
}

static bool run_all(struct job_history *job, enum order order)
{
    bool has_moved = false;
    for (int rank = 0; rank < job->job->size; rank++) {
        if (job->tracks[rank].unlined_passed < arrlenu(job->tracks[rank].unlined))
            track_line_up(&job->tracks[rank]);
    }
    for (int rank = 0; rank < job->job->size; rank++)
        has_moved |= run_track(&job->tracks[rank], order, false);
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

static bool break_cycles(struct job_history *job, enum order order)
{
    uint64_t round_start = job->visits;
    struct track **passing = NULL;
    for (int rank = 0; rank < job->job->size; rank++) {
        int first = find_cycle(job, order, rank, round_start);
        if (first < 0)
            continue;
        struct track **cycle = NULL;
        for (int member = first; !cycle || member != first;
             member = job->tracks[member].cursors[order].awaited)
            arrput(cycle, &job->tracks[member]);
        arrput(passing, RULES[order]->break_cycle(cycle));
        arrfree(cycle);
    }
    bool has_cycles = passing != NULL;
    FOR_EACH (track, passing)
        run_track(*track, order, true);
    arrfree(passing);
    return has_cycles;
}

void schedule_run(struct job_history *job, enum order order)
{
    do {
        run_ready(job, order);
    } while (run_all(job, order) || break_cycles(job, order));
}

void schedule_trim(struct track *track)
{
    struct cursor_in_order *cursors = track->cursors;
    size_t passed = cursors[ORDER_UNBUFFERED].next;
    if (track->job->has_clocks && cursors[ORDER_CAUSAL].next < passed)
        passed = cursors[ORDER_CAUSAL].next;
    if (passed == 0 || 2 * passed < arrlenu(track->acts))
        return;
    for (const struct act *act = track->acts; act < track->acts + passed; act++) {
        if (act->kind == ACT_POST || act->kind == ACT_AWAIT)
            half_release(track->job, act->half);
        else if (act->kind == ACT_WINDOW)
            window_step_destroy(act->window_step);
        else
            meeting_release(act->meeting);
    }
    arrdeln(track->acts, 0, passed);
    cursors[ORDER_UNBUFFERED].next -= passed;
    if (track->job->has_clocks)
        cursors[ORDER_CAUSAL].next -= passed;
}

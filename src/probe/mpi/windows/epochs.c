#include "probe/mpi/windows/epochs.h"

#include <stdio.h>

#include "probe/mpi/violation.h"

enum {
    MAX_WORDS = 160
};

/* An epoch that is open, in the words of a report. */
struct open_epoch {
    struct past_call opener; /* its name is NULL if there is none */
    const char *closer;
};

static const char *name_of(const struct call *call)
{
    return call->function->info.name;
}

static struct violation fault_with(struct past_call other, const char *note, const char *fix)
{
    struct violation violation = {.kind = VIOLATION_RMA_SYNC, .fix = fix, .is_excusable = true};
    if (other.name)
        violation.places[1] = (struct violation_place){other.mark, note};
    return violation;
}

static struct past_call lock_of(const struct window *window, int target)
{
    return (struct past_call){window->targets[target].locked_at, "MPI_Win_lock", target};
}

/* That of the last access, if it can be. The window must have one. */
static struct past_call some_lock(const struct window *window)
{
    int target = window->unfinished.name ? window->unfinished.target : 0;
    while (!window->targets[target].lock)
        target = (target + 1) % window->size;
    return lock_of(window, target);
}

static struct open_epoch open_access_epoch(const struct window *window)
{
    if (window->lock_all.name)
        return (struct open_epoch){window->lock_all, "MPI_Win_unlock_all"};
    if (window->locks)
        return (struct open_epoch){some_lock(window), "MPI_Win_unlock"};
    if (window->start.name)
        return (struct open_epoch){window->start, "MPI_Win_complete"};
    if (window->fence.name && window->unfinished.name)
        return (struct open_epoch){window->fence, "MPI_Win_fence"};
    return (struct open_epoch){0};
}

static struct open_epoch open_exposure_epoch(const struct window *window)
{
    return (struct open_epoch){window->post, "MPI_Win_wait"};
}

static struct open_epoch any_open_epoch(const struct window *window)
{
    struct open_epoch epoch = open_access_epoch(window);
    return epoch.opener.name ? epoch : open_exposure_epoch(window);
}

static void name_unfinished_access(struct violation *violation, const struct window *window)
{
    if (window->unfinished.name)
        violation->places[2] = (struct violation_place){window->unfinished.mark, "is not yet complete"};
}

static bool check_no_epoch(struct call *call, const struct window *window, struct open_epoch epoch)
{
    if (!epoch.opener.name)
        return true;
    char fix[MAX_WORDS];
    snprintf(fix, sizeof fix, "close that epoch with %s first.", epoch.closer);
    struct violation violation = fault_with(epoch.opener, "opens the epoch", fix);
    name_unfinished_access(&violation, window);
    violation_report(call, &violation, "%s is called while the epoch of %s is still open", name_of(call),
                     epoch.opener.name);
    return false;
}

/* For a call that closes or flushes an epoch of a kind that is not open. */
static bool report_missing_opener(struct call *call, const struct window *window, const char *opener)
{
    char fix[MAX_WORDS];
    struct open_epoch epoch = open_access_epoch(window);
    struct violation violation;
    if (epoch.opener.name) {
        snprintf(fix, sizeof fix, "%s goes with %s; this epoch is completed by %s.", name_of(call), opener,
                 epoch.closer);
        violation = fault_with(epoch.opener, "opens the epoch that is open", fix);
        name_unfinished_access(&violation, window);
    } else {
        snprintf(fix, sizeof fix, "call %s first, or remove this call.", opener);
        violation = fault_with(window->access_end, "closes the last epoch", fix);
    }
    violation_report(call, &violation, "%s is called without %s", name_of(call), opener);
    return false;
}

static bool report_unlocked_target(struct call *call, const struct window *window, int target)
{
    struct past_call lock = some_lock(window);
    char detail[MAX_WORDS];
    snprintf(detail, sizeof detail, "It names target %d, but the lock is on target %d.", target, lock.target);
    struct violation violation =
        fault_with(lock, "locks another target", "name the target that was locked, or lock this one too.");
    violation.detail = detail;
    if (call->function->info.kind != KIND_ONE_SIDED)
        name_unfinished_access(&violation, window);
    violation_report(call, &violation, "%s names a target that is not locked", name_of(call));
    return false;
}

static bool check_fence(struct call *call, const struct window *window, unsigned assertions)
{
    /* With no access around it a fence opens no epoch, and some libraries let it order loads and stores. */
    if (window->flavour == FLAVOUR_SHARED && !window->was_accessed)
        return true;
    if (!window->fence.name || !window->unfinished.name)
        return check_no_epoch(call, window, any_open_epoch(window));
    if (!(assertions & ASSERTS_NO_PRECEDE))
        return true;
    struct violation violation = fault_with(window->unfinished, "precedes the fence",
                                            "give MPI_MODE_NOPRECEDE only to a fence that opens an epoch.");
    violation_report(call, &violation, "MPI_Win_fence asserts MPI_MODE_NOPRECEDE, but must complete an %s",
                     window->unfinished.name);
    return false;
}

static bool check_lock(struct call *call, const struct window *window, int target)
{
    if (target == ALL_TARGETS || !window->locks)
        return check_no_epoch(call, window, open_access_epoch(window));
    if (!window->targets[target].lock)
        return true;
    struct violation violation = fault_with(lock_of(window, target), "takes the first lock",
                                            "call MPI_Win_unlock first; a window's locks do not nest.");
    violation_report(call, &violation, "MPI_Win_lock locks a target that this rank has locked already");
    return false;
}

static bool check_unlock(struct call *call, const struct window *window, int target)
{
    if (target == ALL_TARGETS)
        return window->lock_all.name || report_missing_opener(call, window, "MPI_Win_lock_all");
    if (!window->locks)
        return report_missing_opener(call, window, "MPI_Win_lock");
    return window->targets[target].lock || report_unlocked_target(call, window, target);
}

static bool check_flush(struct call *call, const struct window *window, int target)
{
    if (window->lock_all.name || (target == ALL_TARGETS && (window->locks || window->null_locks)))
        return true;
    if (!window->locks)
        return report_missing_opener(call, window, "MPI_Win_lock or MPI_Win_lock_all");
    return window->targets[target].lock || report_unlocked_target(call, window, target);
}

static bool check_wait(struct call *call, const struct window *window)
{
    if (window->post.name)
        return true;
    struct violation violation =
        fault_with(window->exposure_end, "closes the last exposure epoch",
                   "end each MPI_Win_post once: by MPI_Win_wait, or by an MPI_Win_test that succeeds.");
    violation_report(call, &violation, "%s is called without MPI_Win_post", name_of(call));
    return false;
}

bool check_sync_epoch(struct call *call, const struct window *window, const struct sync *sync)
{
    if (sync->target == NO_TARGET)
        return true;
    switch (sync->action) {
    case ACTION_FENCE:
        return check_fence(call, window, sync->assertions);
    case ACTION_POST:
        return check_no_epoch(call, window, open_exposure_epoch(window));
    case ACTION_WAIT:
        return check_wait(call, window);
    case ACTION_START:
        return check_no_epoch(call, window, open_access_epoch(window));
    case ACTION_COMPLETE:
        return window->start.name || report_missing_opener(call, window, "MPI_Win_start");
    case ACTION_LOCK:
        return check_lock(call, window, sync->target);
    case ACTION_UNLOCK:
        return check_unlock(call, window, sync->target);
    case ACTION_FLUSH:
    case ACTION_FLUSH_LOCAL:
        return check_flush(call, window, sync->target);
    case ACTION_FREE:
        return check_no_epoch(call, window, any_open_epoch(window));
    default:
        return true;
    }
}

static void report_access_outside_group(struct call *call, const struct window *window, int target)
{
    char detail[MAX_WORDS];
    snprintf(detail, sizeof detail, "It names target %d.", target);
    struct violation violation =
        fault_with(window->start, "opens the epoch",
                   "put every target into the group of MPI_Win_start, and let each call MPI_Win_post.");
    violation.detail = detail;
    violation_report(call, &violation, "%s names a target that is not in the group of MPI_Win_start",
                     name_of(call));
}

static void report_request_without_lock(struct call *call, const struct window *window)
{
    struct violation violation =
        fault_with(window->start.name ? window->start : window->fence, "opens the epoch",
                   "lock the target, or use the form of the call that makes no request.");
    violation_report(call, &violation, "%s makes a request, which only an epoch opened by a lock allows",
                     name_of(call));
}

static void report_access_after_last_fence(struct call *call, const struct window *window)
{
    struct violation violation = fault_with(window->access_end, "asserts that no access follows",
                                            "drop MPI_MODE_NOSUCCEED, or open a new epoch first.");
    violation_report(call, &violation, "%s follows a fence that asserts MPI_MODE_NOSUCCEED", name_of(call));
}

void report_access_epoch(struct call *call, const struct window *window, int target)
{
    static const char FIX[] = "put it between two fences, between a lock and its unlock, or between "
                              "MPI_Win_start and MPI_Win_complete.";
    if (window_epoch_for(window, target) != EPOCH_UNKNOWN) {
        report_request_without_lock(call, window);
    } else if (window->locks) {
        report_unlocked_target(call, window, target);
    } else if (window->start.name) {
        report_access_outside_group(call, window, target);
    } else if (window->fence_forbids_access) {
        report_access_after_last_fence(call, window);
    } else {
        struct violation violation =
            window->access_end.name ? fault_with(window->access_end, "closes the last epoch", FIX)
                                    : fault_with(window->made, "makes the window, and opens no epoch", FIX);
        violation_report(call, &violation, "%s is called outside any epoch", name_of(call));
    }
}

static void check_closed(struct call *call, const struct window *window)
{
    struct open_epoch epoch = any_open_epoch(window);
    /* A window that stays locked for life, with every access flushed, is only a leak. */
    if (!epoch.opener.name || (window->lock_all.name && !window->unfinished.name))
        return;
    char fix[MAX_WORDS];
    snprintf(fix, sizeof fix, "close the epoch with %s, and free the window.", epoch.closer);
    struct violation violation = {.kind = VIOLATION_RMA_SYNC,
                                  .places = {{epoch.opener.mark, "opens the epoch"}, {call_mark(call), NULL}},
                                  .fix = fix};
    name_unfinished_access(&violation, window);
    violation_report(call, &violation, "the epoch of %s is still open at MPI_Finalize", epoch.opener.name);
}

void windows_at_finalize(struct call *call)
{
    call_hold_tables(call);
    for (const struct handle *handle = handle_next(NULL); handle; handle = handle_next(handle)) {
        struct window *window = handle->kind == HANDLE_WINDOW && handle->references ? handle->state : NULL;
        if (window && !window->is_in_doubt) {
            check_closed(call, window);
            window->is_in_doubt = true;
        }
    }
}

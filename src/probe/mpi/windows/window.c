#include "probe/mpi/windows/window.h"

static const struct past_call NO_CALL;

static void finish_accesses(struct window *window, int target)
{
    if (target == ALL_TARGETS || target == window->unfinished.target)
        window->unfinished = NO_CALL;
}

static void apply_fence(struct window *window, struct past_call now, unsigned assertions)
{
    window->fence_forbids_access = assertions & ASSERTS_NO_SUCCEED;
    window->fence = window->fence_forbids_access ? NO_CALL : now;
    window->access_end = now;
    finish_accesses(window, ALL_TARGETS);
}

/* A fence that no access followed has opened nothing, and cannot once another epoch has. */
static void forget_fence(struct window *window)
{
    window->fence = NO_CALL;
    window->fence_forbids_access = false;
}

static void apply_start(struct window *window, struct past_call now, const struct sync *sync)
{
    forget_fence(window);
    window->start = now;
    window->starts++;
    for (int i = 0; i < sync->member_count; i++)
        window->targets[sync->members[i]].started_in = window->starts;
}

static void apply_lock(struct window *window, struct past_call now, const struct sync *sync)
{
    if (sync->target == NO_TARGET) {
        window->null_locks++;
        return;
    }
    forget_fence(window);
    if (sync->target == ALL_TARGETS) {
        window->lock_all = now;
        return;
    }
    struct target *target = &window->targets[sync->target];
    window->locks += !target->lock;
    target->lock = sync->lock;
    target->locked_at = now.mark;
}

static void apply_unlock(struct window *window, struct past_call now, int target)
{
    if (target == NO_TARGET) {
        window->null_locks -= window->null_locks > 0;
        return;
    }
    if (target == ALL_TARGETS) {
        window->lock_all = NO_CALL;
    } else if (window->targets[target].lock) {
        window->targets[target].lock = EPOCH_UNKNOWN;
        window->locks--;
    }
    window->access_end = now;
    finish_accesses(window, target);
}

void window_apply(struct window *window, struct call *call, const struct sync *sync)
{
    struct past_call now = past_call_of(call, sync->target);
    switch (sync->action) {
    case ACTION_FENCE:
        apply_fence(window, now, sync->assertions);
        break;
    case ACTION_POST:
        window->post = now;
        break;
    case ACTION_WAIT:
        window->post = NO_CALL;
        window->exposure_end = now;
        break;
    case ACTION_START:
        apply_start(window, now, sync);
        break;
    case ACTION_COMPLETE:
        window->start = NO_CALL;
        window->access_end = now;
        finish_accesses(window, ALL_TARGETS);
        break;
    case ACTION_LOCK:
        apply_lock(window, now, sync);
        break;
    case ACTION_UNLOCK:
        apply_unlock(window, now, sync->target);
        break;
    case ACTION_FLUSH:
    case ACTION_FLUSH_LOCAL:
        finish_accesses(window, sync->target);
        break;
    default:
        break;
    }
    bool has_flushed_all = sync->action == ACTION_FLUSH && sync->target == ALL_TARGETS;
    if (has_flushed_all ||
        !(window->locks || window->lock_all.name || window->start.name || window->unfinished.name))
        window->moving_bytes = 0;
}

#include "flow/work/holds.h"

#include "base/containers.h"
#include "flow/work/placement.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"
#include "flow/work/termination.h"
#include "flow/work/unfolding.h"

/* It came before the worker had laid the fragment down. */
struct early_settlement {
    const struct fragment *fragment;
    enum gate_settlement settlement;
};

struct holds {
    struct fragment *first;
    struct fragments stepped;
    struct early_settlement *early; /* a vector */
    bool has_dropped;               /* in place */
};

struct holds *holds_create(void)
{
    return NEW(struct holds);
}

void holds_destroy(struct holds *holds)
{
    arrfree(holds->early);
    free(holds);
}

static void count_as_ended(struct worker *worker, const struct fragment *fragment)
{
    BUMP(worker->unfinished, -1);
    placement_tell_maker(worker, fragment);
    unfolding_notice_ends(worker, 1);
}

void holds_discard(struct worker *worker, struct fragment *fragment)
{
    if (!fragment->is_dropped)
        count_as_ended(worker, fragment);
    worker_count_bytes(worker, -(int64_t)fragment->size);
    fragment_destroy(fragment);
}

void holds_drop_in_place(struct runtime *runtime, struct fragment *fragment)
{
    fragment->is_dropped = true;
    fragment->is_stealable = false;
    runtime->holds->has_dropped = true;
    count_as_ended(runtime_courier(runtime), fragment);
    termination_count_intervention(runtime->termination);
}

void holds_order_step(struct runtime *runtime)
{
    runtime->steps_due++;
    termination_count_intervention(runtime->termination);
    rest_ring_bell(runtime->rest, 1);
}

void holds_settle(struct runtime *runtime, struct fragment *fragment, enum gate_settlement settlement)
{
    struct holds *holds = runtime->holds;
    if (!fragment->is_held) {
        arrput(holds->early, ((struct early_settlement){fragment, settlement}));
        return;
    }
    fragment_unlink(&holds->first, fragment);
    fragment->is_held = false;
    /* The debugger expects it back on this rank. */
    fragment->is_stealable = false;
    termination_count_intervention(runtime->termination);
    if (settlement == SETTLE_DROP) {
        holds_discard(runtime_courier(runtime), fragment);
    } else if (settlement == SETTLE_STEP) {
        fragments_append(&holds->stepped, fragment);
        holds_order_step(runtime);
    } else {
        queues_put(runtime, fragment);
    }
}

void holds_add(struct worker *worker, struct fragment *fragment)
{
    struct runtime *runtime = worker->runtime;
    struct holds *holds = runtime->holds;
    lock_take(&runtime->post_lock);
    fragment->is_held = true;
    fragment_link(&holds->first, fragment);
    for (size_t i = 0; i < arrlenu(holds->early); i++) {
        if (holds->early[i].fragment == fragment) {
            holds_settle(runtime, fragment, holds->early[i].settlement);
            arrdelswap(holds->early, i);
            break;
        }
    }
    lock_release(&runtime->post_lock);
}

bool holds_take_step(struct runtime *runtime, struct fragment **fragment)
{
    lock_take(&runtime->post_lock);
    bool is_due = runtime->steps_due > 0;
    runtime->steps_due -= is_due;
    *fragment = fragments_take(&runtime->holds->stepped);
    lock_release(&runtime->post_lock);
    return is_due;
}

bool holds_have_any(const struct holds *holds)
{
    return holds->first != NULL;
}

bool holds_have_dropped(const struct holds *holds)
{
    return holds->has_dropped;
}

void holds_visit(const struct holds *holds, fragment_visitor *visit, void *context)
{
    fragments_visit(holds->first, visit, context);
    fragments_visit(holds->stepped.first, visit, context);
}

struct fragments holds_take_all(struct holds *holds)
{
    struct fragments all = holds->stepped;
    holds->stepped = (struct fragments){0};
    while (holds->first) {
        struct fragment *fragment = holds->first;
        fragment_unlink(&holds->first, fragment);
        fragments_append(&all, fragment);
    }
    return all;
}

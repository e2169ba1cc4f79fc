#include "model/mpi/windows/completions.h"

#include "base/containers.h"

enum {
    FEW_TARGETS = 8
};

struct completion *completion_for(const struct window_step *access)
{
    struct window_member *origin = &access->window->members[access->member];
    ptrdiff_t index = hmgeti(origin->unfinished, access->target);
    if (index < 0) {
        index = hmlen(origin->unfinished);
        hmput(origin->unfinished, access->target, (struct unfinished){0});
    }
    struct unfinished *unfinished = &origin->unfinished[index].value;
    unfinished->has_fetching_atomic |= access->class == ACCESS_ATOMIC && access->fetches;
    unfinished->is_exclusive |= access->epoch == EPOCH_EXCLUSIVE_LOCK;
    struct completion **completion = &unfinished->completions[access->class];
    if (!*completion) {
        *completion = NEW(struct completion);
        (*completion)->references = 1;
    }
    return *completion;
}

static void finish(struct actor *actor, struct completion **completion)
{
    if (*completion)
        (*completion)->at = moment_now(actor);
    completion_release(*completion);
    *completion = NULL;
}

/* An origin that has a fetched value knows that the target was read. Atomics keep their order, so the earlier
 * ones may be done too. An exclusive lock may be granted as late as this. */
static void complete_one(struct actor *actor, const struct window *window, struct unfinished *unfinished,
                         bool is_remote)
{
    struct completion **completions = unfinished->completions;
    const struct completion *gets = completions[ACCESS_GET];
    if ((gets && gets->has_other_reads) || unfinished->has_fetching_atomic || unfinished->is_exclusive)
        hidden_order_hear(window->search->order, actor);
    else if (gets)
        hidden_order_hear_reads(window->search->order, actor);
    for (enum access_class class = 0; class < ACCESS_CLASSES; class ++) {
        if (is_remote || class == ACCESS_GET || (class == ACCESS_ATOMIC && unfinished->has_fetching_atomic))
            finish(actor, &completions[class]);
        else if (completions[class])
            completions[class]->has_left_origin = true;
    }
    unfinished->has_fetching_atomic = false;
    unfinished->is_exclusive &= !is_remote;
}

static void complete(struct actor *actor, const struct window_step *step, bool is_remote)
{
    struct window_member *origin = &step->window->members[step->member];
    if (step->target != ALL_MEMBERS) {
        ptrdiff_t index = hmgeti(origin->unfinished, step->target);
        if (index >= 0)
            complete_one(actor, step->window, &origin->unfinished[index].value, is_remote);
        return;
    }
    for (ptrdiff_t i = 0; i < hmlen(origin->unfinished); i++)
        complete_one(actor, step->window, &origin->unfinished[i].value, is_remote);
    /* So that completing all targets takes time only for those that were used since. */
    if (hmlen(origin->unfinished) > FEW_TARGETS && is_remote)
        hmfree(origin->unfinished);
}

void complete_at_origin(struct actor *actor, const struct window_step *step)
{
    complete(actor, step, false);
}

void complete_at_target(struct actor *actor, const struct window_step *step)
{
    complete(actor, step, true);
}

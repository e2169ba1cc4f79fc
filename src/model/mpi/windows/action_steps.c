/* Synchronisation calls: the order that they give, and the assertions on which ranks must agree. */
#include "base/containers.h"
#include "model/mpi/windows/completions.h"
#include "model/mpi/windows/epoch_counts.h"

static struct promise promise_of(const struct window_step *step, uint64_t ordinal)
{
    return (struct promise){step->site, step->window->ranks[step->member], step->assertions, ordinal};
}

static void check_agreement(struct windows *windows, const struct window *window, const struct promise *first,
                            const struct promise *second, unsigned mutual)
{
    unsigned lone = (first->assertions ^ second->assertions) & mutual;
    if (!lone)
        return;
    lone &= -lone;
    const struct promise *with = first->assertions & lone ? first : second;
    const struct promise *without = with == first ? second : first;
    struct window_fault fault = {
        .kind = FAULT_LONE_ASSERTION,
        .job = window->key.job,
        .ends = {{.site = with->site, .rank = with->rank}, {.site = without->site, .rank = without->rank}},
        .assertion = lone};
    faults_add(&windows->faults, &fault);
}

static void take_fence(struct windows *windows, const struct window_step *step)
{
    struct window *window = step->window;
    struct window_member *member = &window->members[step->member];
    struct promise fence = promise_of(step, ++member->fence_count);
    member->fences[fence.ordinal % 2] = fence;
    struct promise *first = &window->first_fences[fence.ordinal % 2];
    if (first->ordinal < fence.ordinal)
        *first = fence;
    else if (first->ordinal == fence.ordinal)
        check_agreement(windows, window, first, &fence, ASSERTS_NO_PRECEDE | ASSERTS_NO_SUCCEED);
}

/* Valid until the next one is asked for. */
static struct pairing *pairing_of(struct window *window, int origin, int target)
{
    struct member_pair pair = {origin, target};
    if (hmgeti(window->pairings, pair) < 0)
        hmput(window->pairings, pair, (struct pairing){0});
    return &hmgetp(window->pairings, pair)->value;
}

static void share_clock(struct actor *actor, struct vector_clock **holder)
{
    clock_release(*holder);
    *holder = actor_share_clock(actor);
}

static void take_group(int **group, struct window_step *step)
{
    arrfree(*group);
    *group = step->group;
    step->group = NULL;
}

static void take_post(struct actor *actor, struct window_step *step)
{
    struct window_member *member = &step->window->members[step->member];
    member->post = promise_of(step, member->post.ordinal + 1);
    take_group(&member->post_group, step);
    actor_tick(actor);
    FOR_EACH (origin, member->post_group) {
        struct pairing *pairing = pairing_of(step->window, *origin, step->member);
        pairing->posts++;
        share_clock(actor, &pairing->posted);
    }
}

/* MPI_Win_start need not wait for the posts. Letting it can only order more than the run did. */
static int take_start(struct windows *windows, struct actor *actor, struct window_step *step, bool must_pass)
{
    struct window *window = step->window;
    struct promise start = promise_of(step, 0);
    for (; step->group_taken < arrlenu(step->group); step->group_taken++) {
        int target = step->group[step->group_taken];
        struct pairing *pairing = pairing_of(window, step->member, target);
        if (pairing->posts <= pairing->starts && !must_pass)
            return window->ranks[target];
        if (++pairing->starts != pairing->posts) {
            window_doubt(window);
            break;
        }
        actor_learn(actor, pairing->posted);
        check_agreement(windows, window, &start, &window->members[target].post, ASSERTS_NO_CHECK);
    }
    take_group(&window->members[step->member].start_group, step);
    return NOBODY_AWAITED;
}

static void take_complete(struct actor *actor, const struct window_step *step)
{
    complete_at_origin(actor, step);
    actor_tick(actor);
    FOR_EACH (target, step->window->members[step->member].start_group) {
        struct pairing *pairing = pairing_of(step->window, step->member, *target);
        pairing->completes++;
        share_clock(actor, &pairing->completed);
    }
}

static int take_wait(struct actor *actor, struct window_step *step, bool must_pass)
{
    struct window *window = step->window;
    const int *group = window->members[step->member].post_group;
    for (; step->group_taken < arrlenu(group); step->group_taken++) {
        const struct pairing *pairing = pairing_of(window, group[step->group_taken], step->member);
        if (pairing->completes < pairing->posts && !must_pass)
            return window->ranks[group[step->group_taken]];
        if (pairing->completes != pairing->posts)
            window_doubt(window);
        actor_learn(actor, pairing->completed);
    }
    return NOBODY_AWAITED;
}

static void take_unlock(struct actor *actor, const struct window_step *step)
{
    struct hidden_order *order = step->window->search->order;
    complete_at_target(actor, step);
    if (step->epoch == EPOCH_EXCLUSIVE_LOCK) {
        hidden_order_hear(order, actor);
        hidden_order_signal(order, actor, EVERY_RANK);
    }
}

static int take_synchronisation(struct windows *windows, struct actor *actor, struct window_step *step,
                                bool must_pass)
{
    switch (step->action) {
    case ACTION_FENCE:
        take_fence(windows, step);
        break;
    case ACTION_POST:
        take_post(actor, step);
        break;
    case ACTION_START:
        return take_start(windows, actor, step, must_pass);
    case ACTION_COMPLETE:
        take_complete(actor, step);
        break;
    case ACTION_WAIT:
        return take_wait(actor, step, must_pass);
    case ACTION_LOCK:
        if (step->epoch == EPOCH_EXCLUSIVE_LOCK)
            hidden_order_hear(step->window->search->order, actor);
        break;
    case ACTION_UNLOCK:
        take_unlock(actor, step);
        break;
    case ACTION_FLUSH:
        complete_at_target(actor, step);
        break;
    case ACTION_FLUSH_LOCAL:
        complete_at_origin(actor, step);
        break;
    default:
        break;
    }
    return NOBODY_AWAITED;
}

static void take_last_free(struct windows *windows, struct window *window)
{
    epoch_counts_judge(window, &windows->faults);
    window_close(windows, window);
}

int action_step_take(struct windows *windows, struct actor *actor, struct window_step *step, bool must_pass)
{
    struct window *window = step->window;
    struct regions *regions = &window->members[step->member].regions;
    if (step->action == ACTION_ATTACH)
        regions_attach(regions, step->address, step->size);
    else if (step->action == ACTION_DETACH)
        regions_detach(regions, actor, step->address, step->site);
    else if (step->action == ACTION_FREE && ++window->frees == arrlen(window->ranks))
        take_last_free(windows, window);
    else if (!window->is_in_doubt)
        return take_synchronisation(windows, actor, step, must_pass);
    return NOBODY_AWAITED;
}

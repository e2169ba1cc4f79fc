/* Holds an access against its target's bounds and assertions, and against the other accesses. */
#include "base/containers.h"
#include "model/mpi/windows/completions.h"

/* Returns false if it reaches no byte, or if that cannot be told. */
static bool locate(const struct window_step *step, struct access *access)
{
    const struct window_member *target = &step->window->members[step->target];
    *access = (struct access){.site = step->site,
                              .class = step->class,
                              .epoch = step->epoch,
                              .rank = step->window->ranks[step->member],
                              .target = step->window->ranks[step->target],
                              .writes = step->writes,
                              .fetches = step->fetches,
                              .operation = step->operation,
                              .data = {step->map, step->count, 0}};
    if (!step->map || !target->made_at || !type_map_span(step->map, step->count, &access->low, &access->high))
        return false;
    access->is_one_element = step->count == 1 && step->map->elements == 1;
    if (__builtin_mul_overflow(step->displacement, target->unit, &access->data.origin) ||
        __builtin_add_overflow(access->low, access->data.origin, &access->low) ||
        __builtin_add_overflow(access->high, access->data.origin, &access->high))
        access->low = access->high = INT64_MAX;
    return true;
}

static struct window_fault fault_of(enum window_fault_kind kind, const struct window_step *step,
                                    const struct access *access, const struct site *at_target)
{
    const struct window_member *target = &step->window->members[step->target];
    return (struct window_fault){
        .kind = kind,
        .job = step->window->key.job,
        .ends = {{.site = step->site, .rank = access->rank}, {.site = at_target, .rank = access->target}},
        .target = access->target,
        .low = access->low,
        .high = access->high,
        .displacement = step->displacement,
        .size = target->size,
        .unit = target->unit};
}

/* Returns whether the access may lie in the window. */
static bool check_bounds(struct windows *windows, const struct actor *actor, const struct window_step *step,
                         const struct access *access)
{
    struct window_member *target = &step->window->members[step->target];
    if (step->window->flavour == FLAVOUR_DYNAMIC) {
        struct window_fault fault = fault_of(FAULT_NOT_ATTACHED, step, access, target->made_at);
        if (access->low < access->high)
            regions_check(&target->regions, actor_knows(actor, access->target), &fault);
        return access->low < access->high;
    }
    if (access->low >= 0 && access->low < access->high && access->high <= target->size)
        return true;
    struct window_fault fault = fault_of(FAULT_OUT_OF_BOUNDS, step, access, target->made_at);
    faults_add(&windows->faults, &fault);
    return false;
}

/* The target's call that opened the exposure epoch, or NULL if that is unknown. */
static const struct promise *exposure_of(const struct window_step *step)
{
    struct window *window = step->window;
    const struct window_member *target = &window->members[step->target];
    if (step->epoch == EPOCH_FENCE) {
        uint64_t ordinal = window->members[step->member].fence_count;
        const struct promise *fence = &target->fences[ordinal % 2];
        return fence->site && fence->ordinal == ordinal ? fence : NULL;
    }
    struct pairing pairing = hmget(window->pairings, ((struct member_pair){step->member, step->target}));
    return pairing.posts && pairing.posts == pairing.starts ? &target->post : NULL;
}

static void search_in_exposure(struct windows *windows, struct actor *actor, const struct window_step *step,
                               struct access *access)
{
    struct window *window = step->window;
    const struct promise *exposure = exposure_of(step);
    if (!exposure)
        return;
    if (step->writes && (exposure->assertions & ASSERTS_NO_PUT)) {
        struct window_fault fault = fault_of(FAULT_FORBIDDEN_PUT, step, access, exposure->site);
        faults_add(&windows->faults, &fault);
    }
    if (step->epoch == EPOCH_START && step->fetches) {
        access->completion = completion_for(step);
        access->completion->has_other_reads = true;
    }
    access->start = (struct moment){actor_tick(actor), actor->clock};
    uint64_t era = EPOCH_LIMIT * exposure->ordinal + step->epoch;
    access_set_add(&window->members[step->target].accesses, window->search, window->ranks, era, access);
}

static void take_under_lock(struct actor *actor, const struct window_step *step, struct access *access,
                            bool is_placed)
{
    struct window *window = step->window;
    access->completion = completion_for(step);
    access->start = (struct moment){actor_tick(actor), actor->clock};
    struct access_set *set = is_placed ? &window->members[step->target].accesses : NULL;
    hidden_order_follow(window->search->order, actor, set, access);
    if (set)
        access_set_add(set, window->search, window->ranks, ERA_OF_LOCKS, access);
    if (step->writes)
        hidden_order_signal(window->search->order, actor, access->target);
    /* There are ways to learn of a request's completion that the log does not show. */
    if (step->site->traits & TRAIT_NONBLOCKING)
        complete_at_origin(actor, step);
}

int access_step_take(struct windows *windows, struct actor *actor, const struct window_step *step,
                     bool must_pass)
{
    struct window *window = step->window;
    bool is_followed = !window->is_in_doubt && step->epoch != EPOCH_UNKNOWN;
    if (is_followed && step->epoch == EPOCH_FENCE && !must_pass &&
        window->members[step->target].fence_count < window->members[step->member].fence_count)
        return window->ranks[step->target];

    struct access access;
    bool is_placed = locate(step, &access) && check_bounds(windows, actor, step, &access);
    access.heard_tick = hidden_order_heard_tick(window->search->order, access.rank);
    if (is_followed && step->epoch >= EPOCH_SHARED_LOCK)
        take_under_lock(actor, step, &access, is_placed);
    else if (is_followed && is_placed)
        search_in_exposure(windows, actor, step, &access);
    return NOBODY_AWAITED;
}

void access_step_abandon(struct windows *windows, const struct window_step *step)
{
    struct access access;
    bool is_placed = locate(step, &access);
    const struct actor *actor = step->window->search->actors[access.rank];
    if (is_placed && actor)
        check_bounds(windows, actor, step, &access);
}

#include "flow/work/unfolding.h"

#include "base/containers.h"
#include "flow/graph/fragment_heap.h"
#include "flow/graph/value.h"
#include "flow/work/rest.h"

enum {
    FIRST_WINDOW = 2048,
    SOLO_WINDOW = 192, /* nothing is gained by looking ahead, and this stays in the cache */
    WIDEST_GENTLE_WINDOW = 8 * FIRST_WINDOW,
    FIRST_BACKLOG_LIMIT = 4 * FIRST_WINDOW,
    CHILDREN_PER_BACKLOG_COUNT = FIRST_WINDOW / 4,
    USUAL_FRAGMENT_BYTES = 256,
    SPARE_MEMORY_FACTOR = 4,
    ITERATIONS_PER_ROUND = 2048
};

struct kind_state {
    struct fragment **parked; /* a heap */
    bool is_listed;           /* among `parked_kinds` */
    int64_t window;
    int64_t spawned_children;
    int64_t finished_children;             /* when they were last counted */
    uint32_t *child_kinds;                 /* a vector */
    const struct kind_state *latest_maker; /* which is known to list it */
    int64_t backlog_limit;
    int64_t next_backlog_count; /* in spawned children */
    uint64_t round;
    unsigned iterations; /* in that round */
    struct trail latest;
};

struct unfolding {
    alignas(CACHE_LINE) _Atomic bool is_due;
    struct lock turn;
    _Atomic bool can_widen_gently;
    _Atomic enum widening widening;

    alignas(CACHE_LINE) struct lock incoming_lock;
    struct fragments incoming;
    _Atomic bool has_incoming;
    _Atomic size_t kept; /* in the heaps, between turns */

    /* For the worker that has the turn. */
    alignas(CACHE_LINE) struct fragment **candidates; /* a heap */
    uint32_t *parked_kinds;                           /* a vector */
    struct kind_state *kinds;
    size_t kind_count;
    size_t count;
    uint64_t round;
};

struct unfolding *unfolding_create(size_t kind_count)
{
    struct unfolding *unfolding = allocate_aligned(1, sizeof *unfolding);
    unfolding->kinds = allocate(kind_count, sizeof *unfolding->kinds);
    unfolding->kind_count = kind_count;
    for (size_t i = 0; i < kind_count; i++) {
        unfolding->kinds[i].window = FIRST_WINDOW;
        unfolding->kinds[i].backlog_limit = FIRST_BACKLOG_LIMIT;
    }
    return unfolding;
}

void unfolding_destroy(struct unfolding *unfolding)
{
    for (size_t i = 0; i < unfolding->kind_count; i++) {
        arrfree(unfolding->kinds[i].parked);
        arrfree(unfolding->kinds[i].child_kinds);
    }
    arrfree(unfolding->parked_kinds);
    arrfree(unfolding->candidates);
    free(unfolding->kinds);
    free(unfolding);
}

void unfolding_add(struct runtime *runtime, struct fragments fragments)
{
    struct unfolding *unfolding = runtime->unfolding;
    lock_take(&unfolding->incoming_lock);
    unfolding->incoming = fragments_join(unfolding->incoming, fragments);
    POKE(unfolding->has_incoming, true);
    lock_release(&unfolding->incoming_lock);
    unfolding->is_due = true;
    if (!PEEK(unfolding->turn.is_taken))
        rest_wake(runtime, 1);
}

void unfolding_notice_finishes(struct unfolding *unfolding)
{
    unfolding->is_due = true;
}

/* A window that is widened only for speed must bring no rank to its limit, even if all ranks' children go
 * there. */
static bool has_memory_to_spare(const struct runtime *runtime)
{
    int64_t most_added = (int64_t)runtime->ranks * WIDEST_GENTLE_WINDOW * USUAL_FRAGMENT_BYTES;
    return runtime_graph_bytes(runtime) + most_added < (int64_t)(runtime->graph_limit / SPARE_MEMORY_FACTOR);
}

void unfolding_widen(struct runtime *runtime, enum widening widening)
{
    struct unfolding *unfolding = runtime->unfolding;
    if (widening == WIDEN_GENTLY &&
        !(atomic_exchange(&unfolding->can_widen_gently, false) && has_memory_to_spare(runtime)))
        return;
    unfolding->widening = widening;
    unfolding->is_due = true;
}

bool unfolding_wants_worker(const struct unfolding *unfolding)
{
    return unfolding->is_due && !unfolding->turn.is_taken;
}

size_t unfolding_count(const struct unfolding *unfolding)
{
    return unfolding->kept;
}

size_t unfolding_count_all(struct unfolding *unfolding)
{
    lock_take(&unfolding->incoming_lock);
    size_t count = unfolding->incoming.count + unfolding->kept;
    lock_release(&unfolding->incoming_lock);
    return count;
}

static bool has_room(const struct runtime *runtime, const struct kind_state *state)
{
    int64_t window = runtime->ranks == 1 && PEEK(runtime->soloist) ? SOLO_WINDOW : state->window;
    return state->spawned_children - state->finished_children + SLICE_ITERATIONS <= window;
}

/* Other workers' tallies are in other caches, so they are read only when the last count says no. */
static bool is_window_full(const struct runtime *runtime, uint32_t kind)
{
    struct kind_state *state = &runtime->unfolding->kinds[kind];
    if (has_room(runtime, state))
        return false;
    state->finished_children = 0;
    FOR_EACH_WORKER (worker, runtime)
        state->finished_children += PEEK(worker->kinds[kind].finished_children);
    return !has_room(runtime, state);
}

static int64_t backlog_of(const struct runtime *runtime, const struct kind_state *state)
{
    int64_t backlog = 0;
    FOR_EACH (child_kind, state->child_kinds) {
        FOR_EACH_WORKER (worker, runtime)
            backlog += PEEK(worker->kinds[*child_kind].counted_values);
    }
    return backlog;
}

static bool is_far_ahead_of_readers(const struct runtime *runtime, uint32_t kind)
{
    struct kind_state *state = &runtime->unfolding->kinds[kind];
    if (state->spawned_children < state->next_backlog_count)
        return false;
    if (backlog_of(runtime, state) > state->backlog_limit)
        return true;
    state->next_backlog_count = state->spawned_children + CHILDREN_PER_BACKLOG_COUNT;
    return false;
}

static bool has_spent_quota(const struct unfolding *unfolding, uint32_t kind)
{
    const struct kind_state *state = &unfolding->kinds[kind];
    return state->round == unfolding->round && state->iterations >= ITERATIONS_PER_ROUND;
}

static bool may_unfold(const struct runtime *runtime, uint32_t kind)
{
    return !has_spent_quota(runtime->unfolding, kind) && !is_window_full(runtime, kind) &&
           !is_far_ahead_of_readers(runtime, kind);
}

static void park(struct unfolding *unfolding, struct fragment *fragment)
{
    struct kind_state *state = &unfolding->kinds[fragment->kind];
    fragment_heap_push(&state->parked, fragment, fragment_precedes);
    if (!state->is_listed)
        arrput(unfolding->parked_kinds, fragment->kind);
    state->is_listed = true;
}

/* The others of its kind follow one by one, each time that one is taken. */
static void unpark_first(struct unfolding *unfolding, uint32_t kind)
{
    struct fragment *first = fragment_heap_pop(unfolding->kinds[kind].parked, fragment_precedes);
    if (first)
        fragment_heap_push(&unfolding->candidates, first, fragment_precedes);
}

static void reconsider_parked(const struct runtime *runtime)
{
    struct unfolding *unfolding = runtime->unfolding;
    for (size_t i = arrlenu(unfolding->parked_kinds); i-- > 0;) {
        uint32_t kind = unfolding->parked_kinds[i];
        struct kind_state *state = &unfolding->kinds[kind];
        if (arrlenu(state->parked) == 0) {
            arrfree(state->parked);
            state->is_listed = false;
            arrdelswap(unfolding->parked_kinds, i);
        } else if (may_unfold(runtime, kind)) {
            unpark_first(unfolding, kind);
        }
    }
}

static void widen_windows(const struct runtime *runtime, enum widening widening)
{
    struct unfolding *unfolding = runtime->unfolding;
    FOR_EACH (kind, unfolding->parked_kinds) {
        struct kind_state *state = &unfolding->kinds[*kind];
        if (widening == WIDEN_FULLY && is_far_ahead_of_readers(runtime, *kind))
            state->backlog_limit = 2 * backlog_of(runtime, state);
        if (!is_window_full(runtime, *kind) ||
            (widening == WIDEN_GENTLY && state->window >= WIDEST_GENTLE_WINDOW))
            continue;
        int64_t unfinished = state->spawned_children - state->finished_children;
        state->window = unfinished + (unfinished / 2 > FIRST_WINDOW ? unfinished / 2 : FIRST_WINDOW);
    }
}

bool unfolding_begin_turn(struct runtime *runtime)
{
    struct unfolding *unfolding = runtime->unfolding;
    if (!PEEK(unfolding->is_due) || !lock_try(&unfolding->turn))
        return false;
    /* An exchange, so that this worker sees all that was done before the flag was set. */
    atomic_exchange(&unfolding->is_due, false);
    if (PEEK(unfolding->widening) != WIDEN_NOT)
        widen_windows(runtime, atomic_exchange(&unfolding->widening, WIDEN_NOT));
    reconsider_parked(runtime);
    return true;
}

static void admit_incoming(struct unfolding *unfolding)
{
    if (!PEEK(unfolding->has_incoming))
        return;
    lock_take(&unfolding->incoming_lock);
    struct fragments incoming = unfolding->incoming;
    unfolding->incoming = (struct fragments){0};
    POKE(unfolding->has_incoming, false);
    lock_release(&unfolding->incoming_lock);
    unfolding->count += incoming.count;
    while (incoming.first)
        fragment_heap_push(&unfolding->candidates, fragments_take(&incoming), fragment_precedes);
}

static struct fragment *take_candidate(const struct runtime *runtime)
{
    struct unfolding *unfolding = runtime->unfolding;
    struct fragment *fragment = NULL;
    /* An iteration that was held fills its own kind's window. */
    while ((fragment = fragment_heap_pop(unfolding->candidates, fragment_precedes)) &&
           !may_unfold(runtime, fragment->kind) && !fragment->is_iteration)
        park(unfolding, fragment);
    return fragment;
}

struct fragment *unfolding_take(struct runtime *runtime)
{
    struct unfolding *unfolding = runtime->unfolding;
    admit_incoming(unfolding);
    struct fragment *fragment = take_candidate(runtime);
    if (!fragment) {
        unfolding->round++;
        reconsider_parked(runtime);
        fragment = take_candidate(runtime);
    }
    if (fragment) {
        unfolding->count--;
        unpark_first(unfolding, fragment->kind);
    }
    return fragment;
}

bool unfolding_seize_turn(struct unfolding *unfolding)
{
    return lock_try(&unfolding->turn);
}

struct fragment *unfolding_take_any(struct runtime *runtime)
{
    struct unfolding *unfolding = runtime->unfolding;
    reconsider_parked(runtime);
    struct fragment *fragment = unfolding_take(runtime);
    if (fragment)
        return fragment;
    FOR_EACH (kind, unfolding->parked_kinds)
        unpark_first(unfolding, *kind);
    fragment = fragment_heap_pop(unfolding->candidates, fragment_precedes);
    unfolding->count -= fragment != NULL;
    return fragment;
}

void unfolding_count_spawn(struct unfolding *unfolding, const struct fragment *child)
{
    struct kind_state *state = &unfolding->kinds[child->maker];
    state->spawned_children++;
    if (unfolding->kinds[child->kind].latest_maker == state)
        return;
    unfolding->kinds[child->kind].latest_maker = state;
    FOR_EACH (known, state->child_kinds) {
        if (*known == child->kind)
            return;
    }
    arrput(state->child_kinds, child->kind);
}

void unfolding_account(struct unfolding *unfolding, const struct parlens_flow_context *context, uint32_t kind,
                       unsigned iterations, struct fragment *rest)
{
    struct kind_state *state = &unfolding->kinds[kind];
    state->latest = context->trail;
    state->iterations = (state->round == unfolding->round ? state->iterations : 0) + iterations;
    state->round = unfolding->round;
    if (rest) {
        unfolding->count++;
        fragment_heap_push(&unfolding->candidates, rest, fragment_precedes);
    }
}

void unfolding_end_turn(struct unfolding *unfolding, bool has_more)
{
    bool can_widen_gently = false;
    FOR_EACH (kind, unfolding->parked_kinds) {
        const struct kind_state *state = &unfolding->kinds[*kind];
        can_widen_gently |= arrlenu(state->parked) > 0 && state->window < WIDEST_GENTLE_WINDOW;
    }
    POKE(unfolding->can_widen_gently, can_widen_gently);
    POKE(unfolding->kept, unfolding->count);
    if (has_more)
        POKE(unfolding->is_due, true);
    lock_release(&unfolding->turn);
}

static void empty_heap(struct fragment **heap, struct fragments *list)
{
    while (arrlenu(heap) > 0)
        fragments_append(list, arrpop(heap));
}

struct fragments unfolding_take_all(struct unfolding *unfolding)
{
    struct fragments all = unfolding->incoming;
    unfolding->incoming = (struct fragments){0};
    empty_heap(unfolding->candidates, &all);
    FOR_EACH (kind, unfolding->parked_kinds)
        empty_heap(unfolding->kinds[*kind].parked, &all);
    unfolding->kept = 0;
    return all;
}

void unfolding_visit(const struct unfolding *unfolding, fragment_visitor *visit, void *context)
{
    FOR_EACH (fragment, unfolding->candidates)
        visit(context, *fragment);
    fragments_visit(unfolding->incoming.first, visit, context);
    FOR_EACH (kind, unfolding->parked_kinds) {
        FOR_EACH (fragment, unfolding->kinds[*kind].parked)
            visit(context, *fragment);
    }
}

const struct trail *unfolding_latest(const struct unfolding *unfolding, size_t kind)
{
    return &unfolding->kinds[kind].latest;
}

#include "flow/work/queues.h"

#include "base/memory.h"
#include "flow/data/demand.h"
#include "flow/net/letter.h"
#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

enum {
    MOST_STOLEN = 32,
    LONG_TICKS = 50 * TICKS_PER_MICROSECOND,
    CHAIN_STEPS = 8,
    URGENT_CHAIN_STEPS = 4 * CHAIN_STEPS
};

/* Ready fragments, by where they go. */
struct sorted {
    struct fragments computations[PRECEDENCES];
    struct fragments unfolders;
};

static int64_t usual_ticks_of(const struct worker *worker, const struct fragment *fragment)
{
    return PEEK(worker->kinds[fragment->kind].usual_ticks);
}

static bool may_be_long(const struct worker *worker, const struct fragment *fragment)
{
    return usual_ticks_of(worker, fragment) == 0 || usual_ticks_of(worker, fragment) > LONG_TICKS;
}

static size_t count_large_inputs(const struct fragment *fragment)
{
    size_t count = 0;
    for (size_t i = 0; i < fragment->input_count; i++)
        count += fragment->inputs[i].has_arrived && value_is_large(fragment->inputs[i].arrival.value);
    return count;
}

/* It can only add to the memory in use. */
static bool is_source(const struct worker *worker, const struct fragment *fragment, bool is_woken)
{
    if (!fragment->lineage.is_in_loop || is_woken)
        return false;
    return fragment->input_count == 0 ||
           (usual_ticks_of(worker, fragment) > LONG_TICKS && count_large_inputs(fragment) == 0);
}

static enum precedence precedence_of(struct worker *worker, const struct fragment *fragment, bool is_woken)
{
    if (is_source(worker, fragment, is_woken))
        return PRECEDENCE_SOURCE;
    uint32_t time = fragment_time(fragment);
    if (may_be_long(worker, fragment)) {
        if (is_woken && time % URGENT_CHAIN_STEPS != 0 && demand_is_high(worker, fragment))
            return PRECEDENCE_URGENT;
        if (count_large_inputs(fragment) > 1)
            return PRECEDENCE_ORDERED;
    }
    if (!is_woken)
        return PRECEDENCE_USUAL;
    return time % CHAIN_STEPS != 0 ? PRECEDENCE_FRESH : PRECEDENCE_YIELDING;
}

static bool unfolds(const struct runtime *runtime, const struct fragment *fragment)
{
    return runtime->program->kinds[fragment->kind].role != PARLENS_FLOW_COMPUTE;
}

static void sort_all(struct worker *worker, struct fragments *list, bool is_woken, struct sorted *sorted)
{
    while (list->first) {
        struct fragment *fragment = fragments_take(list);
        if (unfolds(worker->runtime, fragment))
            fragments_append(&sorted->unfolders, fragment);
        else
            fragments_append(&sorted->computations[precedence_of(worker, fragment, is_woken)], fragment);
    }
}

static void add_sorted(struct runtime *runtime, struct ready_queue *queue, const struct sorted *sorted)
{
    if (sorted->unfolders.first)
        unfolding_add(runtime, sorted->unfolders);
    size_t count = ready_queue_add(queue, sorted->computations);
    if (count > 0)
        rest_wake(runtime, count);
}

void queues_publish_slowly(struct worker *worker, bool keeps_next)
{
    struct runtime *runtime = worker->runtime;
    struct sorted sorted;
    clear_in_pieces(&sorted, sizeof sorted);
    sort_all(worker, &worker->woken, true, &sorted);
    sort_all(worker, &worker->spawned, false, &sorted);
    struct fragments *fresh = &sorted.computations[PRECEDENCE_FRESH];
    if (keeps_next && !worker->next && fresh->first && !may_be_long(worker, fresh->first))
        worker->next = fragments_take(fresh);
    bool is_courier = worker->index == runtime->worker_count;
    add_sorted(runtime, is_courier ? &runtime->workers[0].ready : &worker->ready, &sorted);
}

void queues_put(struct runtime *runtime, struct fragment *fragment)
{
    struct sorted sorted = {0};
    fragments_append(unfolds(runtime, fragment) ? &sorted.unfolders : &sorted.computations[PRECEDENCE_FRESH],
                     fragment);
    add_sorted(runtime, &runtime->workers[0].ready, &sorted);
}

static struct fragment *steal(struct worker *thief)
{
    struct runtime *runtime = thief->runtime;
    for (unsigned step = 1; step < runtime->worker_count; step++) {
        struct worker *victim = &runtime->workers[(thief->index + step) % runtime->worker_count];
        struct fragments loot = ready_queue_take(&victim->ready, MOST_STOLEN);
        struct fragment *first = fragments_take(&loot);
        thief->spawned = fragments_join(thief->spawned, loot);
        queues_publish(thief, false);
        if (first)
            return first;
    }
    return NULL;
}

struct fragment *queues_take(struct worker *worker)
{
    struct fragment *fragment = worker->next ? worker->next : ready_queue_take(&worker->ready, 1).first;
    worker->next = NULL;
    return fragment ? fragment : steal(worker);
}

bool queues_have_work(const struct runtime *runtime)
{
    for (unsigned i = 0; i < runtime->worker_count; i++) {
        if (runtime->workers[i].ready.count > 0)
            return true;
    }
    return false;
}

struct fragments queues_extract(struct runtime *runtime, const struct queue_filter *filter)
{
    struct fragments wanted = {0};
    for (unsigned i = 0; i < runtime->worker_count; i++)
        ready_queue_extract(&runtime->workers[i].ready, filter, &wanted);
    return wanted;
}

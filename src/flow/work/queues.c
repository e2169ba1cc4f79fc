#include "flow/work/queues.h"

#include "base/memory.h"
#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

enum {
    MOST_STOLEN = 32,
    CHAIN_STEPS = 8,
    MOST_READERS_IN_A_ROW = 8
};

/* Ready fragments, by where they go. */
struct sorted {
    struct fragments first_readers;
    struct fragments last_readers;
    struct fragments sources;
    struct fragments unfolders;
};

static void sort_one(const struct runtime *runtime, struct fragment *fragment, bool is_woken,
                     struct sorted *sorted)
{
    if (runtime->program->kinds[fragment->kind].role != PARLENS_FLOW_COMPUTE)
        fragments_append(&sorted->unfolders, fragment);
    else if (fragment->input_count == 0 && fragment->lineage.is_in_loop)
        fragments_append(&sorted->sources, fragment);
    else if (is_woken && fragment_time(fragment) % CHAIN_STEPS != 0)
        fragments_append(&sorted->first_readers, fragment);
    else
        fragments_append(&sorted->last_readers, fragment);
}

static void add_sorted(struct runtime *runtime, struct ready_queue *queue, const struct sorted *sorted)
{
    if (sorted->unfolders.first)
        unfolding_add(runtime, sorted->unfolders);
    size_t count = sorted->first_readers.count + sorted->last_readers.count + sorted->sources.count;
    if (count == 0)
        return;
    lock_take(&queue->lock);
    queue->readers =
        fragments_join(fragments_join(sorted->first_readers, queue->readers), sorted->last_readers);
    queue->sources = fragments_join(queue->sources, sorted->sources);
    BUMP(queue->count, count);
    lock_release(&queue->lock);
    rest_wake(runtime, count);
}

void queues_publish_slowly(struct worker *worker, bool keeps_next)
{
    struct runtime *runtime = worker->runtime;
    struct sorted sorted;
    clear_in_pieces(&sorted, sizeof sorted);
    while (worker->woken.first)
        sort_one(runtime, fragments_take(&worker->woken), true, &sorted);
    while (worker->spawned.first)
        sort_one(runtime, fragments_take(&worker->spawned), false, &sorted);
    if (keeps_next && !worker->next)
        worker->next = fragments_take(&sorted.first_readers);
    bool is_courier = worker->index == runtime->worker_count;
    add_sorted(runtime, is_courier ? &runtime->workers[0].ready : &worker->ready, &sorted);
}

void queues_put(struct runtime *runtime, struct fragment *fragment)
{
    struct sorted sorted = {0};
    sort_one(runtime, fragment, true, &sorted);
    add_sorted(runtime, &runtime->workers[0].ready, &sorted);
}

static struct fragment *take_first(struct ready_queue *queue)
{
    bool is_turn_of_sources = queue->sources.first && queue->readers_in_a_row >= MOST_READERS_IN_A_ROW;
    if (queue->readers.first && !is_turn_of_sources) {
        queue->readers_in_a_row++;
        return fragments_take(&queue->readers);
    }
    queue->readers_in_a_row = 0;
    return fragments_take(&queue->sources);
}

static struct fragments take_from(struct ready_queue *queue, size_t most)
{
    struct fragments taken = {0};
    if (PEEK(queue->count) == 0)
        return taken;
    lock_take(&queue->lock);
    size_t half = (PEEK(queue->count) + 1) / 2;
    while (taken.count < half && taken.count < most)
        fragments_append(&taken, take_first(queue));
    BUMP(queue->count, -taken.count);
    lock_release(&queue->lock);
    return taken;
}

static struct fragment *steal(struct worker *thief)
{
    struct runtime *runtime = thief->runtime;
    for (unsigned step = 1; step < runtime->worker_count; step++) {
        struct worker *victim = &runtime->workers[(thief->index + step) % runtime->worker_count];
        struct fragments loot = take_from(&victim->ready, MOST_STOLEN);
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
    struct fragment *fragment = worker->next ? worker->next : take_from(&worker->ready, 1).first;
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

static void extract(struct fragments *list, const struct queue_filter *filter, struct fragments *wanted)
{
    struct fragments passed = {0};
    for (size_t seen = 0; seen < filter->most_seen && list->first; seen++) {
        struct fragment *fragment = fragments_take(list);
        fragments_append(filter->is_wanted(filter->context, fragment) ? wanted : &passed, fragment);
    }
    *list = fragments_join(passed, *list);
}

struct fragments queues_extract(struct runtime *runtime, const struct queue_filter *filter)
{
    struct fragments wanted = {0};
    for (unsigned i = 0; i < runtime->worker_count; i++) {
        struct ready_queue *queue = &runtime->workers[i].ready;
        lock_take(&queue->lock);
        extract(&queue->sources, filter, &wanted);
        extract(&queue->readers, filter, &wanted);
        POKE(queue->count, queue->sources.count + queue->readers.count);
        lock_release(&queue->lock);
    }
    return wanted;
}

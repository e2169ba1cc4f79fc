#include "flow/work/queues.h"

#include "flow/work/rest.h"
#include "flow/work/unfolding.h"

enum {
    MOST_STOLEN = 32
};

static void add_to_queue(struct runtime *runtime, struct ready_queue *queue, struct fragments front,
                         struct fragments back)
{
    if (!front.first && !back.first)
        return;
    lock_take(&queue->lock);
    queue->fragments = fragments_join(fragments_join(front, queue->fragments), back);
    POKE(queue->count, queue->fragments.count);
    lock_release(&queue->lock);
    rest_wake_one(runtime);
}

static bool unfolds(const struct runtime *runtime, const struct fragment *fragment)
{
    return runtime->program->kinds[fragment->kind].role != PARLENS_FLOW_COMPUTE;
}

/* Empties the list. */
static struct fragments computations_of(const struct runtime *runtime, struct fragments *list,
                                        struct fragments *others)
{
    struct fragments computations = {0};
    struct fragment *fragment = NULL;
    while ((fragment = fragments_take(list)))
        fragments_append(unfolds(runtime, fragment) ? others : &computations, fragment);
    return computations;
}

void queues_publish_slowly(struct worker *worker, bool keeps_next)
{
    struct runtime *runtime = worker->runtime;
    struct fragments unfolders = {0};
    struct fragments woken = computations_of(runtime, &worker->woken, &unfolders);
    struct fragments spawned = computations_of(runtime, &worker->spawned, &unfolders);
    if (unfolders.first)
        unfolding_add(runtime, unfolders);
    if (keeps_next && !worker->next)
        worker->next = fragments_take(&woken);
    bool is_courier = worker->index == runtime->worker_count;
    add_to_queue(runtime, is_courier ? &runtime->workers[0].ready : &worker->ready, woken, spawned);
}

void queues_put(struct runtime *runtime, struct fragment *fragment)
{
    struct fragments list = {0};
    fragments_append(&list, fragment);
    if (unfolds(runtime, fragment))
        unfolding_add(runtime, list);
    else
        add_to_queue(runtime, &runtime->workers[0].ready, list, (struct fragments){0});
}

static struct fragments take_from(struct ready_queue *queue, size_t most)
{
    struct fragments taken = {0};
    if (PEEK(queue->count) == 0)
        return taken;
    lock_take(&queue->lock);
    size_t half = (queue->fragments.count + 1) / 2;
    while (taken.count < half && taken.count < most)
        fragments_append(&taken, fragments_take(&queue->fragments));
    POKE(queue->count, queue->fragments.count);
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
        add_to_queue(runtime, &thief->ready, loot, (struct fragments){0});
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

struct fragments queues_extract(struct runtime *runtime, size_t most_seen,
                                bool (*is_wanted)(void *context, const struct fragment *fragment),
                                void *context)
{
    struct fragments wanted = {0};
    for (unsigned i = 0; i < runtime->worker_count; i++) {
        struct ready_queue *queue = &runtime->workers[i].ready;
        struct fragments passed = {0};
        lock_take(&queue->lock);
        for (size_t seen = 0; seen < most_seen && queue->fragments.first; seen++) {
            struct fragment *fragment = fragments_take(&queue->fragments);
            fragments_append(is_wanted(context, fragment) ? &wanted : &passed, fragment);
        }
        queue->fragments = fragments_join(passed, queue->fragments);
        POKE(queue->count, queue->fragments.count);
        lock_release(&queue->lock);
    }
    return wanted;
}

#include "flow/work/ready_queue.h"

#include "base/containers.h"
#include "flow/graph/fragment_heap.h"

enum {
    TURNS_PER_ROUND = 16,
    TURN_OF_ORDERED = TURNS_PER_ROUND / 2,
    TURN_OF_SOURCES = 0,
    MOST_PASSED_BY_URGENT = 1024
};

static bool is_due_sooner(const struct fragment *first, const struct fragment *second)
{
    if (first->lineage.time != second->lineage.time)
        return first->lineage.time < second->lineage.time;
    return fragment_precedes(first, second);
}

static void add_ordered(struct ready_queue *queue, struct fragments list)
{
    while (list.first) {
        struct fragment *fragment = fragments_take(&list);
        fragment->lineage.time = fragment_time(fragment);
        fragment_heap_push(&queue->ordered, fragment, is_due_sooner);
    }
}

size_t ready_queue_add(struct ready_queue *queue, const struct fragments lists[PRECEDENCES])
{
    size_t count = 0;
    for (size_t i = 0; i < PRECEDENCES; i++)
        count += lists[i].count;
    if (count == 0)
        return 0;
    lock_take(&queue->lock);
    queue->urgent = fragments_join(queue->urgent, lists[PRECEDENCE_URGENT]);
    queue->usual =
        fragments_join(fragments_join(lists[PRECEDENCE_FRESH], queue->usual), lists[PRECEDENCE_USUAL]);
    add_ordered(queue, lists[PRECEDENCE_ORDERED]);
    if (arrlenu(queue->ordered) > 0)
        add_ordered(queue, lists[PRECEDENCE_YIELDING]);
    else
        queue->usual = fragments_join(queue->usual, lists[PRECEDENCE_YIELDING]);
    queue->sources = fragments_join(queue->sources, lists[PRECEDENCE_SOURCE]);
    BUMP(queue->count, count);
    lock_release(&queue->lock);
    return count;
}

static struct fragment *take_first(struct ready_queue *queue)
{
    unsigned turn = ++queue->turns % TURNS_PER_ROUND;
    size_t ordered_count = arrlenu(queue->ordered);
    if (turn == TURN_OF_SOURCES && queue->sources.first)
        return fragments_take(&queue->sources);
    if (queue->urgent.first && queue->usual.count + ordered_count < MOST_PASSED_BY_URGENT)
        return fragments_take(&queue->urgent);
    if (ordered_count > 0 && (turn == TURN_OF_ORDERED || !queue->usual.first))
        return fragment_heap_pop(queue->ordered, is_due_sooner);
    return fragments_take(queue->usual.first ? &queue->usual : &queue->sources);
}

struct fragments ready_queue_take(struct ready_queue *queue, size_t most)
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

void ready_queue_visit(const struct ready_queue *queue, fragment_visitor *visit, void *context)
{
    fragments_visit(queue->urgent.first, visit, context);
    fragments_visit(queue->usual.first, visit, context);
    FOR_EACH (fragment, queue->ordered)
        visit(context, *fragment);
    fragments_visit(queue->sources.first, visit, context);
}

static void extract_listed(struct fragments *list, const struct queue_filter *filter,
                           struct fragments *wanted)
{
    struct fragments passed = {0};
    for (size_t seen = 0; seen < filter->most_seen && list->first; seen++) {
        struct fragment *fragment = fragments_take(list);
        fragments_append(filter->is_wanted(filter->context, fragment) ? wanted : &passed, fragment);
    }
    *list = fragments_join(passed, *list);
}

static void extract_ordered(struct ready_queue *queue, const struct queue_filter *filter,
                            struct fragments *wanted)
{
    struct fragment **heap = queue->ordered;
    size_t wanted_before = wanted->count;
    for (size_t i = 0; i < filter->most_seen && i < arrlenu(heap); i++) {
        if (filter->is_wanted(filter->context, heap[i])) {
            fragments_append(wanted, heap[i]);
            heap[i] = NULL;
        }
    }
    if (wanted->count == wanted_before)
        return;
    queue->ordered = NULL;
    FOR_EACH (fragment, heap) {
        if (*fragment)
            fragment_heap_push(&queue->ordered, *fragment, is_due_sooner);
    }
    arrfree(heap);
}

void ready_queue_extract(struct ready_queue *queue, const struct queue_filter *filter,
                         struct fragments *wanted)
{
    size_t wanted_before = wanted->count;
    lock_take(&queue->lock);
    extract_listed(&queue->sources, filter, wanted);
    extract_listed(&queue->usual, filter, wanted);
    extract_ordered(queue, filter, wanted);
    extract_listed(&queue->urgent, filter, wanted);
    BUMP(queue->count, wanted_before - wanted->count);
    lock_release(&queue->lock);
}

#include "flow/data/copies.h"

#include <stdlib.h>

#include "base/memory.h"
#include "flow/data/arrival.h"
#include "flow/graph/key_table.h"
#include "flow/graph/value.h"
#include "flow/graph/waiters.h"

/* Its key follows it. */
struct copy {
    struct key_entry entry;
    struct waiter *waiters;
    struct parlens_flow_value value;
    struct stamp stamp;
    int64_t balance; /* how often it has come, less how often it was dropped */
};

struct copies {
    struct lock lock;
    struct key_table table;
};

struct copies *copies_create(void)
{
    struct copies *copies = NEW(struct copies);
    key_table_init(&copies->table, sizeof(struct copy));
    return copies;
}

static void destroy_copy(void *unused, void *object)
{
    (void)unused;
    struct copy *copy = object;
    value_release(copy->value);
    free(copy);
}

void copies_destroy(struct copies *copies)
{
    key_table_visit(&copies->table, destroy_copy, NULL);
    key_table_deinit(&copies->table);
    free(copies);
}

static struct copy *open_copy(struct worker *worker, const struct key *key)
{
    struct copies *copies = worker->runtime->copies;
    uint64_t hash = key_hash(key);
    lock_take(&copies->lock);
    struct copy *copy = key_table_find(&copies->table, key, hash);
    if (copy)
        return copy;
    copy = flow_allocate(sizeof *copy + key_size(key));
    *copy = (struct copy){0};
    memcpy(copy + 1, key, key_size(key));
    key_table_add(&copies->table, &copy->entry, hash);
    worker_count_bytes(worker, (int64_t)(sizeof *copy + key_size(key)));
    return copy;
}

/* Serves its waiters if it can, and frees it if it is not needed. */
static void close_copy(struct worker *worker, struct copy *copy)
{
    struct copies *copies = worker->runtime->copies;
    const struct key *key = key_of_entry(&copies->table, &copy->entry);
    while (copy->waiters && copy->value.type != PARLENS_FLOW_UNSET)
        input_arrive(worker, (struct input *)waiters_take(&copy->waiters), value_share(copy->value),
                     &copy->stamp);
    bool is_needed = copy->balance != 0 || copy->waiters;
    if (!is_needed) {
        key_table_remove(&copies->table, &copy->entry, key_hash(key));
        worker_count_bytes(worker, -(int64_t)(sizeof *copy + key_size(key)));
    }
    lock_release(&copies->lock);
    if (!is_needed)
        destroy_copy(NULL, copy);
}

void copies_put(struct worker *worker, const struct key *key, struct parlens_flow_value value,
                const struct stamp *stamp)
{
    struct copy *copy = open_copy(worker, key);
    value_release(copy->value);
    copy->value = value;
    copy->stamp = *stamp;
    copy->balance++;
    close_copy(worker, copy);
}

void copies_drop(struct worker *worker, const struct key *key)
{
    struct copy *copy = open_copy(worker, key);
    copy->balance--;
    close_copy(worker, copy);
}

void copies_await(struct worker *worker, struct input *input, const struct key *key)
{
    struct copy *copy = open_copy(worker, key);
    input->waiter.rank = worker->runtime->rank;
    waiters_append(&copy->waiters, &input->waiter);
    close_copy(worker, copy);
}

bool copies_get(struct copies *copies, const struct key *key, struct parlens_flow_value *value,
                struct stamp *stamp)
{
    lock_take(&copies->lock);
    const struct copy *copy = key_table_find(&copies->table, key, key_hash(key));
    bool is_here = copy && copy->value.type != PARLENS_FLOW_UNSET;
    if (is_here) {
        *value = value_share(copy->value);
        *stamp = copy->stamp;
    }
    lock_release(&copies->lock);
    return is_here;
}

struct copies_visit {
    copy_visitor *visit;
    void *context;
};

static void visit_copy(void *context, void *object)
{
    const struct copies_visit *visit = context;
    const struct copy *copy = object;
    visit->visit(visit->context, (const struct key *)(copy + 1), copy->value, copy->waiters);
}

void copies_visit(const struct copies *copies, copy_visitor *visit, void *context)
{
    key_table_visit(&copies->table, visit_copy, &(struct copies_visit){visit, context});
}

#include "flow/evidence/leftovers.h"

#include <stdlib.h>

#include "flow/data/far_readers.h"
#include "flow/data/shards.h"
#include "flow/work/holds.h"
#include "flow/work/ready_queue.h"
#include "flow/work/unfolding.h"

struct collection {
    uint32_t rank;
    struct fragments fragments;
};

static void add_once(struct collection *collection, struct fragment *fragment)
{
    if (!fragment->is_listed)
        fragments_append(&collection->fragments, fragment);
    fragment->is_listed = true;
}

static void take_waiters(void *context, void *object)
{
    struct collection *collection = context;
    struct datum *datum = object;
    while (datum->waiters) {
        struct waiter *waiter = waiters_take(&datum->waiters);
        if (waiter->rank == collection->rank)
            add_once(collection, input_fragment((struct input *)waiter));
        else
            free(waiter);
    }
}

static struct fragments without_dropped(struct fragments all)
{
    struct fragments kept = {0};
    while (all.first) {
        struct fragment *fragment = fragments_take(&all);
        if (fragment->is_dropped)
            fragment_destroy(fragment);
        else
            fragments_append(&kept, fragment);
    }
    return kept;
}

struct fragments leftovers_collect(struct runtime *runtime)
{
    struct collection collection = {.rank = runtime->rank};
    if (runtime->ending == ENDING_FINISHED && !holds_have_dropped(runtime->holds))
        return collection.fragments;
    while (runtime->far_readers->first) {
        struct fragment *fragment = runtime->far_readers->first;
        far_readers_remove(runtime->far_readers, fragment);
        add_once(&collection, fragment);
    }
    store_visit(runtime->store, take_waiters, &collection);
    struct fragments all = fragments_join(collection.fragments, unfolding_take_all(runtime->unfolding));
    FOR_EACH_WORKER (worker, runtime) {
        while (worker->ready.count > 0)
            all = fragments_join(all, ready_queue_take(&worker->ready, SIZE_MAX));
    }
    return without_dropped(fragments_join(all, holds_take_all(runtime->holds)));
}

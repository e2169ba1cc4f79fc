#include "probe/mpi/origins.h"

#include <stdlib.h>

#include "probe/recorder/hash.h"

enum {
    BUCKET_BITS = 10,
    MAX_ORIGINS = 8192
};

struct holder {
    struct origin *origin;
    uintptr_t variable; /* of its latest reference */
    uint64_t references;
    struct holder *older;
};

static struct origin origins[MAX_ORIGINS];
static struct origin *buckets[1 << BUCKET_BITS];
static size_t origin_count;

static void find_callers(struct origin *origin, const struct site_table *sites)
{
    const struct site *site = &sites->latest->site;
    origin->is_script = sites->script.depth > 0;
    if (origin->is_script) {
        origin->callers[0] = sites->script.fingerprint;
        return;
    }
    for (size_t i = 0; i < ORIGIN_CALLERS && site->checks + i < site->checks_end; i++)
        origin->callers[i] = site->checks[i].expected;
}

struct origin *origin_of_call(struct call *call, enum handle_kind kind)
{
    struct mark mark = call_mark(call);
    struct origin **bucket = &buckets[hash_index(hash_step(mark.stream, mark.definition), BUCKET_BITS)];
    for (struct origin *origin = *bucket; origin; origin = origin->next_in_bucket) {
        if (origin->mark.stream == mark.stream && origin->mark.definition == mark.definition)
            return origin;
    }
    if (origin_count == MAX_ORIGINS)
        return NULL;
    struct origin *origin = &origins[origin_count++];
    *origin =
        (struct origin){.mark = mark, .kind = kind, .function = call->function, .next_in_bucket = *bucket};
    find_callers(origin, &call->recorder->sites);
    *bucket = origin;
    return origin;
}

const struct origin *origins_list(size_t *count)
{
    *count = origin_count;
    return origins;
}

void holder_add(struct handle *handle, struct origin *origin, uintptr_t variable)
{
    struct holder **link = &handle->holders;
    while (*link && (*link)->origin != origin)
        link = &(*link)->older;
    struct holder *holder = *link ? *link : calloc(1, sizeof *holder);
    if (!holder)
        return;
    *link = holder->older;
    *holder = (struct holder){origin, variable, holder->references + 1, handle->holders};
    handle->holders = holder;
    if (origin)
        origin->made++;
}

void holder_remove(struct handle *handle, uintptr_t variable)
{
    struct holder **link = &handle->holders;
    while (*link && (*link)->variable != variable)
        link = &(*link)->older;
    if (!*link)
        link = &handle->holders;
    struct holder *holder = *link;
    if (!holder)
        return;
    if (holder->origin)
        holder->origin->freed++;
    if (--holder->references == 0) {
        *link = holder->older;
        free(holder);
    }
}

#include "flow/data/graveyard.h"

#include "base/containers.h"

enum {
    FEWEST_KEPT = 2,
    MOST_KEPT = 16 * 1024,
    MOST_BYTES = 64 * 1024 * 1024
};

struct burial {
    struct datum *datum;
    uint64_t bytes;
};

struct graveyard {
    struct lock lock;
    struct burial *burials; /* a vector, of which the first `taken` are gone */
    size_t taken;
    uint64_t bytes;
};

struct graveyard *graveyard_create(void)
{
    return NEW(struct graveyard);
}

void graveyard_destroy(struct graveyard *graveyard)
{
    arrfree(graveyard->burials);
    free(graveyard);
}

void graveyard_add(struct graveyard *graveyard, struct datum *datum, uint64_t bytes)
{
    lock_take(&graveyard->lock);
    if (graveyard->taken >= MOST_KEPT) {
        arrdeln(graveyard->burials, 0, graveyard->taken);
        graveyard->taken = 0;
    }
    arrput(graveyard->burials, ((struct burial){datum, bytes}));
    graveyard->bytes += bytes;
    lock_release(&graveyard->lock);
}

struct datum *graveyard_take_surplus(struct graveyard *graveyard)
{
    struct burial oldest = {0};
    lock_take(&graveyard->lock);
    size_t count = arrlenu(graveyard->burials) - graveyard->taken;
    if (count > MOST_KEPT || (count > FEWEST_KEPT && graveyard->bytes > MOST_BYTES))
        oldest = graveyard->burials[graveyard->taken++];
    graveyard->bytes -= oldest.bytes;
    lock_release(&graveyard->lock);
    return oldest.datum;
}

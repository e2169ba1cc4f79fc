#include "flow/net/outbox.h"

#include "base/containers.h"
#include "flow/graph/value.h"

enum {
    FIRST_BATCH_CAPACITY = 960
};

struct outbox {
    struct lock lock;
    struct batch batch;
};

struct outboxes {
    struct outbox *by_peer;
    struct lock lock;
    uint32_t *filled; /* a ring of the peers that have mail, the longest waiting first */
    uint32_t ranks;
    size_t taken;
    _Atomic size_t filled_count;
};

struct outboxes *outboxes_create(uint32_t ranks)
{
    struct outboxes *outboxes = NEW(struct outboxes);
    outboxes->by_peer = allocate(ranks, sizeof *outboxes->by_peer);
    outboxes->filled = allocate(ranks, sizeof *outboxes->filled);
    outboxes->ranks = ranks;
    return outboxes;
}

void outboxes_destroy(struct outboxes *outboxes)
{
    free(outboxes->filled);
    free(outboxes->by_peer);
    free(outboxes);
}

static void announce(struct outboxes *outboxes, uint32_t peer)
{
    lock_take(&outboxes->lock);
    outboxes->filled[(outboxes->taken + PEEK(outboxes->filled_count)) % outboxes->ranks] = peer;
    BUMP(outboxes->filled_count, 1);
    lock_release(&outboxes->lock);
}

void outbox_send(struct outboxes *outboxes, uint32_t peer, const struct letter *letter)
{
    struct outbox *outbox = &outboxes->by_peer[peer];
    size_t size = letter_size(letter);
    lock_take(&outbox->lock);
    if (!outbox->batch.bytes) {
        arrsetcap(outbox->batch.bytes, FIRST_BATCH_CAPACITY);
        announce(outboxes, peer);
    }
    letter_write(letter, arraddnptr(outbox->batch.bytes, size), size);
    if (value_is_large(letter->value))
        arrput(outbox->batch.bodies, value_share(letter->value));
    lock_release(&outbox->lock);
}

bool outboxes_have_mail(const struct outboxes *outboxes)
{
    return PEEK(outboxes->filled_count) > 0;
}

bool outboxes_take(struct outboxes *outboxes, struct batch *batch)
{
    if (!outboxes_have_mail(outboxes))
        return false;
    lock_take(&outboxes->lock);
    uint32_t peer = outboxes->filled[outboxes->taken++ % outboxes->ranks];
    BUMP(outboxes->filled_count, -1);
    lock_release(&outboxes->lock);

    struct outbox *outbox = &outboxes->by_peer[peer];
    lock_take(&outbox->lock);
    *batch = outbox->batch;
    outbox->batch = (struct batch){0};
    lock_release(&outbox->lock);
    batch->peer = peer;
    return true;
}

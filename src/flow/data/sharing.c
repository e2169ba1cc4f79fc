#include "flow/data/sharing.h"

#include "base/containers.h"
#include "flow/data/arrival.h"
#include "flow/data/copies.h"
#include "flow/graph/value.h"
#include "flow/net/outbox.h"

static void send_letter(const struct slot *slot, uint32_t rank, struct letter letter)
{
    outbox_send(slot->worker->runtime->outboxes, rank, &letter);
}

void sharing_set_keeper(struct slot *slot, uint32_t keeper, uint64_t size)
{
    slot->datum->sharing = NEW(struct sharing);
    *slot->datum->sharing = (struct sharing){.keeper = keeper, .size = size};
    slot->shard->owns_more = true;
}

static bool is_kept_here(const struct datum *datum)
{
    return datum->value_type != PARLENS_FLOW_UNSET;
}

static void send_copy(struct slot *slot, uint32_t rank)
{
    struct datum *datum = slot->datum;
    struct parlens_flow_value value = datum_value(datum);
    if (!datum->sharing)
        sharing_set_keeper(slot, slot->worker->runtime->rank, value_size(value));
    arrput(datum->sharing->holders, rank);
    if (is_kept_here(datum))
        send_letter(slot, rank,
                    (struct letter){LETTER_COPY, .stamp = datum->stamp, .key = slot->key, .value = value});
    else
        send_letter(slot, datum->sharing->keeper,
                    (struct letter){LETTER_FORWARD, .number = rank, .key = slot->key});
}

static bool has_copy(const struct sharing *sharing, uint32_t rank)
{
    if (!sharing)
        return false;
    FOR_EACH (holder, sharing->holders) {
        if (*holder == rank)
            return true;
    }
    return sharing->keeper == rank;
}

void sharing_grant_here(struct slot *slot, struct input *input)
{
    const struct datum *datum = slot->datum;
    if (is_kept_here(datum)) {
        input_arrive(slot->worker, input, value_share(datum_value(datum)), &datum->stamp);
        return;
    }
    if (!has_copy(datum->sharing, slot->worker->runtime->rank))
        send_copy(slot, slot->worker->runtime->rank);
    copies_await(slot->worker, input, slot->key);
}

void sharing_grant_far(struct slot *slot, uint32_t rank, uint64_t input)
{
    const struct datum *datum = slot->datum;
    struct parlens_flow_value value = datum_value(datum);
    if (is_kept_here(datum) && !value_is_large(value)) {
        send_letter(slot, rank,
                    (struct letter){LETTER_GRANT, .number = input, .stamp = datum->stamp, .value = value});
        return;
    }
    if (!has_copy(datum->sharing, rank))
        send_copy(slot, rank);
    send_letter(slot, rank, (struct letter){LETTER_GRANT_COPY, .number = input});
}

void sharing_replicate(struct slot *slot, unsigned every)
{
    const struct runtime *runtime = slot->worker->runtime;
    for (uint64_t rank = 0; rank < runtime->ranks; rank += every) {
        if (rank != runtime->rank)
            send_copy(slot, (uint32_t)rank);
    }
}

void sharing_drop_copy(struct slot *slot, uint32_t rank)
{
    if (rank == slot->worker->runtime->rank)
        copies_drop(slot->worker, slot->key);
    else
        send_letter(slot, rank, (struct letter){LETTER_DROP, .key = slot->key});
}

void sharing_drop_copies(struct slot *slot)
{
    struct sharing *sharing = slot->datum->sharing;
    if (!sharing)
        return;
    FOR_EACH (holder, sharing->holders)
        sharing_drop_copy(slot, *holder);
    arrfree(sharing->holders);
}

void sharing_end(struct slot *slot)
{
    struct datum *datum = slot->datum;
    sharing_drop_copies(slot);
    if (!is_kept_here(datum))
        sharing_drop_copy(slot, datum->sharing->keeper);
    value_release(datum_value(datum));
    free(datum->sharing);
}

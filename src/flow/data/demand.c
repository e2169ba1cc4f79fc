#include "flow/data/demand.h"

#include "flow/data/shards.h"

enum {
    STEPS_AHEAD = 2,
    MANY_WAITERS = 8
};

enum demand {
    DEMAND_NONE,
    DEMAND_FOLLOWS, /* the key has been replaced by the first output of its first waiter */
    DEMAND_HIGH
};

static enum demand demand_of_waiters(struct waiter *last, uint32_t own_rank, union key_space *key)
{
    const struct waiter *waiter = last;
    unsigned count = 0;
    do {
        waiter = waiter->next;
        if (waiter->rank != own_rank || ++count == MANY_WAITERS)
            return DEMAND_HIGH;
    } while (waiter != last);
    const struct fragment *reader = input_fragment((struct input *)last->next);
    if (reader->output_count == 0)
        return DEMAND_NONE;
    memcpy(key, fragment_first_output(reader), key_size(fragment_first_output(reader)));
    return DEMAND_FOLLOWS;
}

static bool key_is_in_demand(struct worker *worker, const struct key *output)
{
    union key_space space;
    memcpy(&space, output, key_size(output));
    enum demand demand = DEMAND_FOLLOWS;
    for (int step = 0; demand == DEMAND_FOLLOWS && step <= STEPS_AHEAD; step++) {
        struct slot slot = slot_open(worker, &space.key);
        struct waiter *waiters = slot.datum ? slot.datum->waiters : NULL;
        demand = waiters ? demand_of_waiters(waiters, worker->runtime->rank, &space) : DEMAND_NONE;
        slot_close(&slot);
    }
    return demand == DEMAND_HIGH;
}

bool demand_is_high(struct worker *worker, const struct fragment *fragment)
{
    const struct key *key = fragment_first_output(fragment);
    for (size_t i = 0; i < fragment->output_count; i++, key = key_after(key)) {
        if (key_is_in_demand(worker, key))
            return true;
    }
    return false;
}

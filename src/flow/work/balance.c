#include "flow/work/balance.h"

#include "base/containers.h"
#include "flow/net/outbox.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"

enum {
    MOST_SEEN = 512,
    MOST_CARGO = 16 * 1024 * 1024,
    JOURNEY_MICROSECONDS = 20,
    CARGO_PER_MICROSECOND = 1000
};

struct balance {
    uint64_t asked;   /* the distances of the lifelines that owe an answer, each a power of two */
    uint32_t *hungry; /* a vector, the longest waiting first */
};

struct balance *balance_create(void)
{
    return NEW(struct balance);
}

void balance_destroy(struct balance *balance)
{
    arrfree(balance->hungry);
    free(balance);
}

void balance_ask(struct runtime *runtime)
{
    struct balance *balance = runtime->balance;
    for (uint64_t distance = 1; distance < runtime->ranks; distance *= 2) {
        if (!(balance->asked & distance))
            outbox_send(runtime->outboxes, rank_among(runtime, (int64_t)(runtime->rank + distance)),
                        &(struct letter){.type = LETTER_HUNGRY});
        balance->asked |= distance;
    }
}

void balance_hear_hunger(struct balance *balance, uint32_t peer)
{
    FOR_EACH (hungry, balance->hungry) {
        if (*hungry == peer)
            return;
    }
    arrput(balance->hungry, peer);
}

void balance_hear_gift(struct runtime *runtime, uint32_t peer)
{
    runtime->balance->asked &= ~(uint64_t)rank_among(runtime, (int64_t)peer - runtime->rank);
}

/* A kind that has never finished here is taken to be long: the workers are all busy with something. */
static bool is_worth_moving(const struct runtime *runtime, const struct fragment *fragment, size_t cargo)
{
    int64_t usual_ticks = 0;
    for (unsigned i = 0; i < runtime->worker_count && !usual_ticks; i++)
        usual_ticks = PEEK(runtime->workers[i].kinds[fragment->kind].usual_ticks);
    size_t journey = JOURNEY_MICROSECONDS + cargo / CARGO_PER_MICROSECOND;
    return !usual_ticks || (size_t)usual_ticks > journey * TICKS_PER_MICROSECOND;
}

struct parcel {
    const struct runtime *runtime;
    size_t worth_moving;
    size_t cargo;
};

/* Every other one, so that this rank keeps half. */
static bool is_for_parcel(void *context, const struct fragment *fragment)
{
    struct parcel *parcel = context;
    size_t cargo = fragment->is_stealable ? fragment_cargo_size(fragment) : SIZE_MAX;
    if (cargo > MOST_CARGO - parcel->cargo || !is_worth_moving(parcel->runtime, fragment, cargo))
        return false;
    if (parcel->worth_moving++ % 2)
        return false;
    parcel->cargo += cargo;
    return true;
}

void balance_give(struct worker *courier)
{
    struct runtime *runtime = courier->runtime;
    struct balance *balance = runtime->balance;
    while (arrlenu(balance->hungry) > 0 && !rest_has_idle_worker(runtime->rest) &&
           runtime_may_work(runtime)) {
        struct parcel parcel = {.runtime = runtime};
        struct fragments gifts =
            queues_extract(runtime, &(struct queue_filter){MOST_SEEN, is_for_parcel, &parcel});
        if (!gifts.first)
            return;
        while (gifts.first) {
            struct fragment *gift = fragments_take(&gifts);
            outbox_send(runtime->outboxes, balance->hungry[0],
                        &(struct letter){LETTER_FRAGMENT, .number = true, .fragment = gift});
            worker_count_fragment(courier, gift, -1);
            fragment_destroy(gift);
        }
        arrdel(balance->hungry, 0);
    }
}

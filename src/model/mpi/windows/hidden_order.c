#include "model/mpi/windows/hidden_order.h"

#include "base/containers.h"
#include "model/mpi/windows/updates.h"

enum {
    MAX_SUSPECTS = 256,
    MAX_SUSPECTS_PER_SITE_PAIR = 8
};

struct listener {
    uint64_t heard_tick;
    struct vector_clock *signals; /* for each rank, the tick of its last signal to this one */
    struct open_reads reads;
    const struct site *update_site; /* of its last update */
    struct completion *update_completion;
};

struct party {
    struct access access;
    /* As in a listener, but only those that may have come before the access. */
    struct vector_clock *signals;
    struct vector_clock *broadcasts;
    struct vector_clock *other_writes;
};

struct suspect {
    struct party parties[2];
    struct window_fault fault;
};

struct hidden_order {
    int size;
    struct listener *listeners; /* by rank */
    struct vector_clock *broadcasts;
    struct vector_clock *other_writes; /* for each rank, the tick of its last one that was no update */
    struct suspect *suspects;          /* a vector */
    bool has_polling;
    bool has_given_up;
};

struct hidden_order *hidden_order_create(int size)
{
    struct hidden_order *order = NEW(struct hidden_order);
    order->size = size;
    order->listeners = allocate((size_t)size, sizeof *order->listeners);
    return order;
}

static void suspect_release(struct suspect *suspect)
{
    for (size_t i = 0; i < COUNT_OF(suspect->parties); i++) {
        access_release(&suspect->parties[i].access);
        clock_release(suspect->parties[i].signals);
        clock_release(suspect->parties[i].broadcasts);
        clock_release(suspect->parties[i].other_writes);
    }
}

void hidden_order_give_up(struct hidden_order *order)
{
    FOR_EACH (suspect, order->suspects)
        suspect_release(suspect);
    arrfree(order->suspects);
    order->has_given_up = true;
}

void hidden_order_destroy(struct hidden_order *order)
{
    hidden_order_give_up(order);
    for (int rank = 0; rank < order->size; rank++) {
        clock_release(order->listeners[rank].signals);
        open_reads_close(&order->listeners[rank].reads);
        completion_release(order->listeners[rank].update_completion);
    }
    clock_release(order->other_writes);
    clock_release(order->broadcasts);
    free(order->listeners);
    free(order);
}

void hidden_order_hear(struct hidden_order *order, struct actor *actor)
{
    struct listener *listener = &order->listeners[actor->process->rank];
    listener->heard_tick = listener->reads.heard_tick = actor_tick(actor);
}

void hidden_order_hear_reads(struct hidden_order *order, struct actor *actor)
{
    order->listeners[actor->process->rank].heard_tick = actor_tick(actor);
}

uint64_t hidden_order_heard_tick(const struct hidden_order *order, int rank)
{
    return order->listeners[rank].heard_tick;
}

void hidden_order_signal(struct hidden_order *order, struct actor *actor, int listener)
{
    int rank = actor->process->rank;
    uint64_t tick = actor_tick(actor);
    if (listener == rank)
        return;
    clock_advance(listener == EVERY_RANK ? &order->broadcasts : &order->listeners[listener].signals,
                  NO_HOLDER, order->size, rank, tick);
    FOR_EACH (suspect, order->suspects) {
        for (struct party *party = suspect->parties; party < suspect->parties + 2; party++) {
            bool is_addressed = listener == EVERY_RANK || listener == party->access.rank;
            if (is_addressed && actor_knows(actor, party->access.rank) < party->access.start.tick)
                clock_advance(&party->signals, NO_HOLDER, order->size, rank, tick);
        }
    }
}

static void count_other_write(struct hidden_order *order, const struct actor *actor, uint64_t tick)
{
    int rank = actor->process->rank;
    clock_advance(&order->other_writes, NO_HOLDER, order->size, rank, tick);
    FOR_EACH (suspect, order->suspects) {
        for (struct party *party = suspect->parties; party < suspect->parties + 2; party++) {
            if (party->access.read_at && actor_knows(actor, party->access.rank) < party->access.start.tick)
                clock_advance(&party->other_writes, NO_HOLDER, order->size, rank, tick);
        }
    }
}

/* An update on another line may be a flag that says that the last one is done. */
static void count_update(struct hidden_order *order, const struct actor *actor, const struct access *put)
{
    struct listener *listener = &order->listeners[put->rank];
    if (listener->update_site && listener->update_site != put->site) {
        uint64_t done = listener->update_completion->at.tick;
        count_other_write(order, actor, done ? done + 1 : put->start.tick);
    }
    put->completion->references++;
    completion_release(listener->update_completion);
    listener->update_completion = put->completion;
    listener->update_site = put->site;
}

void hidden_order_follow(struct hidden_order *order, struct actor *actor, const void *memory,
                         struct access *access)
{
    struct open_reads *reads = &order->listeners[access->rank].reads;
    if (access->class == ACCESS_GET && memory)
        order->has_polling |= !open_reads_add(reads, memory, access);
    else if (access->class == ACCESS_GET)
        access->completion->has_other_reads = true;
    else if (access->class == ACCESS_PUT && memory)
        access->read_at = open_reads_match(reads, memory, access);
    if (access->read_at) {
        access->heard_apart_tick = open_reads_heard_tick(reads);
        count_update(order, actor, access);
    } else if (access->writes) {
        open_reads_close(reads);
        count_other_write(order, actor, access->start.tick);
    }
}

/* From when on another rank could know that the access has taken effect. */
static struct moment effect_of(const struct access *access)
{
    if (!access->completion)
        return (struct moment){0};
    return access_may_be_flag(access) && access->completion->has_left_origin ? access->start
                                                                             : access->completion->at;
}

static bool may_have_listened(const struct hidden_order *order, int rank)
{
    return order->listeners[rank].heard_tick || order->listeners[rank].signals || order->broadcasts;
}

/* The last of a rank's ticks that certainly came before the effect. */
static uint64_t tick_before(const struct access *early, struct moment effect, int rank)
{
    return rank == early->rank ? effect.tick : clock_knows(effect.clock, rank);
}

/* Whether both are updates, and nothing but updates can have been written between them. */
static bool are_bare_updates(const struct hidden_order *order, const struct access *early,
                             const struct party *party)
{
    const struct access *late = &party->access;
    if (!early->read_at || !late->read_at || early->rank == late->rank || order->has_polling)
        return false;
    for (int rank = 0; rank < order->size; rank++) {
        if (rank != late->rank &&
            clock_knows(party->other_writes, rank) > tick_before(early, effect_of(early), rank))
            return false;
    }
    return true;
}

static bool may_precede(const struct hidden_order *order, const struct access *early,
                        const struct party *party)
{
    const struct access *late = &party->access;
    struct moment effect = effect_of(early);
    bool is_one_rank = early->rank == late->rank;
    uint64_t deaf_until = tick_before(early, effect, late->rank);
    if (!effect.tick || deaf_until >= late->start.tick)
        return false;
    bool is_bare = are_bare_updates(order, early, party);
    if ((is_bare ? late->heard_apart_tick : late->heard_tick) > deaf_until ||
        (!is_bare && !is_one_rank && access_may_be_flag(early) && early->target == late->rank))
        return true;
    for (int rank = 0; rank < order->size; rank++) {
        uint64_t before = tick_before(early, effect, rank);
        if (rank == late->rank)
            continue;
        if ((!is_bare && clock_knows(party->signals, rank) > before) ||
            clock_knows(party->broadcasts, rank) > before)
            return true;
        if (clock_knows(late->start.clock, rank) > before && rank != early->rank &&
            may_have_listened(order, rank))
            return true;
    }
    return false;
}

static bool is_cleared(const struct hidden_order *order, const struct party *parties)
{
    return may_precede(order, &parties[0].access, &parties[1]) ||
           may_precede(order, &parties[1].access, &parties[0]);
}

static bool has_sites(const struct suspect *suspect, const struct access *first, const struct access *second)
{
    return suspect->parties[0].access.site == first->site && suspect->parties[1].access.site == second->site;
}

/* Drops the suspects of these sites that have been cleared since. Returns whether one more may be kept. */
static bool make_room(struct hidden_order *order, const struct access *first, const struct access *second)
{
    int alike = 0;
    for (ptrdiff_t i = arrlen(order->suspects) - 1; i >= 0; i--) {
        struct suspect *suspect = &order->suspects[i];
        if (!has_sites(suspect, first, second))
            continue;
        if (is_cleared(order, suspect->parties)) {
            suspect_release(suspect);
            arrdel(order->suspects, i);
        } else {
            alike++;
        }
    }
    return alike < MAX_SUSPECTS_PER_SITE_PAIR && arrlen(order->suspects) < MAX_SUSPECTS;
}

void hidden_order_suspect(struct hidden_order *order, const struct access *first, const struct access *second,
                          const struct window_fault *fault)
{
    struct party parties[] = {
        {*first, order->listeners[first->rank].signals, order->broadcasts, order->other_writes},
        {*second, order->listeners[second->rank].signals, order->broadcasts, order->other_writes}};
    if (order->has_given_up || is_cleared(order, parties) || !make_room(order, first, second))
        return;
    struct suspect suspect = {.fault = *fault};
    for (size_t i = 0; i < COUNT_OF(parties); i++)
        suspect.parties[i] =
            (struct party){access_retain(&parties[i].access), clock_retain(parties[i].signals),
                           clock_retain(parties[i].broadcasts), clock_retain(parties[i].other_writes)};
    arrput(order->suspects, suspect);
}

void hidden_order_judge(const struct hidden_order *order, struct fault_entry **faults)
{
    FOR_EACH (suspect, order->suspects) {
        if (!is_cleared(order, suspect->parties))
            faults_add(faults, &suspect->fault);
    }
}

static bool is_known_to_all(const struct hidden_order *order, struct actor *const *actors,
                            const struct access *access)
{
    for (int rank = 0; rank < order->size; rank++) {
        if (actors[rank] && actor_knows(actors[rank], access->rank) < access->start.tick)
            return false;
    }
    return true;
}

void hidden_order_judge_settled(const struct hidden_order *order, struct actor *const *actors,
                                struct fault_entry **faults)
{
    FOR_EACH (suspect, order->suspects) {
        if (is_known_to_all(order, actors, &suspect->parties[0].access) &&
            is_known_to_all(order, actors, &suspect->parties[1].access) &&
            !is_cleared(order, suspect->parties))
            faults_add(faults, &suspect->fault);
    }
}

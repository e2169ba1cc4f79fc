#include "model/mpi/history/vector_clock.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/pool.h"

enum {
    BITS_PER_LEVEL = 4,
    WIDTH = 1 << BITS_PER_LEVEL,
    POSTSCRIPT = -1
};

/* One later tick beside a tree. A rank that hears only from one other thus goes on sharing that one's whole
 * tree, and joining the two takes no walk through it. */
struct postscript {
    struct vector_clock *tree;
    uint64_t tick; /* 0 for none */
    int rank;
    int size; /* of the job */
};

struct vector_clock {
    unsigned references;
    int height;        /* 0 if it has ticks; POSTSCRIPT only for a whole clock */
    int holder;        /* for whom it was made */
    uint64_t serial;   /* a later one with every change */
    uint64_t known_by; /* the serial of a part that was last found to know all that this one does, or 0 */
    union {
        uint64_t ticks[WIDTH];
        struct vector_clock *parts[WIDTH];
        struct postscript postscript;
    };
};

static struct clock_costs costs;
static struct pool parts;

struct clock_costs clock_costs(void)
{
    return costs;
}

struct vector_clock *clock_retain(struct vector_clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by the height
void clock_release(struct vector_clock *clock)
{
    if (!clock || --clock->references > 0)
        return;
    if (clock->height == POSTSCRIPT)
        clock_release(clock->postscript.tree);
    for (int slot = 0; clock->height > 0 && slot < WIDTH; slot++)
        clock_release(clock->parts[slot]);
    pool_give_back(&parts, clock);
    if (--costs.alive == 0)
        pool_free(&parts);
}

static int slot_of(int rank, int height)
{
    return (rank >> (height * BITS_PER_LEVEL)) % WIDTH;
}

uint64_t clock_knows(const struct vector_clock *clock, int rank)
{
    costs.work++;
    if (clock && clock->height == POSTSCRIPT) {
        if (clock->postscript.rank == rank)
            return clock->postscript.tick;
        clock = clock->postscript.tree;
    }
    while (clock && clock->height > 0)
        clock = clock->parts[slot_of(rank, clock->height)];
    return clock ? clock->ticks[slot_of(rank, 0)] : 0;
}

static void mark_changed(struct vector_clock *part, int holder)
{
    static uint64_t last_serial;
    part->holder = holder;
    part->serial = ++last_serial;
    part->known_by = 0;
}

/* Nothing refers to the copy yet. */
static struct vector_clock *copy_of(const struct vector_clock *part)
{
    struct vector_clock *copy = pool_take(&parts, sizeof *copy);
    *copy = *part;
    copy->references = 0;
    for (int slot = 0; copy->height > 0 && slot < WIDTH; slot++)
        clock_retain(copy->parts[slot]);
    costs.alive++;
    return copy;
}

static void replace(struct vector_clock **held, struct vector_clock *successor)
{
    clock_retain(successor);
    clock_release(*held);
    *held = successor;
}

static int height_for(int size)
{
    int height = 0;
    while ((size - 1) >> (height * BITS_PER_LEVEL) >= WIDTH)
        height++;
    return height;
}

static void write_in_tree(struct vector_clock **held, int holder, int size, int rank, uint64_t tick)
{
    for (int height = height_for(size);; height--) {
        struct vector_clock *part = *held;
        if (!part || part->references > 1) {
            part = copy_of(part ? part : &(struct vector_clock){.height = height});
            replace(held, part);
        }
        mark_changed(part, holder);
        if (height == 0) {
            part->ticks[slot_of(rank, 0)] = tick;
            return;
        }
        held = &part->parts[slot_of(rank, height)];
    }
}

static struct postscript postscript_of(struct vector_clock *clock)
{
    return clock && clock->height == POSTSCRIPT ? clock->postscript : (struct postscript){.tree = clock};
}

static void add_postscript(struct vector_clock **held, struct postscript postscript)
{
    struct vector_clock *clock = pool_take(&parts, sizeof *clock);
    clock->references = 0;
    clock->height = POSTSCRIPT;
    clock->postscript = postscript;
    clock_retain(postscript.tree);
    costs.alive++;
    replace(held, clock);
}

void clock_advance(struct vector_clock **held, int holder, int size, int rank, uint64_t tick)
{
    if (clock_knows(*held, rank) >= tick)
        return;
    struct postscript old = postscript_of(*held);
    bool is_borrowed = holder != NO_HOLDER && (!old.tree || old.tree->holder != holder);
    if (old.tick ? old.rank == rank : is_borrowed) {
        add_postscript(held, (struct postscript){old.tree, tick, rank, size});
        return;
    }
    if (old.tick) {
        replace(held, old.tree);
        write_in_tree(held, holder, size, old.rank, old.tick);
    }
    write_in_tree(held, holder, size, rank, tick);
}

static bool surely_knows(const struct vector_clock *wiser, const struct vector_clock *part)
{
    return part->known_by == wiser->serial ||
           (wiser->holder != NO_HOLDER && wiser->holder == part->holder && wiser->serial > part->serial);
}

/* Returns one of the two if it knows it all, and else a part that nothing refers to yet. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the height
static struct vector_clock *joined(struct vector_clock *own, struct vector_clock *other, int holder)
{
    if (!own || !other || own == other)
        return own ? own : other;
    if (surely_knows(other, own))
        return other;
    if (surely_knows(own, other))
        return own;
    costs.work++;
    struct vector_clock both;
    both.height = own->height;
    bool is_own = true;
    bool is_other = true;
    for (int slot = 0; slot < WIDTH; slot++) {
        if (both.height == 0)
            both.ticks[slot] = own->ticks[slot] > other->ticks[slot] ? own->ticks[slot] : other->ticks[slot];
        else if (own->parts[slot] == other->parts[slot])
            both.parts[slot] = own->parts[slot];
        else
            both.parts[slot] = joined(own->parts[slot], other->parts[slot], holder);
        is_own &= both.ticks[slot] == own->ticks[slot];
        is_other &= both.ticks[slot] == other->ticks[slot];
    }
    /* Of two equal parts all take the older, and so come to share it. */
    struct vector_clock *result = is_other && (!is_own || other->serial < own->serial) ? other : own;
    if (!is_own && !is_other) {
        mark_changed(&both, holder);
        result = copy_of(&both);
    }
    if (own != result)
        own->known_by = result->serial;
    if (other != result)
        other->known_by = result->serial;
    return result;
}

void clock_join(struct vector_clock **held, int holder, struct vector_clock *other)
{
    struct postscript own = postscript_of(*held);
    struct postscript theirs = postscript_of(other);
    struct vector_clock *tree = joined(own.tree, theirs.tree, holder);
    if (tree != own.tree) {
        replace(held, tree);
        if (own.tick)
            clock_advance(held, holder, own.size, own.rank, own.tick);
    }
    if (theirs.tick)
        clock_advance(held, holder, theirs.size, theirs.rank, theirs.tick);
}

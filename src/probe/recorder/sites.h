/* Interns calls, so that a repeated one costs a small id and no unwinding.
 *
 * A site is a function and a call stack. It is unwound once; a repeat is confirmed by reading again the slots
 * in which the return addresses sat. A shape is a site and the arguments that matter. Both tables are
 * bounded, and start afresh when they are full. They belong to one thread. */
#pragma once

#include "probe/recorder/modules.h"
#include "probe/recorder/stack.h"

enum {
    MAX_KEYS = 9,
    SITE_BUCKET_BITS = 11,
    SHAPE_BUCKET_BITS = 12,
    SITE_CHECK_POOL = 48 * 1024
};

/* What the recorder knows of an intercepted function. */
struct function_info {
    const char *name;
    unsigned kind;
    unsigned traits;
    unsigned key_count;
    struct {
        unsigned word; /* in the call frame */
        uint64_t mask; /* a narrow argument leaves rubbish in the rest of its word */
    } keys[MAX_KEYS];
};

struct slot_check {
    const uintptr_t *slot;
    uintptr_t expected;
};

struct site {
    const struct function_info *function;
    const struct call_frame *frame;
    const struct slot_check *checks;
    const struct slot_check *checks_end;
    struct site *next_in_bucket;
    uint32_t definition; /* which of the stream's NOTE_SITEs it is, from 1 */
};

struct shape {
    struct site site;        /* a copy, to spare the hot path a load */
    struct shape *successor; /* the shape that followed it last time */
    struct shape *next_in_bucket;
    uint32_t id;
    uint32_t site_id;
    uint64_t idle_in; /* the recorder's `progress` when it was last written as a call that changed nothing */
    uint64_t keys[MAX_KEYS];
};

struct site_table {
    struct shape *latest;
    struct script_stack script; /* of the call being recorded */
    uint32_t definitions;
    size_t site_count;
    size_t shape_count;
    size_t check_count;
    struct site *site_buckets[1 << SITE_BUCKET_BITS];
    struct shape *shape_buckets[1 << SHAPE_BUCKET_BITS];
    struct module_table modules;
    struct shape shapes[MAX_SHAPES];
    struct site sites[MAX_SITES];
    struct slot_check checks[SITE_CHECK_POOL];
};

/* Defines a stack that is not a call's as a site of the stream. */
void site_write_stack(struct module_table *modules, struct ring_writer *ring, uint64_t id,
                      const struct stack *stack);

/* The same in a thread's stream. Returns the number of its definition. */
uint32_t site_define_stack(struct site_table *table, struct ring_writer *ring, const struct stack *stack);

/* Finds or adds the call's shape. The caller defines a new one in the stream; its site is defined here.
 * A shape is valid until the next call. */
struct shape *shape_intern(struct site_table *table, struct ring_writer *ring,
                           const struct function_info *function, const struct call_frame *frame,
                           bool *is_new);

/* NULL if the table does not have the call's site. It changes nothing. */
const struct site *site_find(const struct site_table *table, const struct function_info *function,
                             const struct call_frame *frame);

static inline bool site_has_stack(const struct site *site, const struct call_frame *frame)
{
    if (site->frame != frame)
        return false;
    /* Innermost first: each slot that matches vouches that the next one lies in a live frame. */
    for (const struct slot_check *check = site->checks; check < site->checks_end; check++) {
        if (*check->slot != check->expected)
            return false;
    }
    return true;
}

static inline bool site_matches(const struct site *site, const struct function_info *function,
                                const struct call_frame *frame)
{
    return site->function == function && site_has_stack(site, frame);
}

static inline bool shape_matches(const struct shape *shape, const struct function_info *function,
                                 const struct call_frame *frame)
{
    uint64_t difference = 0;
    for (unsigned i = 0; i < function->key_count; i++)
        difference |= (frame->words[function->keys[i].word] & function->keys[i].mask) ^ shape->keys[i];
    return difference == 0 && site_matches(&shape->site, function, frame);
}

/* Programs loop, so a call is usually the one that came next last time. May be NULL. */
static inline struct shape *shape_expected(const struct site_table *table)
{
    return table->latest ? table->latest->successor : NULL;
}

/* Returns NULL if the call is not the expected one. */
static inline struct shape *shape_predict(struct site_table *table, const struct function_info *function,
                                          const struct call_frame *frame)
{
    struct shape *guess = shape_expected(table);
    if (!guess || !shape_matches(guess, function, frame))
        return NULL;
    table->latest = guess;
    return guess;
}

/* A computation fragment, in one allocation that holds offsets for pointers, so that it can be sent as it is.
 *
 * Time here is logical: the length of the longest chain of computations that something had to wait for. It
 * depends on the program alone, and so tells on any placement whether a read was asked for before a delete.
 */
#pragma once

#include "flow/graph/key.h"
#include "flow/graph/lock.h"
#include "flow/graph/trail.h"

#define NO_KIND UINT32_MAX

/* A read that waits at its key's home, or for a copy. */
struct waiter {
    struct waiter *next;
    uint32_t time; /* when it was asked for */
    uint32_t rank;
};

struct input {
    union {
        struct waiter waiter;
        struct {
            struct parlens_flow_value value;
            uint64_t writer; /* its run */
            uint32_t time;
        } arrival;
    };
    uint32_t key_offset;
    uint16_t index;
    uint16_t source : 15; /* the first input with the same key, which alone is read */
    uint16_t has_arrived : 1;
};

/* What a fragment hands down to those that it spawns. */
struct lineage {
    uint64_t parent; /* its run */
    uint32_t time;
    uint32_t rank;  /* for those that name none */
    uint32_t marks; /* a debugger's */
    uint8_t calls;  /* enclosing ones, up to a limit */
    bool is_pinned;
    bool is_in_loop;
    bool is_in_split_loop;
};

struct fragment {
    struct fragment *next;
    struct fragment *previous; /* while it waits for another rank, or is held */
    struct lineage lineage;
    uint32_t kind;
    int32_t counter;
    int32_t last;
    union {
        uint32_t stride;     /* of a for-loop */
        uint32_t substitute; /* if it has one: the function, as the guide numbers them */
    };
    uint32_t maker;  /* the kind that is held back while this is unfinished, or NO_KIND */
    uint32_t origin; /* the maker's rank */
    _Atomic uint32_t missing;
    uint32_t size;
    uint32_t outputs_offset;
    uint32_t arguments_offset;
    uint16_t input_count;
    uint16_t output_count;
    uint8_t ancestors_size; /* their trail is at the end */
    bool is_stealable : 1;
    bool is_iteration : 1; /* a single one, which a debugger has taken out of its for-loop */
    bool awaits_other_rank;
    bool is_listed : 1; /* in the evidence of a hang */
    /* By a debugger. */
    bool is_held : 1;
    bool is_dropped : 1; /* it counts as ended, and is freed in place of running */
    bool has_failed : 1; /* once, and a second failure is not caught */
    bool has_substitute : 1;
    struct input inputs[];
};

/* A list through `next`. */
struct fragments {
    struct fragment *first;
    struct fragment *last;
    size_t count;
};

/* A list through `next` and `previous`, from which any may be taken. */
static inline void fragment_link(struct fragment **first, struct fragment *fragment)
{
    fragment->previous = NULL;
    fragment->next = *first;
    if (*first)
        (*first)->previous = fragment;
    *first = fragment;
}

static inline void fragment_unlink(struct fragment **first, const struct fragment *fragment)
{
    *(fragment->previous ? &fragment->previous->next : first) = fragment->next;
    if (fragment->next)
        fragment->next->previous = fragment->previous;
}

typedef void fragment_visitor(void *context, struct fragment *fragment);

/* For either kind of list. */
static inline void fragments_visit(struct fragment *first, fragment_visitor *visit, void *context)
{
    for (struct fragment *fragment = first; fragment; fragment = fragment->next)
        visit(context, fragment);
}

/* Its inputs start with those of `earlier`, which may be NULL, and share their values. The caller sets the
 * lineage, the maker and the origin. */
struct fragment *fragment_create(const struct parlens_flow_task *task, const struct fragment *earlier,
                                 const uint8_t *ancestors, size_t ancestors_size);
/* For a fragment that waits for nothing. */
struct fragment *fragment_clone(const struct fragment *fragment);
void fragment_destroy(struct fragment *fragment);

/* In program order. */
bool fragment_precedes(const struct fragment *first, const struct fragment *second);

/* The bytes in the strings and blocks that have arrived. */
size_t fragment_cargo_size(const struct fragment *fragment);

/* Writes it and its cargo, for a fragment that has no read under way. The second reads that back. */
size_t fragment_packed_size(const struct fragment *fragment);
void fragment_pack(const struct fragment *fragment, uint8_t *out);
struct fragment *fragment_unpack(const uint8_t *in);

static inline struct fragment *input_fragment(struct input *input)
{
    return (struct fragment *)((char *)(input - input->index) - offsetof(struct fragment, inputs));
}

static inline const struct key *fragment_input_key(const struct fragment *fragment, size_t input)
{
    return (const struct key *)((const char *)fragment + fragment->inputs[input].key_offset);
}

/* The others follow by key_after(). */
static inline const struct key *fragment_first_output(const struct fragment *fragment)
{
    return (const struct key *)((const char *)fragment + fragment->outputs_offset);
}

static inline const uint8_t *fragment_ancestors(const struct fragment *fragment)
{
    return (const uint8_t *)fragment + fragment->size - fragment->ancestors_size;
}

static inline void fragment_trail(const struct fragment *fragment, struct trail *trail)
{
    trail_extend(trail, fragment_ancestors(fragment), fragment->ancestors_size, fragment->kind,
                 fragment->counter);
}

static inline void fragments_append(struct fragments *list, struct fragment *fragment)
{
    fragment->next = NULL;
    *(list->last ? &list->last->next : &list->first) = fragment;
    list->last = fragment;
    list->count++;
}

/* NULL if there is none. */
static inline struct fragment *fragments_take(struct fragments *list)
{
    struct fragment *fragment = list->first;
    if (!fragment)
        return NULL;
    list->first = fragment->next;
    list->last = list->first ? list->last : NULL;
    list->count--;
    return fragment;
}

static inline struct fragments fragments_join(struct fragments front, struct fragments back)
{
    if (!front.first || !back.first)
        return front.first ? front : back;
    front.last->next = back.first;
    return (struct fragments){front.first, back.last, front.count + back.count};
}

/* The input that holds the value for `input`, or NULL if that has not arrived. */
static inline const struct input *fragment_arrival(const struct fragment *fragment, size_t input)
{
    const struct input *source = &fragment->inputs[fragment->inputs[input].source];
    return source->has_arrived ? source : NULL;
}

/* The logical time at which it runs, by the inputs that have arrived. */
static inline uint32_t fragment_time(const struct fragment *fragment)
{
    uint32_t time = fragment->lineage.time;
    for (size_t i = 0; i < fragment->input_count; i++) {
        if (fragment->inputs[i].has_arrived && fragment->inputs[i].arrival.time > time)
            time = fragment->inputs[i].arrival.time;
    }
    return time;
}

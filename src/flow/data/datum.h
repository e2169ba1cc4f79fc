/* What a key's home knows of it. */
#pragma once

#include "flow/graph/key_table.h"
#include "flow/graph/stamp.h"
#include "flow/graph/value.h"
#include "flow/graph/waiters.h"

enum datum_state {
    DATUM_AWAITED,
    DATUM_DOOMED, /* deleted, and not written yet */
    DATUM_STORED,
    DATUM_LINGERING /* deleted, and in the graveyard */
};

/* Where else its value is. */
struct sharing {
    uint32_t keeper; /* the rank that hands out copies: the home, or the writer of a large value */
    uint64_t size;
    uint32_t *holders; /* a vector of the other ranks that were sent a copy */
};

/* There may be millions, so it is packed, and followed by its key and by its writer's trail. */
struct datum {
    struct key_entry entry;
    struct waiter *waiters;
    struct sharing *sharing; /* NULL while no other rank has the value */
    int64_t value_bits;
    struct stamp stamp;
    int32_t reads_left; /* or PARLENS_FLOW_UNLIMITED */
    uint32_t delete_time;
    uint32_t deleter; /* a kind */
    uint8_t state;
    uint8_t value_type; /* PARLENS_FLOW_UNSET if another rank keeps it */
    uint8_t trail_size;
    bool is_used : 1;
    bool was_read_late : 1;
};

static inline const struct key *datum_key(const struct datum *datum)
{
    return (const struct key *)(datum + 1);
}

static inline const uint8_t *datum_trail(const struct datum *datum)
{
    return (const uint8_t *)key_after(datum_key(datum));
}

static inline size_t datum_size_for(const struct key *key, size_t trail_size)
{
    size_t size = sizeof(struct datum) + key_size(key) + trail_size;
    return (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
}

static inline size_t datum_size(const struct datum *datum)
{
    return datum_size_for(datum_key(datum), datum->trail_size);
}

static inline struct parlens_flow_value datum_value(const struct datum *datum)
{
    return (struct parlens_flow_value){datum->value_type, {datum->value_bits}};
}

static inline uint64_t datum_value_size(const struct datum *datum)
{
    return datum->sharing ? datum->sharing->size : value_size(datum_value(datum));
}

static inline bool datum_is_written(const struct datum *datum)
{
    return datum->state == DATUM_STORED || datum->state == DATUM_LINGERING;
}

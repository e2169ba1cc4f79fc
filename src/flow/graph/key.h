/* A key in one piece, as it is stored, compared and sent. */
#pragma once

#include <limits.h>
#include <string.h>

#include "parlens/flow.h"

struct key {
    uint32_t instance_low;
    uint32_t instance_high;
    uint32_t declaration;
    uint32_t first_rank;
    uint32_t count;
    int32_t indices[];
};

/* Room for any key. */
union key_space {
    struct key key;
    char bytes[sizeof(struct key) + PARLENS_FLOW_MAX_INDICES * sizeof(int32_t)];
};

enum {
    HALF_WORD_BITS = sizeof(uint32_t) * CHAR_BIT
};

static inline size_t key_size_for(size_t count)
{
    return sizeof(struct key) + count * sizeof(int32_t);
}

static inline size_t key_size(const struct key *key)
{
    return key_size_for(key->count);
}

static inline const struct key *key_after(const struct key *key)
{
    return (const struct key *)(key->indices + key->count);
}

static inline uint64_t key_instance(const struct key *key)
{
    return (uint64_t)key->instance_high << HALF_WORD_BITS | key->instance_low;
}

static inline int32_t key_last_index(const struct key *key)
{
    return key->count ? key->indices[key->count - 1] : 0;
}

static inline void key_pack(struct key *key, const struct parlens_flow_key *given)
{
    key->instance_low = (uint32_t)given->name.instance;
    key->instance_high = (uint32_t)(given->name.instance >> HALF_WORD_BITS);
    key->declaration = given->name.declaration;
    key->first_rank = given->name.first_rank;
    key->count = (uint32_t)given->index_count;
    for (size_t i = 0; i < given->index_count; i++)
        key->indices[i] = given->indices[i];
}

/* The result borrows the indices. */
static inline struct parlens_flow_key key_unpack(const struct key *key)
{
    struct parlens_flow_name name = {key_instance(key), key->declaration, key->first_rank};
    return (struct parlens_flow_key){name, key->count, key->indices};
}

/* Whether they differ at most in their last index. */
static inline bool keys_share_row(const struct key *first, const struct key *second)
{
    if (key_instance(first) != key_instance(second) || first->count != second->count)
        return false;
    for (uint32_t i = 0; i + 1 < first->count; i++) {
        if (first->indices[i] != second->indices[i])
            return false;
    }
    return true;
}

static inline bool keys_equal(const struct key *first, const struct key *second)
{
    return key_last_index(first) == key_last_index(second) && keys_share_row(first, second);
}

/* As qsort() needs it. The keys of one row stand together. */
static inline int keys_compare(const struct key *first, const struct key *second)
{
    if (key_instance(first) != key_instance(second))
        return key_instance(first) < key_instance(second) ? -1 : 1;
    if (first->count != second->count)
        return first->count < second->count ? -1 : 1;
    for (uint32_t i = 0; i < first->count; i++) {
        if (first->indices[i] != second->indices[i])
            return first->indices[i] < second->indices[i] ? -1 : 1;
    }
    return 0;
}

static inline uint64_t hash_mix(uint64_t hash, uint32_t number)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ number) * golden_ratio;
    return hash ^ hash >> HALF_WORD_BITS;
}

/* Leaves out the low bits of the last index, so that neighbours can be kept together. */
static inline uint64_t key_hash_of_group(const struct key *key, unsigned group_bits)
{
    uint64_t hash = hash_mix(key_instance(key) << CHAR_BIT ^ key->instance_high, key->count);
    for (uint32_t i = 0; i + 1 < key->count; i++)
        hash = hash_mix(hash, (uint32_t)key->indices[i]);
    return hash_mix(hash, (uint32_t)key_last_index(key) >> group_bits);
}

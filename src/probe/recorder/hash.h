#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const unsigned half = 32;
    return (hash ^ (hash >> half) ^ word) * golden_ratio;
}

/* An index into a table of 2^bits places. */
static inline size_t hash_index(uint64_t hash, unsigned bits)
{
    const unsigned hash_bits = 64;
    return hash >> (hash_bits - bits);
}

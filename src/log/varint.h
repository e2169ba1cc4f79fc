/* LEB128 numbers, and the bounds-checked cursor through which every stored byte is read. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    VARINT_MAX_BYTES = 10,
    VARINT_BITS = 7,
    VARINT_MORE = 1 << VARINT_BITS
};

static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    while (value >= VARINT_MORE) {
        *out++ = (uint8_t)(value | VARINT_MORE);
        value >>= VARINT_BITS;
    }
    *out++ = (uint8_t)value;
    return out;
}

/* Signed values alternate, so that small negative ones stay short. */
static inline uint64_t varint_from_signed(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline int64_t varint_to_signed(uint64_t value)
{
    return (int64_t)((value >> 1) ^ -(value & 1));
}

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

/* Takes a number of up to eight bytes, as a handle is, without a loop. Returns false if it is longer. */
static inline bool cursor_varint_in_word(struct cursor *in, uint64_t *value)
{
    const uint64_t more_bits = UINT64_C(0x8080808080808080);
    const uint64_t low_bytes = UINT64_C(0x007f007f007f007f);
    const uint64_t low_pairs = UINT64_C(0x00003fff00003fff);
    const uint64_t low_half = UINT64_C(0x000000000fffffff);
    uint64_t word = 0;
    memcpy(&word, in->at, sizeof word);
    uint64_t ends = ~word & more_bits;
    if (!ends)
        return false;
    in->at += (__builtin_ctzll(ends) + 1) / CHAR_BIT;
    word &= (ends ^ (ends - 1)) & ~more_bits;
    word = (word & low_bytes) | (word & ~low_bytes) >> 1;
    word = (word & low_pairs) | (word & ~low_pairs) >> 2;
    *value = (word & low_half) | (word & ~low_half) >> 4;
    return true;
}

/* The same for any number, with short ways for the commonest. At least eight bytes must be left. */
static inline __attribute__((always_inline)) bool cursor_varint_unchecked(struct cursor *in, uint64_t *value)
{
    if (in->at[0] < VARINT_MORE) {
        *value = *in->at++;
        return true;
    }
    if (in->at[1] >= VARINT_MORE)
        return cursor_varint_in_word(in, value);
    *value = (uint64_t)(in->at[0] - VARINT_MORE) | (uint64_t)in->at[1] << VARINT_BITS;
    in->at += 2;
    return true;
}

/* These return false at the end of the input or on a malformed number. */
static inline bool cursor_varint(struct cursor *in, uint64_t *value)
{
    if (__builtin_expect(in->at < in->end && *in->at < VARINT_MORE, 1)) {
        *value = *in->at++;
        return true;
    }
    if (__builtin_expect(in->end - in->at >= (ptrdiff_t)sizeof *value && cursor_varint_unchecked(in, value),
                         1))
        return true;
    *value = 0;
    for (unsigned byte = 0; byte < VARINT_MAX_BYTES && in->at < in->end; byte++) {
        uint8_t bits = *in->at++;
        *value |= (uint64_t)(bits & (VARINT_MORE - 1)) << (byte * VARINT_BITS);
        if (bits < VARINT_MORE)
            return true;
    }
    return false;
}

static inline bool cursor_bytes(struct cursor *in, uint64_t size, const uint8_t **bytes)
{
    if (size > (uint64_t)(in->end - in->at))
        return false;
    *bytes = in->at;
    in->at += size;
    return true;
}

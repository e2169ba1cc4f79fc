#include "log/type_signature.h"

enum {
    MODULUS_BITS = 61,
    CLASS_BITS = 8
};

static const uint64_t MODULUS = (UINT64_C(1) << MODULUS_BITS) - 1;
static const uint64_t BASE = 0x0B7E151628AED2A7;

/* Of a sequence: its polynomial at BASE, and BASE to the power of its length. */
struct digest {
    uint64_t value;
    uint64_t power;
};

static const struct digest EMPTY = {0, 1};

static uint64_t multiply(uint64_t first, uint64_t second)
{
    unsigned __int128 product = (unsigned __int128)first * second;
    return (((uint64_t)product & MODULUS) + (uint64_t)(product >> MODULUS_BITS)) % MODULUS;
}

static struct digest append(struct digest first, struct digest second)
{
    return (struct digest){(first.value + multiply(first.power, second.value)) % MODULUS,
                           multiply(first.power, second.power)};
}

static struct digest repeat(const struct type_map *map, int64_t count)
{
    struct digest result = EMPTY;
    struct digest doubled = {map->signature[0], map->signature[1]};
    for (; count > 0; count /= 2) {
        if (count % 2)
            result = append(result, doubled);
        doubled = append(doubled, doubled);
    }
    return result;
}

static uint64_t representation_of(const struct type_map *element)
{
    enum basic_class class = BASIC_TYPES[element->basic].class;
    return ((uint64_t)element->size << CLASS_BITS | (class == CLASS_CHARACTER ? CLASS_SIGNED : class)) %
           MODULUS;
}

void signature_prepare(struct type_map *map)
{
    struct digest digest = map->basic ? (struct digest){representation_of(map), BASE} : EMPTY;
    for (size_t i = 0; i < map->block_count; i++)
        digest = append(digest, repeat(map->blocks[i].child, map->blocks[i].count));
    map->signature[0] = digest.value;
    map->signature[1] = digest.power;
}

static int64_t times(int64_t each, int64_t count)
{
    int64_t total = 0;
    if (count <= 0)
        return 0;
    return __builtin_mul_overflow(each, count, &total) ? INT64_MAX : total;
}

int64_t signature_elements(struct signature signature)
{
    return times(signature.map->elements, signature.count);
}

int64_t signature_bytes(struct signature signature)
{
    return times(signature.map->size, signature.count);
}

/* Goes down to the element at `index` of an endless row of items, and gives the digest of those before it. */
static const struct type_map *descend(const struct type_map *map, int64_t index, struct digest *before)
{
    *before = EMPTY;
    for (;;) {
        *before = append(*before, repeat(map, index / map->elements));
        index %= map->elements;
        if (map->basic)
            return map;
        const struct type_block *block = map->blocks;
        for (; index >= block->child->elements * block->count; block++) {
            *before = append(*before, repeat(block->child, block->count));
            index -= block->child->elements * block->count;
        }
        map = block->child;
    }
}

static bool prefixes_agree(const struct type_map *first, const struct type_map *second, int64_t length)
{
    struct digest first_digest;
    struct digest second_digest;
    descend(first, length, &first_digest);
    descend(second, length, &second_digest);
    return first_digest.value == second_digest.value;
}

int64_t signature_first_difference(struct signature first, struct signature second)
{
    int64_t differing = signature_elements(first);
    if (signature_elements(second) < differing)
        differing = signature_elements(second);
    if (differing == 0 || first.map == second.map)
        return SIGNATURES_AGREE;
    if (first.map->only_element && second.map->only_element)
        return representation_of(first.map->only_element) == representation_of(second.map->only_element)
                   ? SIGNATURES_AGREE
                   : 0;
    if (prefixes_agree(first.map, second.map, differing))
        return SIGNATURES_AGREE;
    int64_t agreeing = 0;
    while (differing - agreeing > 1) {
        int64_t middle = agreeing + (differing - agreeing) / 2;
        if (prefixes_agree(first.map, second.map, middle))
            agreeing = middle;
        else
            differing = middle;
    }
    return agreeing;
}

const struct type_map *signature_element(struct signature signature, int64_t index)
{
    struct digest before;
    return descend(signature.map, index, &before);
}

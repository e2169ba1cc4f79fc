#include "probe/mpi/gate/payload.h"

#include <stdlib.h>

#include "probe/mpi/pending/digest.h"
#include "probe/mpi/pending/paging.h"

enum {
    MOST_PACKED_BYTES = 64 * 1024 * 1024
};

struct packing {
    uintptr_t address;
    bool is_all_readable;
    char *next;
    int64_t room;
};

struct region region_make(uintptr_t address, int64_t count, const struct type_map *map)
{
    return (struct region){address, count, count >= 0 ? type_map_retain(map) : NULL};
}

void region_release(struct region *region)
{
    type_map_release(region->map);
    region->map = NULL;
}

static enum gate_element integer_element(int64_t size, bool is_signed)
{
    switch (size) {
    case sizeof(int8_t):
        return is_signed ? ELEMENT_INT8 : ELEMENT_UINT8;
    case sizeof(int16_t):
        return is_signed ? ELEMENT_INT16 : ELEMENT_UINT16;
    case sizeof(int32_t):
        return is_signed ? ELEMENT_INT32 : ELEMENT_UINT32;
    case sizeof(int64_t):
        return is_signed ? ELEMENT_INT64 : ELEMENT_UINT64;
    default:
        return ELEMENT_UNKNOWN;
    }
}

static enum gate_element real_element(int64_t size)
{
    if (size == sizeof(float))
        return ELEMENT_FLOAT;
    return size == sizeof(double) ? ELEMENT_DOUBLE : ELEMENT_UNKNOWN;
}

static enum gate_element element_of(const struct type_map *basic)
{
    if (!basic)
        return ELEMENT_UNKNOWN;
    switch (BASIC_TYPES[basic->basic].class) {
    case CLASS_CHARACTER:
        return basic->size == sizeof(char) ? ELEMENT_CHAR : integer_element(basic->size, true);
    case CLASS_SIGNED:
    case CLASS_LOGICAL:
        return integer_element(basic->size, true);
    case CLASS_UNSIGNED:
        return integer_element(basic->size, false);
    case CLASS_REAL:
        return real_element(basic->size);
    case CLASS_COMPLEX:
        return real_element(basic->size / 2);
    default:
        return ELEMENT_UNKNOWN;
    }
}

static bool is_readable(uintptr_t start, int64_t size)
{
    uintptr_t end = page_end(start + (uintptr_t)size);
    return end > start && pages_are_readable(page_start(start), end);
}

static bool pack_run(const struct type_run *run, void *context)
{
    struct packing *packing = context;
    uintptr_t start = packing->address + (uintptr_t)run->offset;
    int64_t length = run->length < packing->room ? run->length : packing->room;
    if (!packing->is_all_readable && !is_readable(start, length))
        return false;
    packing->next = mempcpy(packing->next, (const void *)start, (size_t)length);
    packing->room -= length;
    return packing->room > 0;
}

static void *pack(const struct region *region, int64_t low, int64_t high, int64_t size)
{
    char *bytes = size <= MOST_PACKED_BYTES && !region->map->lacks_places ? malloc((size_t)size) : NULL;
    if (!bytes)
        return NULL;
    struct packing packing = {region->address, is_readable(region->address + (uintptr_t)low, high - low),
                              bytes, size};
    type_map_walk(region->map, region->count, WALK_BYTES, pack_run, &packing);
    if (packing.room == 0)
        return bytes;
    free(bytes);
    return NULL;
}

struct payload payload_read(const struct region *region, int64_t size)
{
    const struct type_map *map = region->map;
    int64_t whole = 0;
    if (!map || __builtin_mul_overflow(region->count, map->size, &whole))
        return (struct payload){0};
    if (size < 0 || size > whole)
        size = whole;
    struct payload payload = {
        .value = {
            .type = GATE_BLOCK, .element = element_of(map->only_element), .bytes = "", .size = (size_t)size}};
    if (size == 0)
        return payload;

    int64_t low = 0;
    int64_t high = 0;
    if (!type_map_span(map, region->count, &low, &high))
        return (struct payload){0};
    uintptr_t start = region->address + (uintptr_t)low;
    if (map->is_dense && (region->count == 1 || map->extent == map->size))
        payload.value.bytes = is_readable(start, size) ? (const void *)start : NULL;
    else
        payload.value.bytes = payload.packed = pack(region, low, high, size);
    return payload.value.bytes ? payload : (struct payload){0};
}

void payload_free(struct payload *payload)
{
    free(payload->packed);
    *payload = (struct payload){0};
}

#include "probe/mpi/handles.h"

#include <limits.h>
#include <stdlib.h>

#include "probe/recorder/hash.h"

enum {
    BUCKET_BITS = 13,
    MAX_HANDLES = 1 << 19
};

static const size_t HANDLE_SIZES[HANDLE_KINDS] = {
    [HANDLE_COMM] = sizeof(MPI_Comm),    [HANDLE_DATATYPE] = sizeof(MPI_Datatype),
    [HANDLE_OPERATION] = sizeof(MPI_Op), [HANDLE_GROUP] = sizeof(MPI_Group),
    [HANDLE_WINDOW] = sizeof(MPI_Win),   [HANDLE_FILE] = sizeof(MPI_File),
    [HANDLE_INFO] = sizeof(MPI_Info),
};

_Atomic uint64_t handles_epoch = 1;
int largest_tag = INT_MAX;

static struct handle *buckets[1 << BUCKET_BITS];
static size_t handle_count;

static size_t bucket_of(enum handle_kind kind, uint64_t bits)
{
    return hash_index(hash_step(kind, bits), BUCKET_BITS);
}

struct handle *handle_find(enum handle_kind kind, uint64_t bits)
{
    struct handle *handle = buckets[bucket_of(kind, bits)];
    while (handle && (handle->bits != bits || handle->kind != kind))
        handle = handle->next_in_bucket;
    return handle;
}

uint64_t handle_bits_of_word(enum handle_kind kind, uintptr_t word)
{
    return word & mask_of_size(HANDLE_SIZES[kind]);
}

uint64_t handle_bits_at(enum handle_kind kind, const void *variables, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)variables + index * HANDLE_SIZES[kind], HANDLE_SIZES[kind]);
    return bits;
}

struct handle *call_live_handle(const struct call *call, enum handle_kind kind, unsigned role)
{
    struct handle *handle =
        call_has(call, role) ? handle_find(kind, handle_bits_of_word(kind, call_word(call, role))) : NULL;
    return handle && handle->references ? handle : NULL;
}

static void make_blank(struct handle *handle)
{
    type_map_release(handle->map);
    free(handle->comm.neighbours);
    free(handle->state);
    *handle =
        (struct handle){.kind = handle->kind, .bits = handle->bits, .next_in_bucket = handle->next_in_bucket};
}

struct handle *handle_add(enum handle_kind kind, uint64_t bits)
{
    struct handle *handle = handle_find(kind, bits);
    if (!handle) {
        handle = handle_count < MAX_HANDLES ? malloc(sizeof *handle) : NULL;
        if (!handle)
            return NULL;
        struct handle **bucket = &buckets[bucket_of(kind, bits)];
        *handle = (struct handle){.kind = kind, .bits = bits, .next_in_bucket = *bucket};
        *bucket = handle;
        handle_count++;
    }
    if (handle->references == 0)
        make_blank(handle);
    if (!handle->name)
        handle->references++;
    return handle;
}

void handle_release(struct handle *handle, struct mark where)
{
    if (handle->name || handle->references == 0)
        return;
    handle->references--;
    handle->freed_at = where;
    handles_epoch++;
    if (handle->references == 0) {
        type_map_release(handle->map);
        handle->map = NULL;
    }
}

struct handle *handle_next(const struct handle *handle)
{
    if (handle && handle->next_in_bucket)
        return handle->next_in_bucket;
    for (size_t i = handle ? bucket_of(handle->kind, handle->bits) + 1 : 0; i < (1 << BUCKET_BITS); i++) {
        if (buckets[i])
            return buckets[i];
    }
    return NULL;
}

#include "agent/parcel.h"

#include <zstd.h>

#include "base/containers.h"
#include "log/event_file.h"
#include "tree/message.h"

/* The root compresses them again, so speed is all that counts here. */
enum {
    PACKING_LEVEL = -5
};

uint8_t *parcel_pack(const struct parcel_label *label, const struct batch batches[LANE_COUNT])
{
    const uint64_t values[] = {label->look, label->polling_ms, label->has_lapsed_poller, label->is_last};
    uint8_t *parcel = NULL;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        bytes_put_varint(&parcel, values[i]);
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        size_t size = arrlenu(batches[lane].bytes);
        size_t room = ZSTD_compressBound(size);
        uint8_t *packed = reallocate(NULL, room);
        size_t packed_size = size ? ZSTD_compress(packed, room, batches[lane].bytes, size, PACKING_LEVEL) : 0;
        packed_size = ZSTD_isError(packed_size) ? 0 : packed_size;
        bytes_put_varint(&parcel, size);
        bytes_put_varint(&parcel, packed_size);
        bytes_append(&parcel, (struct cursor){packed, packed + packed_size});
        free(packed);
    }
    return parcel;
}

static bool unpack_batch(struct cursor *in, struct batch *batch)
{
    uint64_t size = 0;
    uint64_t packed_size = 0;
    const uint8_t *packed = NULL;
    ARRAY_CLEAR(batch->bytes);
    if (!cursor_varint(in, &size) || size > MAX_BLOCK_SIZE || !cursor_varint(in, &packed_size) ||
        !cursor_bytes(in, packed_size, &packed))
        return false;
    return size == 0 || ZSTD_decompress(arraddnptr(batch->bytes, size), size, packed, packed_size) == size;
}

bool parcel_unpack(struct cursor in, struct parcel_label *label, struct batch batches[LANE_COUNT])
{
    uint64_t has_lapsed_poller = 0;
    uint64_t is_last = 0;
    bool is_sound = cursor_varint(&in, &label->look) && cursor_varint(&in, &label->polling_ms) &&
                    cursor_varint(&in, &has_lapsed_poller) && cursor_varint(&in, &is_last);
    label->has_lapsed_poller = has_lapsed_poller;
    label->is_last = is_last;
    for (size_t lane = 0; lane < LANE_COUNT && is_sound; lane++)
        is_sound = unpack_batch(&in, &batches[lane]);
    return is_sound;
}

#include "log/batch.h"

#include "base/containers.h"
#include "log/stream_number.h"

enum {
    CHUNK_STREAM,
    CHUNK_PROCESS,
    CHUNK_LANE,
    CHUNK_POSITION,
    CHUNK_SIZE,
    CHUNK_HEADER_VARINTS
};

uint8_t *batch_add(struct batch *batch, const struct chunk *chunk)
{
    const uint64_t fields[CHUNK_HEADER_VARINTS] = {chunk->stream, chunk->process, chunk->lane,
                                                   chunk->position, chunk->size};
    uint8_t header[CHUNK_HEADER_VARINTS * VARINT_MAX_BYTES];
    uint8_t *end = header;
    for (size_t i = 0; i < CHUNK_HEADER_VARINTS; i++)
        end = varint_put(end, fields[i]);
    size_t header_size = (size_t)(end - header);
    return mempcpy(arraddnptr(batch->bytes, header_size + chunk->size), header, header_size);
}

bool batch_next(struct cursor *in, struct chunk *chunk)
{
    uint64_t fields[CHUNK_HEADER_VARINTS];
    for (size_t i = 0; i < CHUNK_HEADER_VARINTS; i++) {
        if (!cursor_varint(in, &fields[i]))
            return false;
    }
    if (!is_stream_number(fields[CHUNK_STREAM]) || !is_stream_number(fields[CHUNK_PROCESS]) ||
        fields[CHUNK_LANE] >= LANE_COUNT)
        return false;
    *chunk = (struct chunk){.stream = (uint32_t)fields[CHUNK_STREAM],
                            .process = (uint32_t)fields[CHUNK_PROCESS],
                            .lane = (enum lane)fields[CHUNK_LANE],
                            .position = fields[CHUNK_POSITION],
                            .size = fields[CHUNK_SIZE]};
    return cursor_bytes(in, chunk->size, &chunk->bytes);
}

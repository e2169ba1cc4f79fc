#include "log/ring_reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    CROWDED_FRACTION = 4
};

static size_t file_size_for(uint32_t lane_size)
{
    return RING_HEADER_SIZE + (size_t)LANE_COUNT * lane_size;
}

bool ring_reader_open(struct ring_reader *reader, const char *folder, uint32_t stream)
{
    char *path = text_format("%s/%u", folder, stream);
    int file = open(path, O_RDWR | O_CLOEXEC);
    free(path);
    if (file < 0)
        return false;
    struct stat status;
    struct ring_header *header = MAP_FAILED;
    if (fstat(file, &status) == 0 && status.st_size > RING_HEADER_SIZE)
        header = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (header == MAP_FAILED)
        return false;
    if (header->layout != RING_LAYOUT || file_size_for(header->lane_size) != (size_t)status.st_size) {
        munmap(header, (size_t)status.st_size);
        return false;
    }
    *reader = (struct ring_reader){.header = header,
                                   .stream = stream,
                                   .process = header->process,
                                   .lane_size = header->lane_size,
                                   .copied = {header->tail[LANE_EVENTS], header->tail[LANE_TIMES]}};
    return true;
}

void ring_reader_close(struct ring_reader *reader)
{
    if (reader->header)
        munmap(reader->header, file_size_for(reader->lane_size));
    reader->header = NULL;
}

bool ring_reader_copy(struct ring_reader *reader, enum lane lane, struct batch *batch)
{
    uint64_t position = reader->copied[lane];
    uint64_t size = atomic_load_explicit(&reader->header->head[lane], memory_order_acquire) - position;
    reader->corrupt |= size > reader->lane_size;
    if (size == 0 || reader->corrupt)
        return false;

    struct chunk chunk = {.stream = reader->stream,
                          .process = reader->process,
                          .lane = lane,
                          .position = position,
                          .size = size};
    uint8_t *out = batch_add(batch, &chunk);
    const uint8_t *bytes =
        (const uint8_t *)reader->header + RING_HEADER_SIZE + (size_t)lane * reader->lane_size;
    size_t start = position % reader->lane_size;
    size_t before_wrap = size < reader->lane_size - start ? size : reader->lane_size - start;
    memcpy(out, bytes + start, before_wrap);
    memcpy(out + before_wrap, bytes, size - before_wrap);
    reader->copied[lane] += size;
    return true;
}

char *ring_reader_command(const struct ring_reader *reader)
{
    char words[RING_COMMAND_SIZE + 1] = "";
    size_t length = reader->header->command_length % RING_COMMAND_SIZE;
    memcpy(words, reader->header->command, length);
    char *line = text_copy("");
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        const char *quote = !word[0] || strchr(word, ' ') ? "'" : "";
        text_append(&line, "%s%s%s%s", word == words ? "" : " ", quote, word, quote);
    }
    if (length == RING_COMMAND_SIZE - 1)
        text_append(&line, "...");
    return line;
}

bool ring_reader_is_crowded(const struct ring_reader *reader)
{
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        if (reader->copied[lane] - reader->header->tail[lane] > reader->lane_size / CROWDED_FRACTION)
            return true;
    }
    return false;
}

void ring_reader_release(struct ring_reader *reader)
{
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        atomic_store_explicit(&reader->header->tail[lane], reader->copied[lane], memory_order_release);
}

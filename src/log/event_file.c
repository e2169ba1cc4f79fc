#include "log/event_file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "base/containers.h"
#include "base/text.h"
#include "log/segments.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are stored as they lie in memory");

#define SIGNATURE "PARLENS EVT\n"

struct file_header {
    char signature[sizeof SIGNATURE - 1];
    uint32_t format;
    uint32_t inverted_format; /* tells a newer file from a damaged one */
};

struct block_header {
    uint64_t checksum; /* XXH3 of the rest of this header and the packed bytes */
    uint32_t lane;
    uint32_t packed_size;
    uint64_t size;
};

static const struct file_header FILE_HEADER = {SIGNATURE, LOG_FORMAT, ~(uint32_t)LOG_FORMAT};

/* Times have no repeats worth finding, so their search takes long strides and only entropy coding is left. */
enum {
    EVENT_LEVEL = 3,
    TIME_LEVEL = -1000
};

/* zstd's names for them differ between its releases. */
enum {
    LITERALS_CODED = 1,
    LITERALS_RAW = 2
};

struct event_writer {
    char *path;
    FILE *file;
    ZSTD_CCtx *packers[LANE_COUNT];
    uint8_t *block;
    struct event_keeper keeper;
};

struct event_reader {
    FILE *file;
    uint64_t position;
    enum read_result header_result;
    ZSTD_DCtx *unpacker;
    uint8_t *block;
    uint8_t *batch;
};

static uint64_t checksum_of(const uint8_t *block, size_t packed_size)
{
    const size_t skipped = offsetof(struct block_header, lane);
    return XXH3_64bits(block + skipped, sizeof(struct block_header) - skipped + packed_size);
}

static FILE *open_unbuffered(const char *path, const char *mode, struct error *err)
{
    FILE *file = fopen(path, mode);
    if (file)
        setbuf(file, NULL);
    else
        fail(err, "cannot write %s: %s", path, strerror(errno));
    return file;
}

static struct event_writer *writer_open(const char *path, const char *mode, struct error *err)
{
    FILE *file = open_unbuffered(path, mode, err);
    if (!file)
        return NULL;
    struct event_writer *writer = NEW(struct event_writer);
    *writer = (struct event_writer){
        .path = text_copy(path), .file = file, .packers = {ZSTD_createCCtx(), ZSTD_createCCtx()}};
    ZSTD_CCtx_setParameter(writer->packers[LANE_EVENTS], ZSTD_c_compressionLevel, EVENT_LEVEL);
    ZSTD_CCtx_setParameter(writer->packers[LANE_TIMES], ZSTD_c_compressionLevel, TIME_LEVEL);
    event_writer_hurry(writer, false);
    return writer;
}

void event_writer_hurry(struct event_writer *writer, bool hurries)
{
    ZSTD_CCtx_setParameter(writer->packers[LANE_TIMES], ZSTD_c_literalCompressionMode,
                           hurries ? LITERALS_RAW : LITERALS_CODED);
}

static int write_bytes(struct event_writer *writer, const void *bytes, size_t size, struct error *err)
{
    if (fwrite(bytes, 1, size, writer->file) != size)
        return fail(err, "cannot write %s: %s", writer->path, strerror(errno));
    return 0;
}

struct event_writer *event_writer_create(const char *path, struct error *err)
{
    struct event_writer *writer = writer_open(path, "wxe", err);
    if (writer && write_bytes(writer, &FILE_HEADER, sizeof FILE_HEADER, err) < 0) {
        event_writer_destroy(writer);
        unlink(path);
        return NULL;
    }
    return writer;
}

static struct event_writer *resume_file(const char *path, struct error *err)
{
    struct event_reader *reader = event_reader_open(path, err);
    if (!reader)
        return NULL;
    struct cursor unused;
    enum read_result result = event_reader_next(reader, LANE_COUNT, &unused);
    off_t end = (off_t)reader->position;
    event_reader_destroy(reader);
    if (result == READ_DAMAGED || end == 0) {
        fail(err, "%s is damaged, so nothing can be added to it", path);
        return NULL;
    }
    if (truncate(path, end) < 0) {
        fail(err, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    return writer_open(path, "ae", err);
}

struct event_writer *event_writer_resume(const char *log_path, struct error *err)
{
    uint64_t *numbers = later_segments(log_path);
    char *path = segment_path(log_path, numbers ? arrlast(numbers) : FIRST_SEGMENT);
    struct event_writer *writer = resume_file(path, err);
    free(path);
    arrfree(numbers);
    return writer;
}

void event_writer_set_keeper(struct event_writer *writer, struct event_keeper keeper)
{
    writer->keeper = keeper;
}

int event_writer_move_on(struct event_writer *writer, const char *path, struct error *err)
{
    FILE *file = open_unbuffered(path, "ae", err);
    if (!file)
        return -1;
    fclose(writer->file);
    free(writer->path);
    writer->file = file;
    writer->path = text_copy(path);
    return 0;
}

/* Appends to the vector. With room for the worst case, zstd fails only for want of memory. */
static void pack_block(uint8_t **out, ZSTD_CCtx *packer, uint32_t lane, const uint8_t *bytes, size_t size)
{
    struct block_header header = {.lane = lane, .size = size};
    size_t start = arrlenu(*out);
    size_t room = ZSTD_compressBound(size);
    uint8_t *block = arraddnptr(*out, sizeof header + room);
    size_t packed = ZSTD_compress2(packer, block + sizeof header, room, bytes, size);
    if (ZSTD_isError(packed))
        abort();
    header.packed_size = (uint32_t)packed;
    memcpy(block, &header, sizeof header);
    header.checksum = checksum_of(block, packed);
    memcpy(block, &header, sizeof header);
    arrsetlen(*out, start + sizeof header + packed);
}

int event_writer_append(struct event_writer *writer, enum lane lane, const struct batch *batch,
                        struct error *err)
{
    const struct event_keeper *keeper = &writer->keeper;
    ARRAY_CLEAR(writer->block);
    pack_block(&writer->block, writer->packers[lane], lane, batch->bytes, arrlenu(batch->bytes));
    size_t size = arrlenu(writer->block);
    enum admission admission =
        keeper->admit ? keeper->admit(keeper->context, lane, size, err) : BLOCK_ADMITTED;
    if (admission == BLOCK_LEFT_OUT)
        return 0;
    if (admission == BLOCK_FAILED || write_bytes(writer, writer->block, size, err) < 0)
        return -1;
    if (keeper->stored && lane == LANE_EVENTS)
        keeper->stored(keeper->context, arrlenu(batch->bytes));
    return 0;
}

/* An empty block ends the preface. */
uint8_t *event_file_image(enum preface kind, const uint8_t *preface)
{
    uint8_t *image = NULL;
    memcpy(arraddnptr(image, sizeof FILE_HEADER), &FILE_HEADER, sizeof FILE_HEADER);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    for (size_t done = 0; done < arrlenu(preface); done += MAX_BLOCK_SIZE) {
        size_t left = arrlenu(preface) - done;
        pack_block(&image, packer, kind, preface + done, left < MAX_BLOCK_SIZE ? left : MAX_BLOCK_SIZE);
    }
    pack_block(&image, packer, kind, preface, 0);
    ZSTD_freeCCtx(packer);
    return image;
}

int event_file_save(const char *path, const uint8_t *image, struct error *err)
{
    char *draft = text_format("%s.part", path);
    FILE *file = fopen(draft, "we");
    bool is_written = file && fwrite(image, 1, arrlenu(image), file) == arrlenu(image);
    int result = 0;
    if (!file || fclose(file) != 0 || !is_written || rename(draft, path) < 0) {
        result = fail(err, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    return result;
}

void event_writer_destroy(struct event_writer *writer)
{
    if (!writer)
        return;
    fclose(writer->file);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        ZSTD_freeCCtx(writer->packers[lane]);
    arrfree(writer->block);
    free(writer->path);
    free(writer);
}

static int read_file_header(struct event_reader *reader, const char *path, struct error *err)
{
    /* What a short file lacks keeps its right value. */
    struct file_header header = FILE_HEADER;
    size_t got = fread(&header, 1, sizeof header, reader->file);
    if (ferror(reader->file))
        return fail(err, "cannot read %s: %s", path, strerror(errno));
    bool is_ours = memcmp(header.signature, SIGNATURE, sizeof header.signature) == 0 &&
                   header.format == ~header.inverted_format;
    if (is_ours && header.format > LOG_FORMAT)
        return fail(err, "%s: format %u is newer than this Parlens reads (%d); upgrade Parlens", path,
                    header.format, LOG_FORMAT);
    if (!is_ours)
        reader->header_result = READ_FOREIGN;
    else if (got < sizeof header)
        reader->header_result = READ_CUT_OFF;
    else
        reader->position = got;
    return 0;
}

struct event_reader *event_reader_open(const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fail(err, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct event_reader *reader = NEW(struct event_reader);
    reader->file = file;
    reader->unpacker = ZSTD_createDCtx();
    if (read_file_header(reader, path, err) < 0) {
        event_reader_destroy(reader);
        return NULL;
    }
    return reader;
}

void event_reader_destroy(struct event_reader *reader)
{
    if (!reader)
        return;
    fclose(reader->file);
    ZSTD_freeDCtx(reader->unpacker);
    arrfree(reader->block);
    arrfree(reader->batch);
    free(reader);
}

static enum read_result read_block(struct event_reader *reader, struct block_header *header)
{
    if (reader->header_result != READ_BLOCK)
        return reader->header_result;
    size_t got = fread(header, 1, sizeof *header, reader->file);
    if (got < sizeof *header)
        return got > 0 ? READ_CUT_OFF : READ_END;
    if (header->size > MAX_BLOCK_SIZE || header->packed_size > ZSTD_compressBound(header->size))
        return READ_DAMAGED;
    arrsetlen(reader->block, sizeof *header + header->packed_size);
    uint8_t *packed = mempcpy(reader->block, header, sizeof *header);
    if (fread(packed, 1, header->packed_size, reader->file) < header->packed_size)
        return READ_CUT_OFF;
    if (checksum_of(reader->block, header->packed_size) != header->checksum)
        return READ_DAMAGED;
    reader->position += arrlenu(reader->block);
    return READ_BLOCK;
}

/* Appends the block that was just read to the vector. */
static bool unpack_block(struct event_reader *reader, const struct block_header *header, uint8_t **out)
{
    return ZSTD_decompressDCtx(reader->unpacker, arraddnptr(*out, header->size), header->size,
                               reader->block + sizeof *header, header->packed_size) == header->size;
}

uint8_t *event_reader_preface(struct event_reader *reader, enum preface kind)
{
    uint8_t *preface = NULL;
    struct block_header header;
    while (read_block(reader, &header) == READ_BLOCK && header.lane == kind) {
        if (header.size == 0)
            return preface;
        if (!unpack_block(reader, &header, &preface))
            break;
    }
    arrfree(preface);
    if (reader->header_result == READ_BLOCK) {
        reader->position = sizeof FILE_HEADER;
        fseek(reader->file, sizeof FILE_HEADER, SEEK_SET);
    }
    return NULL;
}

enum read_result event_reader_next(struct event_reader *reader, enum lane lane, struct cursor *batch)
{
    struct block_header header;
    clearerr(reader->file);
    do {
        enum read_result result = read_block(reader, &header);
        if (result != READ_BLOCK)
            return result;
    } while (header.lane != lane || header.size == 0);

    ARRAY_CLEAR(reader->batch);
    if (!unpack_block(reader, &header, &reader->batch))
        return READ_DAMAGED;
    *batch = (struct cursor){reader->batch, reader->batch + header.size};
    return READ_BLOCK;
}

uint64_t event_reader_position(const struct event_reader *reader)
{
    return reader->position;
}

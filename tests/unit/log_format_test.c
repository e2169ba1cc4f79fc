/* Notes, rings and the event file: what is written is read back, and damage is never taken for data. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/ring_folder.h"
#include "base/text.h"
#include "log/event_file.h"
#include "log/ring_reader.h"
#include "log/ring_writer.h"
#include "support/testing.h"

enum {
    ROUNDS = 2000,
    WORD_BITS = 64,
    MOST_VALUES = 20,
    BLOCKS = 4,
    MOST_BLOCK_BYTES = 90,
    FILE_HEADER_SIZE = 20
};
enum {
    RING_TURNS = 30,
    MOST_WRITES_PER_DRAIN = 3000,
    FORMAT_OFFSET = 12,
    INVERTED_FORMAT_OFFSET = 16
};

static uint64_t random_number(void)
{
    return random_bits() >> random_below(WORD_BITS);
}

static void a_note_reads_back_whole_or_not_at_all(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        uint64_t values[MOST_VALUES];
        size_t count = (size_t)random_below(MOST_VALUES);
        for (size_t i = 0; i < count; i++)
            values[i] = random_number();
        const char *text = random_below(2) ? "größe" : NULL;
        uint8_t *bytes = allocate(note_size_bound(count, text), 1);
        const uint8_t *end = note_encode(bytes, NOTE_SITE, values, count, text);

        struct note note = {0};
        for (const uint8_t *cut = bytes + 1; cut < end; cut++)
            assert_false(note_decode(&(struct cursor){bytes + 1, cut}, NOTE_SITE, &note));
        assert_true(note_decode(&(struct cursor){bytes + 1, end}, NOTE_SITE, &note));
        assert_int_equal(note.count, count);
        assert_memory_equal(note.values, values, count * sizeof *values);
        assert_int_equal(note.text_length, text ? strlen(text) : 0);
        int64_t number = (int64_t)random_bits();
        assert_int_equal(varint_to_signed(varint_from_signed(number)), number);
        free(bytes);
    }
}

struct ring_pair {
    struct ring_folder *folder;
    struct ring_writer writer;
    struct ring_reader reader;
};

static void open_ring(struct ring_pair *ring)
{
    struct error err;
    ring->folder = ring_folder_create(&err);
    assert_non_null(ring->folder);
    assert_int_equal(
        ring_writer_open(&ring->writer, ring->folder->hub, ring->folder->path, 1, RING_MIN_LANE_SIZE), 0);
    assert_true(ring_reader_open(&ring->reader, ring->folder->path, ring->writer.stream));
}

static void close_ring(struct ring_pair *ring)
{
    ring_reader_close(&ring->reader);
    ring_folder_remove(ring->folder);
}

static void expect_drained(struct ring_reader *reader, const uint64_t *numbers)
{
    struct batch batch = {0};
    struct chunk chunk;
    assert_true(ring_reader_copy(reader, LANE_EVENTS, &batch));
    assert_true(batch_next(&(struct cursor){batch.bytes, batch.bytes + arrlen(batch.bytes)}, &chunk));
    struct cursor in = {chunk.bytes, chunk.bytes + chunk.size};
    FOR_EACH (number, numbers) {
        uint64_t value = 0;
        assert_true(cursor_varint(&in, &value));
        assert_int_equal(value, *number);
    }
    assert_ptr_equal(in.at, in.end);
    arrfree(batch.bytes);
}

static void a_ring_carries_every_byte_across_its_end(void **state)
{
    (void)state;
    struct ring_pair ring;
    open_ring(&ring);
    random_seed(1);
    while (ring_position(&ring.writer, LANE_EVENTS) < (uint64_t)RING_TURNS * RING_MIN_LANE_SIZE) {
        uint64_t *numbers = NULL;
        for (int writes = random_below(MOST_WRITES_PER_DRAIN); writes >= 0; writes--) {
            arrput(numbers, random_number());
            ring_write_varint(&ring.writer, LANE_EVENTS, arrlast(numbers));
        }
        expect_drained(&ring.reader, numbers);
        ring_reader_release(&ring.reader);
        arrfree(numbers);
    }
    assert_false(ring.reader.header->gave_up);
    close_ring(&ring);
}

static void a_writer_with_no_agent_gives_up_and_spoils_nothing(void **state)
{
    (void)state;
    struct ring_pair ring;
    open_ring(&ring);
    ring.folder->hub->closed = true;
    uint64_t *committed = NULL;
    for (uint64_t number = 0; number < 2 * (uint64_t)RING_MIN_LANE_SIZE; number++) {
        ring_write_varint(&ring.writer, LANE_EVENTS, number);
        if (!ring.reader.header->gave_up)
            arrput(committed, number);
    }
    assert_true(ring.reader.header->gave_up);
    expect_drained(&ring.reader, committed);
    arrfree(committed);
    close_ring(&ring);
}

struct sample_file {
    char *folder;
    char *path;
    struct batch batches[BLOCKS];
    off_t ends[BLOCKS];
};

static int write_sample_file(void **state)
{
    struct sample_file *file = *state = NEW(struct sample_file);
    struct error err;
    file->folder = make_folder();
    file->path = text_format("%s/events.log", file->folder);
    struct event_writer *writer = event_writer_create(file->path, &err);
    random_seed(2);
    for (int block = 0; block < BLOCKS; block++) {
        for (int size = random_below(MOST_BLOCK_BYTES); size >= 0; size--)
            arrput(file->batches[block].bytes, (uint8_t)random_below(UINT8_MAX));
        struct stat status;
        assert_int_equal(event_writer_append(writer, LANE_EVENTS, &file->batches[block], &err), 0);
        assert_int_equal(stat(file->path, &status), 0);
        file->ends[block] = status.st_size;
    }
    event_writer_destroy(writer);
    return 0;
}

static int remove_sample_file(void **state)
{
    struct sample_file *file = *state;
    for (int block = 0; block < BLOCKS; block++)
        arrfree(file->batches[block].bytes);
    remove_folder(file->folder);
    free(file->path);
    free(file);
    return 0;
}

/* Expects exactly the blocks that end by `sound_size`, and returns why reading stopped. */
static enum read_result expect_blocks(const struct sample_file *file, off_t sound_size)
{
    struct error err;
    struct cursor batch;
    struct event_reader *reader = event_reader_open(file->path, &err);
    assert_non_null(reader);
    for (int block = 0; block < BLOCKS && file->ends[block] <= sound_size; block++) {
        assert_int_equal(event_reader_next(reader, LANE_EVENTS, &batch), READ_BLOCK);
        assert_int_equal(batch.end - batch.at, arrlen(file->batches[block].bytes));
        assert_memory_equal(batch.at, file->batches[block].bytes, arrlenu(file->batches[block].bytes));
    }
    enum read_result result = event_reader_next(reader, LANE_EVENTS, &batch);
    event_reader_destroy(reader);
    return result;
}

static void flip_byte(const char *path, off_t offset)
{
    FILE *stream = fopen(path, "r+");
    fseek(stream, offset, SEEK_SET);
    int byte = fgetc(stream);
    fseek(stream, offset, SEEK_SET);
    fputc(~byte, stream);
    fclose(stream);
}

static void a_file_cut_at_any_byte_gives_its_whole_blocks(void **state)
{
    const struct sample_file *file = *state;
    for (off_t size = file->ends[BLOCKS - 1]; size >= 0; size--) {
        bool is_boundary = size == FILE_HEADER_SIZE;
        for (int block = 0; block < BLOCKS; block++)
            is_boundary |= size == file->ends[block];
        assert_int_equal(truncate(file->path, size), 0);
        assert_int_equal(expect_blocks(file, size), is_boundary ? READ_END : READ_CUT_OFF);
    }
}

static void a_damaged_byte_ends_the_reading_before_its_block(void **state)
{
    const struct sample_file *file = *state;
    for (off_t offset = 0; offset < file->ends[BLOCKS - 1]; offset++) {
        flip_byte(file->path, offset);
        assert_in_range(expect_blocks(file, offset), READ_CUT_OFF, READ_FOREIGN);
        flip_byte(file->path, offset);
    }
}

static void foreign_and_newer_files_are_refused(void **state)
{
    const struct sample_file *file = *state;
    struct error err;
    flip_byte(file->path, FORMAT_OFFSET);
    flip_byte(file->path, INVERTED_FORMAT_OFFSET);
    assert_null(event_reader_open(file->path, &err));
    assert_non_null(strstr(err.text, "newer"));
    flip_byte(file->path, 0);
    assert_int_equal(expect_blocks(file, 0), READ_FOREIGN);
    assert_null(event_writer_create(file->path, &err));
}

static void a_cut_file_is_continued_behind_its_last_whole_block(void **state)
{
    const struct sample_file *file = *state;
    struct error err;
    assert_int_equal(truncate(file->path, file->ends[BLOCKS - 1] - 1), 0);
    struct event_writer *writer = event_writer_resume(file->path, &err);
    assert_int_equal(event_writer_append(writer, LANE_EVENTS, &file->batches[BLOCKS - 1], &err), 0);
    event_writer_destroy(writer);
    assert_int_equal(expect_blocks(file, file->ends[BLOCKS - 1]), READ_END);
}

#define FILE_TEST(test) cmocka_unit_test_setup_teardown(test, write_sample_file, remove_sample_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_note_reads_back_whole_or_not_at_all),
        cmocka_unit_test(a_ring_carries_every_byte_across_its_end),
        cmocka_unit_test(a_writer_with_no_agent_gives_up_and_spoils_nothing),
        FILE_TEST(a_file_cut_at_any_byte_gives_its_whole_blocks),
        FILE_TEST(a_damaged_byte_ends_the_reading_before_its_block),
        FILE_TEST(foreign_and_newer_files_are_refused),
        FILE_TEST(a_cut_file_is_continued_behind_its_last_whole_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Properties of the debug adapter's framing, paths and columns. */
#include "base/text.h"
#include "debug/dap/columns.h"
#include "debug/dap/frames.h"
#include "debug/dap/paths.h"
#include "support/testing.h"

enum {
    ROUNDS = 300,
    MOST_MESSAGES = 6,
    MOST_PIECES = 12,
    MOST_CHUNK_BYTES = 40
};

static char *random_text(const char *const *pieces, size_t count)
{
    char *text = text_copy("");
    for (int left = random_below(MOST_PIECES); left > 0; left--)
        text_append(&text, "%s", pieces[random_below((int)count)]);
    return text;
}

static const char *const PIECES[] = {
    "Content-Length: ", "\r\n", "\r\n\r\n", "2", "{}", "[]", "é", "😀", "-", " "};

static void messages_read_back_however_the_bytes_are_cut(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char *bytes = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&bytes, &size);
        json_t *sent = json_array();
        for (int left = random_below(MOST_MESSAGES); left > 0; left--) {
            char *text = random_text(PIECES, COUNT_OF(PIECES));
            json_array_append_new(sent, json_pack("{ss}", "text", text));
            frame_write(stream, json_array_get(sent, json_array_size(sent) - 1));
            free(text);
        }
        fclose(stream);

        struct frame_reader reader = {0};
        json_t *taken = json_array();
        for (size_t done = 0; done < size;) {
            size_t chunk = (size_t)random_below(MOST_CHUNK_BYTES);
            chunk = chunk < size - done ? chunk : size - done;
            frames_add(&reader, bytes + done, chunk);
            done += chunk;
            struct error err;
            json_t *message = NULL;
            while (frames_take(&reader, &message, &err) == FRAME_TAKEN)
                json_array_append_new(taken, message);
        }
        assert_true(json_equal(sent, taken));
        frames_free(&reader);
        json_decref(sent);
        json_decref(taken);
        free(bytes);
    }
}

static enum frame_result first_result(const char *bytes, struct error *err)
{
    struct frame_reader reader = {0};
    frames_add(&reader, bytes, strlen(bytes));
    json_t *message = NULL;
    enum frame_result result = frames_take(&reader, &message, err);
    if (result == FRAME_TAKEN)
        json_decref(message);
    frames_free(&reader);
    return result;
}

static void any_bytes_are_taken_or_refused_with_a_reason(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS * MOST_PIECES; round++) {
        char *bytes = random_text(PIECES, COUNT_OF(PIECES));
        struct error err = {0};
        enum frame_result result = first_result(bytes, &err);
        assert_int_equal(err.text[0] != '\0', result == FRAME_SKIPPED || result == FRAME_LOST);
        free(bytes);
    }
    struct error err;
    assert_int_equal(first_result("content-length:2\r\nOther: x\r\n\r\n{}", &err), FRAME_TAKEN);
    assert_int_equal(first_result("Content-Length: 2\r\n\r\n[]", &err), FRAME_SKIPPED);
    assert_int_equal(first_result("Content-Length: -2\r\n\r\n{}", &err), FRAME_LOST);
    assert_int_equal(first_result("Content-Length: 16777216\r\n\r\n{}", &err), FRAME_INCOMPLETE);
    assert_int_equal(first_result("Content-Length: 16777217\r\n\r\n{}", &err), FRAME_LOST);
}

static void check_paths(const json_t *map, const char *job_path, const char *editor_path)
{
    char *for_editor = path_for_editor(map, job_path);
    char *for_job = path_for_job(map, editor_path);
    assert_string_equal(for_editor, editor_path);
    assert_string_equal(for_job, job_path);
    free(for_editor);
    free(for_job);
}

static void the_longest_whole_folder_is_mapped(void **state)
{
    (void)state;
    json_t *map = json_pack("{ss ss}", "/scratch/app/lib/", "/home/my lib", "/scratch/app", "/home/app/");
    check_paths(map, "/scratch/app/main.c", "/home/app/main.c");
    check_paths(map, "/scratch/app/lib/é.c", "/home/my lib/é.c");
    check_paths(map, "/scratch/apple/main.c", "/scratch/apple/main.c");
    check_paths(NULL, "/scratch/app/main.c", "/scratch/app/main.c");
    json_decref(map);
}

static void columns_count_utf16_units(void **state)
{
    (void)state;
    assert_int_equal(units_of("aé€😀"), strlen("aec..")); /* the last takes two */
    assert_int_equal(bytes_of_units("é😀a", 2), strlen("é"));
    assert_int_equal(bytes_of_units("é😀a", 3), strlen("é😀"));
    assert_int_equal(bytes_of_units("é", 4), strlen("é"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_read_back_however_the_bytes_are_cut),
        cmocka_unit_test(any_bytes_are_taken_or_refused_with_a_reason),
        cmocka_unit_test(the_longest_whole_folder_is_mapped),
        cmocka_unit_test(columns_count_utf16_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

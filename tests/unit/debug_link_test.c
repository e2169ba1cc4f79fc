/* Lines, text and packets come out the same however their bytes are cut, and the door keeps its promises to a
 * client that does not read. */
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "debug/console/alias.h"
#include "debug/console/trace_files.h"
#include "debug/console/words.h"
#include "debug/link/calling_card.h"
#include "debug/link/door.h"
#include "debug/link/line_reader.h"
#include "debug/link/listener.h"
#include "debug/link/output_pipe.h"
#include "debug/link/packet.h"
#include "support/testing.h"

enum {
    ROUNDS = 500,
    MOST_PIECES = 12,
    MOST_LINES = 8,
    LONGEST_LINE = 20,
    LONGEST_WRITE = 9,
    FILLER_BYTES = 200
};

static char *random_text(const char *const *pieces, size_t count)
{
    char *text = text_copy("");
    for (int left = random_below(MOST_PIECES); left > 0; left--)
        text_append(&text, "%s", pieces[random_below((int)count)]);
    return text;
}

/* Returns the rest. */
static const char *write_some(int descriptor, const char *text)
{
    size_t size = strnlen(text, (size_t)random_below(LONGEST_WRITE) + 1);
    assert_int_equal(write(descriptor, text, size), size);
    return text + size;
}

static char *random_stream(char ***lines)
{
    static const char *const PIECES[] = {"a", "é", " ", "0123456789"};
    char *stream = text_copy(random_below(2) ? "\xEF\xBB\xBF" : "");
    for (int left = random_below(MOST_LINES); left > 0; left--) {
        arrput(*lines, random_text(PIECES, COUNT_OF(PIECES)));
        bool is_unended = left == 1 && arrlast(*lines)[0] && random_below(2);
        const char *ending = random_below(2) ? "\r\n" : "\n";
        text_append(&stream, "%s%s", arrlast(*lines), is_unended ? "" : ending);
    }
    return stream;
}

static void lines_do_not_depend_on_cuts(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char **lines = NULL;
        char *stream = random_stream(&lines);
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        struct line_reader reader = {.descriptor = ends[0], .most_bytes = LONGEST_LINE};
        for (const char *rest = lines ? stream : ""; !reader.is_at_end;) {
            if (*rest)
                rest = write_some(ends[1], rest);
            else
                close(ends[1]);
            line_reader_fill(&reader);
            for (struct text_line line; line_reader_take(&reader, &line);) {
                assert_true(reader.number <= arrlenu(lines));
                const char *meant = lines ? lines[reader.number - 1] : "";
                assert_true(strlen(meant) > LONGEST_LINE ? line.size > LONGEST_LINE
                                                         : text_equal(line.text, meant));
            }
        }
        assert_int_equal(reader.number, arrlen(lines));
        close(ends[0]);
        line_reader_free(&reader);
        texts_free(lines);
        free(stream);
    }
}

static void take_output(struct output_pipe *output, char **text)
{
    json_t *event = output_pipe_take(output);
    text_append(text, "%s", member_text(event, "text"));
    json_decref(event);
}

static void output_is_valid_text_however_it_is_cut(void **state)
{
    (void)state;
    static const char *const PIECES[] = {
        "a", "\n\t\033", "é", "€", "😀", "\xFF", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        char *bytes = random_text(PIECES, COUNT_OF(PIECES));
        struct error err;
        struct output_pipe output;
        int input = output_pipe_open(&output, "stdout", &err);
        char *text = text_copy("");
        for (const char *rest = bytes; *rest; take_output(&output, &text))
            rest = write_some(input, rest);
        close(input);
        take_output(&output, &text);

        json_t *whole = json_from_bytes(bytes, strlen(bytes));
        json_t *checked = json_string(text);
        json_t *unchanged = json_string(bytes);
        assert_true(json_equal(whole, checked));
        assert_true(!unchanged || json_equal(unchanged, whole));
        json_decref(whole);
        json_decref(checked);
        json_decref(unchanged);
        free(text);
        free(bytes);
    }
}

static void damaged_request_is_sound_or_refused(void **state)
{
    (void)state;
    json_t *request = packet_request(1, "command", "print \"é\"");
    random_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        char *text = packet_to_text(request);
        size_t size = strlen(text);
        if (round > 0)
            text[random_below((int)size)] = (char)random_bits();
        json_t *packet = packet_read_request(text, size);
        if (round == 0)
            assert_true(json_equal(packet, request));
        else if (!packet_is(packet, "response", "bad-packet"))
            assert_true(packet_is(packet, "request", "command") &&
                        json_is_string(json_object_get(packet, "text")));
        json_decref(packet);
        free(text);
    }
    json_decref(request);
}

static void quoted_words_come_back(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"a", " ", "\t", "\"", "$x", "\\", "é", "*"};
    random_seed(4);
    for (int round = 0; round < ROUNDS; round++) {
        char *word = random_text(PIECES, COUNT_OF(PIECES));
        char *line = text_format(" one\t'%s' \"t w\"o ", word);
        char **words = NULL;
        assert_true(words_split(line, &words));
        assert_int_equal(arrlen(words), 3);
        assert_string_equal(words[1], word);
        assert_string_equal(words[2], "t wo");
        texts_free(words);
        free(line);
        free(word);
    }
}

static void aliases_in_a_circle_end(void **state)
{
    (void)state;
    struct error err;
    json_t *aliases = json_pack("{s:s, s:s}", "a", "b 1", "b", "a 2");
    char *line = alias_expand(aliases, "a b", &err);
    assert_string_equal(line, "a 2 1 b");
    free(line);
    json_decref(aliases);
}

static void trace_goes_only_where_the_user_said(void **state)
{
    (void)state;
    struct error err;
    struct trace_files files = {0};
    assert_int_equal(trace_files_open(&files, "/dev/null", "trace main to /dev/nullified", &err), -1);
    assert_int_equal(trace_files_open(&files, "/dev/null", "trace /dev/null", &err), -1);
    json_t *event = packet_event("trace", "main\n", json_pack("{s:s}", "to", "/dev/null"));
    assert_false(trace_files_write(&files, event));
    assert_int_equal(trace_files_open(&files, "/dev/null", "trace main to \"/dev/null\" on 1", &err), 0);
    assert_true(trace_files_write(&files, event));
    json_decref(event);
    trace_files_free(&files);
}

static void await_news(struct door *door, struct listener *listener, enum door_news_kind kind)
{
    struct door_news news;
    while (!door_take_news(door, &news)) {
        if (listener)
            assert_null(listener_take(listener));
        sleep_milliseconds(1);
    }
    assert_int_equal(news.kind, kind);
}

static void slow_client_loses_only_what_may_be_dropped(void **state)
{
    (void)state;
    struct error err;
    char *folder = make_folder();
    char *prefix = text_format("%s/" INVITATION_PREFIX, folder);
    struct listener *listener = listener_create(prefix, true, false, &err);
    struct door *door = door_create(folder);
    await_news(door, listener, CLIENT_CAME);

    char *filler = text_format("%*s", FILLER_BYTES, "");
    int sent = 0;
    while (door_send(door, ALL_CLIENTS, packet_event("monitor", filler, NULL), true))
        sent++;
    assert_true(door_send(door, ALL_CLIENTS, packet_event("stopped", "", NULL), false));
    for (bool is_last = false; !is_last;) {
        json_t *packet = listener_take(listener);
        struct door_news news;
        assert_false(!packet && door_take_news(door, &news));
        sent -= packet_is(packet, "event", "monitor");
        is_last = packet_is(packet, "event", "stopped");
        json_decref(packet);
    }
    assert_int_equal(sent, 0);

    listener_destroy(listener);
    await_news(door, NULL, CLIENT_WENT);
    door_destroy(door);
    free(filler);
    free(prefix);
    remove_folder(folder);
}

static void client_notices_that_the_root_has_gone(void **state)
{
    (void)state;
    struct error err;
    char *folder = make_folder();
    char *prefix = text_format("%s/" INVITATION_PREFIX, folder);
    struct listener *listener = listener_create(prefix, true, false, &err);
    struct door *door = door_create(folder);
    await_news(door, listener, CLIENT_CAME);
    door_send(door, ALL_CLIENTS, packet_notice("last words"), false);
    door_destroy(door);

    int count = 0;
    for (; listener_state(listener) == LISTENER_CONNECTED; sleep_milliseconds(1)) {
        json_t *packet = listener_take(listener);
        count += packet != NULL;
        json_decref(packet);
    }
    assert_int_equal(count, 1);
    listener_destroy(listener);
    free(prefix);
    remove_folder(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_do_not_depend_on_cuts),
        cmocka_unit_test(output_is_valid_text_however_it_is_cut),
        cmocka_unit_test(damaged_request_is_sound_or_refused),
        cmocka_unit_test(quoted_words_come_back),
        cmocka_unit_test(aliases_in_a_circle_end),
        cmocka_unit_test(trace_goes_only_where_the_user_said),
        cmocka_unit_test(slow_client_loses_only_what_may_be_dropped),
        cmocka_unit_test(client_notices_that_the_root_has_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

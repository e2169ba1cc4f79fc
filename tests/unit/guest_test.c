/* The guest's rules and operations, in a mock rank. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "debug/guest/protocol.h"
#include "debug/language/value.h"
#include "guest/mock_rank.h"
#include "support/testing.h"

#define RULE(id, action, event, rest) \
    "{'id': " #id ", 'action': '" action "', 'subject': 'computation', 'events': ['" event "'], " rest "}"
#define DATA_RULE(id, action, rest) \
    "{'id': " #id ", 'action': '" action "', 'subject': 'datum', 'events': ['computed'], " rest "}"
#define MARK_SOLVE_1 RULE(9, "mark", "created", "'pattern': 'solve[1]', 'sets': 4")
#define HOLD_LEAVES RULE(1, "hold", "ready", "'pattern': 'leaf'")
#define STOP_AT_LEAF_2 RULE(2, "stop", "ready", "'pattern': 'leaf[2]'")

static const char ATTENDED[] = "{'op': 'orders', 'attended': true}";
static const char HELD[] = "{'op': 'held'}";
static const char STEP[] = "{'op': 'step'}";

static int in_dataflow(void **state)
{
    *state = mock_start(GATE_MODEL_DATAFLOW, ATTENDED);
    return 0;
}

static int in_mpi(void **state)
{
    *state = mock_start(GATE_MODEL_MPI, ATTENDED);
    return 0;
}

static int end(void **state)
{
    mock_destroy(*state);
    return 0;
}

static void a_stop_keeps_its_fragment_until_the_round_grows(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, STOP_AT_LEAF_2);
    assert_int_equal(rank->interests[SOLVE], 0);
    assert_true(mock_run(rank, mock_create(rank, LEAF, 1, NULL)));
    assert_false(rank->gate.is_paused);
    struct mock_fragment *second = mock_create(rank, LEAF, 2, NULL);
    assert_false(mock_run(rank, second));
    expect_json(mock_take_events(rank),
                "[{'event': 'hit', 'rule': 2, 'what': 'ready', 'computation': {'name': "
                "'leaf[2]', 'label': 'first[2]', 'variables': {'n': 20}}}]");
    expect_json(mock_ask(rank, "{'op': 'position'}"), "{'items': [{'name': 'leaf[2]', 'state': 'ready'}]}");
    mock_order(rank, 1, false, STOP_AT_LEAF_2);
    mock_order(rank, 2, true, STOP_AT_LEAF_2);
    assert_true(rank->gate.is_paused);
    assert_int_equal(second->progress, GATE_HELD);
    mock_order(rank, 3, false, STOP_AT_LEAF_2);
    assert_false(rank->gate.is_paused);
    assert_true(mock_run(rank, second));
    expect_json(mock_take_events(rank), "[]");
}

static void conditions_limits_and_ranks_narrow_a_rule(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(
        rank, 1, false,
        RULE(1, "tell", "finished", "'if': 'n == 20 && index1 == 2 && rank == 1'") "," RULE(
            2, "count", "ready",
            "'pattern': 'first[1..]', 'limit': 2") "," RULE(3, "stop", "ready",
                                                            "'ranks': [[0, 0]]") "," RULE(4, "stop", "ready",
                                                                                          "'if': 'm > "
                                                                                          "0'") "," DATA_RULE(5,
                                                                                                              "tell",
                                                                                                              "'pattern': 'x[*]', 'if': 'value > "
                                                                                                              "2'"));
    for (int index = 0; index < 4; index++) {
        assert_true(mock_run(rank, mock_create(rank, LEAF, index, NULL)));
        mock_compute(rank, index, value_of_int(index));
    }
    expect_json(mock_take_events(rank),
                "[{'event': 'trouble', 'rule': 4},"
                " {'event': 'seen', 'rule': 1, 'computation': {'name': 'leaf[2]'}},"
                " {'event': 'seen', 'rule': 5, 'datum': {'name': 'x[3]', 'value': 3}}]");
    expect_json(mock_ask(rank, "{'op': 'counts'}"),
                "{'items': [{'rule': 1, 'count': 1}, {'rule': 2, 'count': 2}, {'rule': 5, 'count': 1}]}");
}

static void a_hold_comes_before_a_stop_and_ends_with_its_rule(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, STOP_AT_LEAF_2 "," HOLD_LEAVES);
    struct mock_fragment *first = mock_create(rank, LEAF, 1, NULL);
    struct mock_fragment *second = mock_create(rank, LEAF, 2, NULL);
    assert_false(mock_run(rank, first) || mock_run(rank, second) || rank->gate.is_paused);
    expect_json(mock_ask(rank, "{'op': 'held', 'limit': 1}"),
                "{'items': [{'rule': 1, 'computation': {'name': 'leaf[1]', 'state': 'held'}}], 'more': 1}");
    expect_json(mock_ask(rank, "{'op': 'settle', 'how': 'release', 'pattern': 'leaf[1]'}"),
                "{'items': [{'name': 'leaf[1]'}]}");
    assert_true(mock_run(rank, first));
    mock_order(rank, 1, false, STOP_AT_LEAF_2 "," RULE(3, "hold", "ready", "'pattern': '20'"));
    expect_json(mock_ask(rank, HELD), "{'items': [{'rule': 3, 'computation': {'name': 'leaf[2]'}}]}");
    mock_order(rank, 1, false, STOP_AT_LEAF_2);
    expect_json(mock_ask(rank, HELD), "{'items': []}");
    assert_false(mock_run(rank, second));
    assert_true(rank->gate.is_paused);
}

/* Whenever the rules come, before a fragment or after it, it has the mark just if it is in the subtree. */
static void marks_cover_a_subtree_whenever_they_are_set(void **state)
{
    enum {
        TREES = 20,
        SIZE = 60,
        NAMES = 6
    };
    struct mock_rank *rank = *state;
    random_seed(1);
    for (int tree = 0; tree < TREES; tree++) {
        mock_order(rank, 1, false, "");
        for (size_t i = 0; i < rank->count; i++)
            assert_int_equal(rank->fragments[i].marks, 0);
        rank->count = 0;
        int moment = random_below(SIZE);
        for (int i = 0; i < SIZE; i++) {
            if (i == moment)
                mock_order(rank, 1, false,
                           MARK_SOLVE_1 "," RULE(8, "mark", "created", "'pattern': 'solve[2]', 'clears': 4"));
            mock_create(rank, SOLVE, random_below(NAMES), i ? &rank->fragments[random_below(i)] : NULL);
        }
        for (int i = 0; i < SIZE; i++) {
            const struct mock_fragment *decider = &rank->fragments[i];
            while (decider && decider->index != 1 && decider->index != 2)
                decider = decider->parent;
            assert_int_equal(rank->fragments[i].marks, decider && decider->index == 1 ? 4 : 0);
        }
    }
}

static void a_drop_takes_what_exists_what_is_held_and_what_comes(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, HOLD_LEAVES);
    struct mock_fragment *root = mock_create(rank, SOLVE, 1, NULL);
    assert_true(mock_run(rank, root));
    struct mock_fragment *held = mock_create(rank, LEAF, 1, root);
    struct mock_fragment *ready = mock_create(rank, LEAF, 2, root);
    struct mock_fragment *stranger = mock_create(rank, LEAF, 3, NULL);
    assert_false(mock_run(rank, held));
    mock_order(rank, 1, false, RULE(3, "drop", "created", "'under': 4") "," MARK_SOLVE_1);
    assert_int_equal(held->progress, GATE_DONE);
    assert_int_equal(ready->progress, GATE_DONE);
    assert_int_equal(mock_create(rank, LEAF, 4, ready)->progress, GATE_DONE);
    assert_true(mock_run(rank, stranger));
    expect_json(mock_ask(rank, "{'op': 'counts'}"), "{'items': [{'rule': 3, 'count': 3}]}");
}

static void an_unfolding_lists_only_its_own_children(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, RULE(1, "tell", "finished", "'under': 4, 'children': true") "," MARK_SOLVE_1);
    for (int index = 0; index < 3; index++) {
        struct mock_fragment *parent = mock_create(rank, SOLVE, index % 2, NULL);
        mock_create(rank, LEAF, index, parent);
        mock_run(rank, parent);
    }
    expect_json(mock_take_events(rank),
                "[{'computation': {'name': 'solve[1]'}, 'children': [{'name': 'leaf[1]'}]}]");
}

static void a_step_takes_the_stop_first_and_passes_over_what_is_held(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, STOP_AT_LEAF_2 "," RULE(1, "hold", "ready", "'pattern': 'leaf[1]'"));
    expect_json(mock_ask(rank, STEP), "{'error': 'the rank is not paused'}");
    struct mock_fragment *held = mock_create(rank, LEAF, 1, NULL);
    struct mock_fragment *stop = mock_create(rank, LEAF, 2, NULL);
    struct mock_fragment *next = mock_create(rank, LEAF, 3, NULL);
    mock_run(rank, stop);
    expect_json(mock_ask(rank, STEP), "{'items': [{'name': 'leaf[2]'}]}");
    expect_json(mock_ask(rank, STEP), "{'items': [{'name': 'leaf[3]'}]}");
    expect_json(mock_ask(rank, STEP), "{'items': []}");
    expect_json(mock_ask(rank, "{'op': 'activity'}"),
                "{'items': [{'paused': true, 'stepping': false, 'held': 1}]}");
    assert_true(held->runs == 0 && stop->runs == 1 && next->runs == 1);
}

static void a_failure_is_skipped_substituted_or_let_through(void **state)
{
    struct mock_rank *rank = *state;
    for (int index = 0; index < 3; index++)
        assert_int_equal(mock_tell(rank, GATE_FAILED, mock_create(rank, LEAF, index, NULL)), GATE_HOLD);
    expect_json(
        mock_take_events(rank),
        "[{'event': 'failed', 'words': 'it threw', 'computation': {'state': 'broken', 'id': 1}}, {}, {}]");
    mock_order(rank, 1, false, "");
    mock_order(rank, 1, true, "");
    expect_json(mock_ask(rank, "{'op': 'settle', 'how': 'substitute', 'function': 'other'}"),
                "{'error': 'no such function'}");
    expect_json(mock_ask(rank, "{'op': 'settle', 'how': 'drop', 'computation': 1}"), "{'items': [{}]}");
    expect_json(
        mock_ask(rank, "{'op': 'settle', 'how': 'substitute', 'function': 'spare', 'pattern': 'leaf[1]'}"),
        "{'items': [{}]}");
    mock_order(rank, 2, false, "");
    assert_false(rank->fragments[0].has_failed_for_good || mock_run(rank, &rank->fragments[0]));
    assert_true(mock_run(rank, &rank->fragments[1]));
    assert_true(rank->fragments[2].has_failed_for_good);
}

static void when_the_socket_closes_the_program_runs_on(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, true, STOP_AT_LEAF_2 "," RULE(1, "hold", "ready", "'pattern': 'leaf[1]'"));
    for (int index = 1; index <= 2; index++)
        assert_false(mock_run(rank, mock_create(rank, LEAF, index, NULL)));
    assert_int_equal(mock_tell(rank, GATE_STUCK, NULL), GATE_HOLD);
    mock_hang_up(rank);
    assert_false(rank->gate.is_armed || rank->gate.is_paused || rank->gate.catches_failures);
    assert_true(mock_run(rank, &rank->fragments[0]) && mock_run(rank, &rank->fragments[1]));
}

static void bad_lines_and_bad_rules_are_refused_and_harm_nothing(void **state)
{
    struct mock_rank *rank = *state;
    static const char *const LINES[] = {"nonsense\n", "[1]\n", "{\"op\": \"flush\"}\n", "\xFF\xFE\n"};
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        mock_send(rank, LINES[i], strlen(LINES[i]));
        expect_json(mock_receive(rank), "{'error': 'the line is no JSON object with a number as its id'}");
    }
    char *long_line = allocate(MOST_GUEST_PACKET_BYTES + 2, 1);
    long_line[MOST_GUEST_PACKET_BYTES + 1] = '\n';
    mock_send(rank, long_line, MOST_GUEST_PACKET_BYTES + 2);
    free(long_line);
    expect_json(mock_receive(rank), "{'error': 'the line is longer than a packet may be'}");
    expect_json(mock_ask(rank, "{'op': 'dance'}"), "{'items': null}");
    mock_order(rank, 1, false,
               "7," RULE(1, "hold", "finished", "'limit': 1") "," RULE(
                   2, "stop", "ready", "'pattern': 'x['") "," RULE(3, "stop", "ready",
                                                                   "'if': '1 +'") "," RULE(4, "stop", "used",
                                                                                           "'except': [3]"));
    expect_json(mock_take_events(rank),
                "[{'event': 'trouble'}, {'rule': 1}, {'rule': 2}, {'rule': 3}, {'rule': 4}]");
    assert_true(mock_run(rank, mock_create(rank, LEAF, 1, NULL)));
}

static void an_agent_that_falls_behind_loses_counted_events_but_no_hit(void **state)
{
    enum {
        VALUES = 12
    };
    struct mock_rank *rank = *state;
    mock_order(rank, 1, false, DATA_RULE(1, "tell", "'whole': true") "," STOP_AT_LEAF_2);
    void *bytes = allocate(MOST_VALUE_BYTES, 1);
    for (int index = 0; index < VALUES; index++)
        mock_compute(rank, index,
                     (struct gate_value){.type = GATE_BLOCK, .bytes = bytes, .size = MOST_VALUE_BYTES});
    free(bytes);
    mock_run(rank, mock_create(rank, LEAF, 2, NULL));
    json_t *events = mock_take_events(rank);
    json_int_t seen = 0;
    json_int_t dropped = 0;
    json_int_t hits = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *code = json_string_value(json_object_get(json_array_get(events, i), "event"));
        seen += text_equal(code, "seen");
        hits += text_equal(code, "hit");
        dropped += json_integer_value(json_object_get(json_array_get(events, i), "count"));
    }
    json_decref(events);
    assert_true(dropped > 0 && seen + dropped == VALUES && hits == 1);
}

static void a_guest_that_is_dismissed_at_once_leaves_the_gate_alone(void **state)
{
    (void)state;
    struct mock_rank *rank = mock_start(GATE_MODEL_DATAFLOW, "{'op': 'dismiss'}");
    assert_false(rank->has_entered || rank->gate.observe || rank->gate.debugger);
    mock_destroy(rank);
}

static void a_child_process_is_not_paused_and_signals_are_the_programs(void **state)
{
    struct mock_rank *rank = *state;
    mock_order(rank, 1, true, HOLD_LEAVES);
    pid_t child = fork();
    if (child == 0) {
        rank->gate.leave(&rank->gate);
        _exit(rank->gate.is_armed || rank->gate.is_paused);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_true(rank->gate.is_paused);

    /* If the guest's thread took it, it would end the process. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    expect_json(mock_take_events(rank), "[]");
    assert_int_equal(sigwaitinfo(&signals, NULL), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void *make_calls(void *context)
{
    struct mock_rank *rank = context;
    errno = EDOM;
    for (size_t i = 0; i < rank->count; i++)
        mock_run(rank, &rank->fragments[i]);
    return errno == EDOM ? rank : NULL;
}

static void await_activity(struct mock_rank *rank, const char *key)
{
    for (bool has_come = false; !has_come; sleep_milliseconds(1)) {
        json_t *answer = mock_ask(rank, "{'op': 'activity'}");
        has_come =
            json_integer_value(json_object_get(json_array_get(json_object_get(answer, "items"), 0), key));
        json_decref(answer);
    }
}

static void an_mpi_thread_waits_steps_and_is_held(void **state)
{
    struct mock_rank *rank = *state;
    assert_true(!rank->gate.is_armed && rank->gate.catches_failures);
    for (int index = 0; index < 4; index++)
        mock_create(rank, LEAF, index, NULL);
    mock_order(rank, 1, true, STOP_AT_LEAF_2);
    pthread_t thread;
    pthread_create(&thread, NULL, make_calls, rank);
    await_activity(rank, "stopped");
    expect_json(mock_ask(rank, STEP), "{'items': [{'name': 'leaf[0]'}]}");
    await_activity(rank, "stopped");
    expect_json(mock_ask(rank, "{'op': 'activity'}"), "{'items': [{'stepping': false}]}");
    expect_json(mock_ask(rank, "{'op': 'position'}"), "{'items': [{'name': 'leaf[1]'}]}");

    mock_order(rank, 2, false, STOP_AT_LEAF_2);
    await_activity(rank, "stopped");
    mock_order(rank, 3, false, STOP_AT_LEAF_2 "," HOLD_LEAVES);
    await_activity(rank, "held");
    assert_int_equal(rank->fragments[2].runs, 0);
    expect_json(mock_ask(rank, "{'op': 'settle', 'how': 'release'}"), "{'items': [{'name': 'leaf[2]'}]}");
    await_activity(rank, "held");
    expect_json(mock_take_events(rank), "[{'event': 'hit'}, {'event': 'seen'}, {'event': 'seen'}]");
    assert_true(rank->fragments[2].runs == 1 && rank->fragments[3].runs == 0);

    mock_hang_up(rank);
    void *kept_errno = NULL;
    pthread_join(thread, &kept_errno);
    assert_true(kept_errno && rank->fragments[3].runs == 1);
}

int main(void)
{
#define DATAFLOW_TEST(name) cmocka_unit_test_setup_teardown(name, in_dataflow, end)
    const struct CMUnitTest tests[] = {
        DATAFLOW_TEST(a_stop_keeps_its_fragment_until_the_round_grows),
        DATAFLOW_TEST(conditions_limits_and_ranks_narrow_a_rule),
        DATAFLOW_TEST(a_hold_comes_before_a_stop_and_ends_with_its_rule),
        DATAFLOW_TEST(marks_cover_a_subtree_whenever_they_are_set),
        DATAFLOW_TEST(a_drop_takes_what_exists_what_is_held_and_what_comes),
        DATAFLOW_TEST(an_unfolding_lists_only_its_own_children),
        DATAFLOW_TEST(a_step_takes_the_stop_first_and_passes_over_what_is_held),
        DATAFLOW_TEST(a_failure_is_skipped_substituted_or_let_through),
        DATAFLOW_TEST(when_the_socket_closes_the_program_runs_on),
        DATAFLOW_TEST(bad_lines_and_bad_rules_are_refused_and_harm_nothing),
        DATAFLOW_TEST(an_agent_that_falls_behind_loses_counted_events_but_no_hit),
        DATAFLOW_TEST(a_child_process_is_not_paused_and_signals_are_the_programs),
        cmocka_unit_test(a_guest_that_is_dismissed_at_once_leaves_the_gate_alone),
        cmocka_unit_test_setup_teardown(an_mpi_thread_waits_steps_and_is_held, in_mpi, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A tree of 64 agents, each a process of its own, on loopback. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "launch/nodes/orders.h"
#include "support/testing.h"
#include "tree/branch.h"
#include "tree/root.h"
#include "tree/wire.h"

enum {
    AGENTS = 64,
    FEW_AGENTS = 3,
    FAN_OUT = 4,
    EVENT_EVERY_MS = 100,
    MORE_EVENTS = 3,
    CHECK_EVERY_MS = 10,
    ASK_AGAIN_MS = 2000,
    PATIENCE_MS = 90 * 1000,
    STRANGER_PATIENCE_MS = 500,
    DECIMAL = 10
};

struct forest {
    char *folder;
    struct tree_settings settings;
    struct tree_root *root;
    struct tree_node *nodes;
    int count;
    pid_t agents[AGENTS];
    bool is_gone[AGENTS];
    uint64_t events[AGENTS];
    uint64_t deadline_ms;
};

/* Its events count up from 1, and it answers with its number. It is named by that number too. */
static int be_agent(char **words)
{
    struct error err;
    struct tree_settings settings = tree_settings_for(CHOOSE_AUTO, words[3][0] ? words[3] : NULL);
    struct tree_branch *branch = tree_branch_create(&settings, words[1], words[2], &err);
    if (!branch)
        return 1;
    uint64_t sent = 0;
    for (uint64_t next_ms = 0;; sleep_milliseconds(CHECK_EVERY_MS)) {
        struct tree_request request;
        uint8_t *bytes = NULL;
        if (tree_branch_take_request(branch, TREE_LANE_RECORD, &request)) {
            bytes_put_varint(&bytes, strtoul(words[1], NULL, DECIMAL));
            tree_branch_answer(branch, &request, bytes_cursor(bytes));
            arrfree(bytes);
            arrfree(request.body);
        } else if (clock_milliseconds() >= next_ms) {
            bytes_put_varint(&bytes, ++sent);
            tree_branch_send(branch, TREE_LANE_RECORD, bytes);
            next_ms = clock_milliseconds() + EVENT_EVERY_MS;
        }
    }
}

static void start_agents(struct forest *forest, int count, const char *contact, const char *folder)
{
    for (; count > 0; count--, forest->count++) {
        char *name = text_format("%d", forest->count);
        pid_t agent = fork();
        if (agent == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            execl("/proc/self/exe", "agent", name, contact, folder, NULL);
            _exit(1);
        }
        assert_true(agent > 0);
        forest->agents[forest->count] = agent;
        free(name);
    }
}

static int plant(void **state)
{
    struct error err;
    struct forest *forest = *state = NEW(struct forest);
    forest->folder = make_folder();
    forest->settings = tree_settings_for(CHOOSE_AUTO, forest->folder);
    forest->root = tree_root_create(&forest->settings, FAN_OUT, &err);
    forest->deadline_ms = clock_milliseconds() + PATIENCE_MS;
    return forest->root ? 0 : -1;
}

static int fell(void **state)
{
    struct forest *forest = *state;
    for (int i = 0; i < forest->count; i++) {
        kill(forest->agents[i], SIGKILL);
        waitpid(forest->agents[i], NULL, 0);
    }
    tree_root_destroy(forest->root);
    arrfree(forest->nodes);
    remove_folder(forest->folder);
    free(forest);
    return 0;
}

static int agent_of(const struct tree_node *node)
{
    return (int)strtol(node->host, NULL, DECIMAL);
}

/* Every agent's events must come once each, and in order. */
static void listen_a_moment(struct forest *forest)
{
    assert_true(clock_milliseconds() < forest->deadline_ms);
    sleep_milliseconds(CHECK_EVERY_MS);
    struct tree_event *events = tree_root_take_events(forest->root, TREE_LANE_RECORD);
    tree_root_list_nodes(forest->root, &forest->nodes);
    FOR_EACH (event, events) {
        struct cursor body = bytes_cursor(event->body);
        uint64_t number = 0;
        assert_true(cursor_varint(&body, &number));
        assert_int_equal(number, ++forest->events[agent_of(&forest->nodes[event->node])]);
        /* All have one clock here. */
        if (event->clock.is_measured)
            assert_true((uint64_t)llabs(event->clock.offset_ns) <= event->clock.error_ns);
        arrfree(event->body);
    }
    arrfree(events);
}

static void expect_all_to_talk_and_answer(struct forest *forest)
{
    size_t living = 0;
    uint64_t sum = 0;
    for (int i = 0; i < forest->count; i++) {
        living += !forest->is_gone[i];
        sum += forest->is_gone[i] ? 0 : (uint64_t)i;
    }
    uint64_t before[AGENTS];
    memcpy(before, forest->events, sizeof before);
    for (int i = 0; i < forest->count; i++) {
        while (!forest->is_gone[i] && forest->events[i] < before[i] + MORE_EVENTS)
            listen_a_moment(forest);
    }
    uint8_t *folded = NULL;
    uint64_t wait_ms = ASK_AGAIN_MS;
    for (uint64_t ask_ms = 0; !ask_ms || tree_root_answers(forest->root, &folded) < living;
         listen_a_moment(forest)) {
        if (clock_milliseconds() >= ask_ms) {
            tree_root_ask(forest->root, TREE_LANE_RECORD, ORDER_LOOK, (struct cursor){0});
            ask_ms = clock_milliseconds() + wait_ms;
            wait_ms *= 2;
        }
    }
    struct cursor answer = bytes_cursor(folded);
    uint64_t answered_sum = 0;
    assert_true(cursor_varint(&answer, &answered_sum));
    assert_int_equal(answered_sum, sum);
    arrfree(folded);
}

static void lose_a_parent(struct forest *forest, int signal)
{
    int parent = -1;
    FOR_EACH (node, forest->nodes) {
        if (parent < 0 && node->parent != PARENT_IS_ROOT &&
            !forest->is_gone[agent_of(&forest->nodes[node->parent])])
            parent = agent_of(&forest->nodes[node->parent]);
    }
    assert_true(parent >= 0);
    forest->is_gone[parent] = true;
    kill(forest->agents[parent], signal);
    waitpid(forest->agents[parent], NULL, WUNTRACED);
}

static void the_rest_outlive_a_dead_parent_and_a_silent_one(void **state)
{
    struct forest *forest = *state;
    struct error err;
    char *contact = tree_root_listen(forest->root, &err);
    start_agents(forest, AGENTS, contact, "");
    free(contact);
    expect_all_to_talk_and_answer(forest);
    lose_a_parent(forest, SIGKILL);
    expect_all_to_talk_and_answer(forest);
    lose_a_parent(forest, SIGSTOP);
    expect_all_to_talk_and_answer(forest);
}

static void a_knock_makes_the_root_post_a_private_contact(void **state)
{
    struct forest *forest = *state;
    start_agents(forest, FEW_AGENTS, "", forest->folder);
    expect_all_to_talk_and_answer(forest);
    char *path = text_format("%s/tree/contact", forest->folder);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
    free(path);
}

static void nodes_that_cannot_get_through_use_the_directory(void **state)
{
    struct forest *forest = *state;
    struct error err;
    char *contact = tree_root_listen(forest->root, &err);
    start_agents(forest, FEW_AGENTS, contact, "");
    /* Not the first digit, some of whose bits a key does not use. */
    contact[KEY_SIZE] = contact[KEY_SIZE] == '0' ? '1' : '0';
    start_agents(forest, FEW_AGENTS, contact, forest->folder);
    free(contact);
    expect_all_to_talk_and_answer(forest);
    FOR_EACH (node, forest->nodes)
        assert_int_equal(node->transport, agent_of(node) < FEW_AGENTS ? TRANSPORT_TCP : TRANSPORT_DIRECTORY);
}

static bool gets_a_place(void *socket, uint64_t patience_ms)
{
    wire_send(socket, 0, &(struct message){.kind = MESSAGE_JOIN, .node = 1, .body = text_cursor("stranger")});
    bool has_reply =
        zmq_poll(&(zmq_pollitem_t){.socket = socket, .events = ZMQ_POLLIN}, 1, (long)patience_ms) > 0;
    wire_hang_up(socket, false);
    return has_reply;
}

static void a_peer_without_the_secret_key_gets_nothing(void **state)
{
    struct forest *forest = *state;
    struct error err;
    struct contact contact;
    char *text = tree_root_listen(forest->root, &err);
    assert_true(contact_from_text(&contact, text));
    char *endpoint = text_format("%s:%u", contact.addresses[0], contact.port);
    char *address = text_format("tcp://%s", endpoint);
    struct wire insider;
    struct wire stranger;
    wire_open(&insider, contact.secret_key);
    contact.secret_key[KEY_SIZE / 2]++;
    wire_open(&stranger, contact.secret_key);

    void *unencrypted = zmq_socket(stranger.context, ZMQ_DEALER);
    zmq_connect(unencrypted, address);
    assert_false(gets_a_place(unencrypted, STRANGER_PATIENCE_MS));
    void *knows_public_key = zmq_socket(stranger.context, ZMQ_DEALER);
    zmq_setsockopt(knows_public_key, ZMQ_CURVE_SERVERKEY, insider.public_key, KEY_SIZE);
    zmq_setsockopt(knows_public_key, ZMQ_CURVE_PUBLICKEY, stranger.public_key, KEY_SIZE);
    zmq_setsockopt(knows_public_key, ZMQ_CURVE_SECRETKEY, stranger.secret_key, KEY_SIZE);
    zmq_connect(knows_public_key, address);
    assert_false(gets_a_place(knows_public_key, STRANGER_PATIENCE_MS));
    tree_root_list_nodes(forest->root, &forest->nodes);
    assert_int_equal(arrlen(forest->nodes), 0);
    assert_true(gets_a_place(wire_dial(&insider, endpoint), PATIENCE_MS));

    wire_close(&insider);
    wire_close(&stranger);
    contact_free(&contact);
    free(address);
    free(endpoint);
    free(text);
}

#define FOREST_TEST(test) cmocka_unit_test_setup_teardown(test, plant, fell)

int main(int argc, char **argv)
{
    setenv(INTERFACE_VARIABLE, "lo", true);
    if (argc > 1)
        return be_agent(argv);
    const struct CMUnitTest tests[] = {
        FOREST_TEST(the_rest_outlive_a_dead_parent_and_a_silent_one),
        FOREST_TEST(a_knock_makes_the_root_post_a_private_contact),
        FOREST_TEST(nodes_that_cannot_get_through_use_the_directory),
        FOREST_TEST(a_peer_without_the_secret_key_gets_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

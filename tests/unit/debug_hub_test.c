/* A root and its far nodes in one process, joined on loopback. Each node has one rank, whose guest is played
 * by the test: it replies with its rank's parity and the round of its orders. */
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "debug/guest/protocol.h"
#include "debug/hub/envelope.h"
#include "debug/hub/guest_line.h"
#include "debug/hub/job.h"
#include "debug/hub/outpost.h"
#include "debug/language/rank_ranges.h"
#include "gate/summons.h"
#include "launch/nodes/orders.h"
#include "support/testing.h"
#include "tree/mailbox.h"

enum {
    NODES = 8,
    FIRST_NODES = 6,
    FAN_OUT = 2,
    LEAF = FIRST_NODES - 1,
    /* More bytes than the tree has on their way at once. */
    MANY_EVENTS = 100,
    EVENT_BYTES = 50 * 1000,
    PATIENCE_MS = 120 * 1000
};

struct test_node {
    struct journal *journal;
    struct node_facilities facilities;
    struct outpost *outpost; /* NULL for the root */
    struct guest_line line;  /* the guest's end */
    json_int_t round;
    bool has_guest;
    bool is_stopped; /* the guest */
};

static struct {
    char *folder;
    struct replay *replay;
    struct root_facilities facilities;
    struct tree_settings settings;
    struct debug_job *job;
    struct test_node nodes[NODES];
    int count;
    uint64_t deadline_ms;
} world;

static bool play_guest(void *context, json_t *request)
{
    struct test_node *node = context;
    json_unpack(request, "{sI}", "round", &node->round);
    for (json_int_t i = 0; i < json_integer_value(json_object_get(request, "events")); i++) {
        json_t *event = json_pack("{sssIsIso}", "event", "seen", "time", (json_int_t)clock_nanoseconds(),
                                  "number", i, "words", json_sprintf("%*s", EVENT_BYTES, ""));
        guest_line_send(&node->line, event);
        json_decref(event);
    }
    json_t *reply = json_pack("{sOs[[iI]]}", "id", json_object_get(request, "id"), "items",
                              (int)(node - world.nodes) % 2, node->round);
    guest_line_send(&node->line, reply);
    json_decref(reply);
    return true;
}

static bool tend_guests(void *context)
{
    (void)context;
    assert_true(clock_milliseconds() < world.deadline_ms);
    for (struct test_node *node = world.nodes; node < world.nodes + world.count; node++) {
        if (node->has_guest && !node->is_stopped) {
            guest_line_push(&node->line);
            guest_line_pull(&node->line, play_guest, node);
        }
    }
    return true;
}

static bool tend_all(void *context)
{
    fleet_collect(world.facilities.fleet);
    for (struct test_node *node = world.nodes; node < world.nodes + world.count; node++) {
        if (node->outpost)
            outpost_companion(node->outpost)->serve(node->outpost);
    }
    return tend_guests(context);
}

static void flush_nothing(void *context)
{
    (void)context;
}

static void take_turn(void)
{
    sleep_milliseconds(1);
    tend_all(NULL);
    job_serve(world.job);
}

/* Its body is the rank, if any, whose node answers with too much. */
static json_t *count_node(struct desk *desk, const json_t *body, const json_t *ranks)
{
    (void)ranks;
    json_t *answer = json_pack("{si}", "nodes", 1);
    if (json_is_integer(body) && desk_agent(desk) == world.nodes[json_integer_value(body)].facilities.agent) {
        char *ballast = memset(allocate(MOST_ENVELOPE_BYTES, 1), 'x', MOST_ENVELOPE_BYTES);
        json_object_set_new(answer, "ballast", json_stringn_nocheck(ballast, MOST_ENVELOPE_BYTES));
        free(ballast);
    }
    return answer;
}

static void add_nodes(json_t *folded, const json_t *answer)
{
    json_t *sum = json_object_get(folded, "nodes");
    json_integer_set(sum, json_integer_value(sum) + json_integer_value(json_object_get(answer, "nodes")));
}

static const struct question COUNT_QUESTION = {"count", count_node, add_nodes};

static const struct question *find_question(const char *name)
{
    return text_equal(name, COUNT_QUESTION.name) ? &COUNT_QUESTION : NULL;
}

static struct test_node *add_agent(void)
{
    struct error err;
    struct test_node *node = &world.nodes[world.count++];
    node->journal = journal_create(NULL, (struct journal_listener){0});
    node->facilities =
        (struct node_facilities){.agent = agent_create(ring_folder_create(&err), node->journal),
                                 .tend = tend_guests,
                                 .flush = flush_nothing};
    return node;
}

static struct test_node *add_far_node(void)
{
    struct error err;
    struct test_node *node = add_agent();
    node->facilities.branch = tree_branch_create(&world.settings, "far", getenv(CONTACT_VARIABLE), &err);
    node->outpost = outpost_create(find_question);
    outpost_companion(node->outpost)->begin(node->outpost, &node->facilities);
    return node;
}

static struct guest_line knock(const struct test_node *node)
{
    const struct ring_folder *rings = node->facilities.agent->rings;
    while (!rings->hub->calls_for_debugger)
        take_turn();
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" GUEST_SOCKET_NAME, rings->path);
    struct guest_line line = {.socket = socket(AF_UNIX, SOCK_STREAM, 0)};
    assert_int_equal(connect(line.socket, (struct sockaddr *)&address, sizeof address), 0);
    return line;
}

static void say_hello(struct guest_line *line, int rank)
{
    json_t *hello = json_pack("{s{sisisisiss}}", "hello", "rank", rank, "ranks", NODES, "pid", 1, "process",
                              1, "model", "mpi");
    guest_line_send(line, hello);
    json_decref(hello);
}

static void await_event(const char *code, int rank)
{
    json_t *event = NULL;
    while (!(event = job_take_event(world.job)))
        take_turn();
    assert_string_equal(json_string_value(json_object_get(event, "event")), code);
    assert_int_equal(json_integer_value(json_object_get(event, "rank")), rank);
    json_decref(event);
}

static void add_guest(struct test_node *node)
{
    node->line = knock(node);
    node->has_guest = true;
    say_hello(&node->line, (int)(node - world.nodes));
    await_event("came", (int)(node - world.nodes));
}

static void take_down(struct test_node *node)
{
    if (node->outpost)
        outpost_companion(node->outpost)->end(node->outpost);
    tree_branch_destroy(node->facilities.branch);
    outpost_destroy(node->outpost);
    node->outpost = NULL;
    node->facilities.branch = NULL;
}

static void give_orders(int round)
{
    job_give_orders(world.job, json_pack("{sssi}", "op", "orders", "round", round));
}

static int create_world(void **state)
{
    (void)state;
    struct error err;
    memset(&world, 0, sizeof world);
    world.deadline_ms = clock_milliseconds() + PATIENCE_MS;
    world.folder = make_folder();
    world.replay = replay_create();
    world.settings = tree_settings_for(CHOOSE_TCP, NULL);
    struct run_request request = {.transport = CHOOSE_TCP, .fan_out = FAN_OUT};
    world.facilities = (struct root_facilities){
        .fleet = fleet_create(&request, (char *[]){"true", NULL}, world.folder, &err), .tend = tend_all};
    fleet_take_command(world.facilities.fleet, add_agent()->facilities.agent, world.replay);
    world.job = debug_job_create(&world.facilities, find_question);
    while (world.count < FIRST_NODES) {
        struct test_node *node = add_far_node();
        uint64_t place = tree_branch_send(node->facilities.branch, TREE_LANE_QUESTIONS, NULL);
        while (tree_branch_state(node->facilities.branch).delivered < place)
            take_turn();
    }
    for (int i = 0; i < world.count; i++)
        assert_false(world.nodes[i].facilities.agent->rings->hub->calls_for_debugger);
    give_orders(1);
    job_summon(world.job);
    for (int i = 0; i < world.count; i++)
        add_guest(&world.nodes[i]);
    return 0;
}

static int destroy_world(void **state)
{
    (void)state;
    debug_job_destroy(world.job);
    for (int i = world.count - 1; i >= 0; i--)
        take_down(&world.nodes[i]);
    fleet_destroy(world.facilities.fleet);
    for (struct test_node *node = world.nodes; node < world.nodes + world.count; node++) {
        struct ring_folder *rings = node->facilities.agent->rings;
        if (node->has_guest)
            guest_line_close(&node->line);
        agent_destroy(node->facilities.agent);
        journal_destroy(node->journal);
        ring_folder_remove(rings);
    }
    replay_destroy(world.replay);
    remove_folder(world.folder);
    return 0;
}

/* Takes the value. */
static void expect_json(json_t *value, const char *expected)
{
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : text_copy("");
    assert_string_equal(text, expected);
    free(text);
    json_decref(value);
}

/* Takes the answer. */
static void expect_member(json_t *answer, const char *key, const char *expected)
{
    expect_json(json_incref(json_object_get(answer, key)), expected);
    json_decref(answer);
}

static void expect_answers_from(const char *ranks, const char *silent)
{
    expect_member(job_ask_guests(world.job, json_object(), NULL), "answered", ranks);
    expect_json(job_take_silent_ranks(world.job), silent);
}

static void expect_silence_words(int rank, const char *part)
{
    json_t *ranks = ranks_range(rank, rank);
    char *words = job_silence_words(world.job, ranks);
    assert_non_null(strstr(words, part));
    free(words);
    json_decref(ranks);
}

static void answers_fold_and_late_nodes_get_the_newest_orders(void **state)
{
    (void)state;
    give_orders(2);
    while (world.count < NODES)
        add_guest(add_far_node());
    expect_json(job_present_ranks(world.job), "[[0,7]]");
    expect_member(job_ask(world.job, &COUNT_QUESTION, NULL, NULL), "nodes", "8");
    json_t *ranks = ranks_range(4, NODES - 1);
    expect_member(job_ask_guests(world.job, json_object(), ranks), "items",
                  "[{\"ranks\":[[4,4],[6,6]],\"item\":[0,2]},{\"ranks\":[[5,5],[7,7]],\"item\":[1,2]}]");
    json_decref(ranks);
    expect_json(job_take_silent_ranks(world.job), "");
}

static void events_come_in_order_and_before_the_answer(void **state)
{
    (void)state;
    json_t *ranks = ranks_range(LEAF, LEAF);
    json_int_t start_ns = (json_int_t)clock_nanoseconds();
    json_decref(job_ask_guests(world.job, json_pack("{si}", "events", MANY_EVENTS), ranks));
    for (int i = 0; i < MANY_EVENTS; i++) {
        json_int_t time = 0;
        json_int_t error = 0;
        int number = 0;
        json_t *event = job_take_event(world.job);
        assert_int_equal(
            json_unpack(event, "{sIsIsi}", "time", &time, "time_error", &error, "number", &number), 0);
        assert_int_equal(number, i);
        assert_true(time + error >= start_ns && time - error <= (json_int_t)clock_nanoseconds());
        json_decref(event);
    }
    json_decref(ranks);
}

static void a_stopped_guest_is_named_and_catches_up(void **state)
{
    (void)state;
    world.nodes[0].is_stopped = true;
    expect_answers_from("[[1,5]]", "[[0,0]]");
    expect_silence_words(0, "rank 0 did not answer in time");
    give_orders(2);
    give_orders(3);
    expect_json(job_take_silent_ranks(world.job), "[[0,0]]");
    world.nodes[0].is_stopped = false;
    while (world.nodes[0].round != 3) {
        assert_int_equal(world.nodes[0].round, 1);
        take_turn();
    }
    expect_answers_from("[[0,5]]", "");
}

static void the_ranks_of_a_dead_node_are_named(void **state)
{
    (void)state;
    struct test_node *node = &world.nodes[LEAF];
    struct error err;
    /* Its last words go to a folder that nobody reads. */
    struct tree_settings elsewhere = tree_settings_for(CHOOSE_DIRECTORY, node->facilities.agent->rings->path);
    tree_branch_destroy(node->facilities.branch);
    node->facilities.branch = tree_branch_create(&elsewhere, "far", NULL, &err);
    expect_answers_from("[[0,4]]", "[[5,5]]");
    assert_true(node->line.is_broken);
    take_down(node);
    mailbox_remove(elsewhere.run_folder);
}

static void send_raw(struct guest_line *line, const char *bytes, size_t size)
{
    memcpy(arraddnptr(line->unsent, size), bytes, size);
    while (guest_line_push(line))
        take_turn();
}

static bool take_nothing(void *context, json_t *packet)
{
    (void)context;
    fail_msg("a stranger was sent %s", json_dumps(packet, 0));
    return false;
}

static void expect_hang_up(struct guest_line *line)
{
    for (; !line->is_broken; take_turn())
        guest_line_pull(line, take_nothing, NULL);
    guest_line_close(line);
}

static void a_bad_packet_at_a_desk_costs_only_its_own_line(void **state)
{
    (void)state;
    static const char *const BAD[] = {"\n", "[]\n", "{\n", "{\"hello\":1}\n", "\xff\xfe\n", "{\"id\":1}\n"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        struct guest_line line = knock(&world.nodes[i % 2]);
        send_raw(&line, BAD[i], strlen(BAD[i]));
        expect_hang_up(&line);
    }
    const int BAD_RANKS[] = {-1, NODES, 1};
    for (size_t i = 0; i < COUNT_OF(BAD_RANKS); i++) {
        struct guest_line line = knock(&world.nodes[1]);
        say_hello(&line, BAD_RANKS[i]);
        expect_hang_up(&line);
    }
    struct guest_line mute = knock(&world.nodes[0]);
    expect_answers_from("[[0,5]]", "");
    guest_line_close(&mute);

    char *endless = memset(allocate(MOST_GUEST_PACKET_BYTES + 1, 1), '[', MOST_GUEST_PACKET_BYTES + 1);
    send_raw(&world.nodes[1].line, endless, MOST_GUEST_PACKET_BYTES + 1);
    free(endless);
    await_event("went", 1);
    static const char FORGED[] = "{\"event\":\"came\",\"time\":1}\n";
    send_raw(&world.nodes[0].line, FORGED, strlen(FORGED));
    await_event("went", 0);
    expect_answers_from("[[2,5]]", "");
}

static void a_bad_packet_in_the_tree_is_passed_over(void **state)
{
    (void)state;
    static const char *const BAD[] = {
        "",
        "\xff\n\n",
        "[]\n",
        "{\"question\":\"none\",\"op\":1}",
        "{\"question\":\"guests\",\"body\":1,\"ranks\":[[{}],2]}",
        "{\"event\":\"came\",\"rank\":99999999999,\"ranks\":-1}\n{\"event\":2}\n"};
    struct tree_root *tree = world.facilities.fleet->tree;
    struct tree_branch *branch = world.nodes[LEAF].facilities.branch;
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        for (enum tree_lane lane = TREE_LANE_STANDING; lane <= TREE_LANE_QUESTIONS; lane++) {
            tree_root_ask(tree, lane, 0, text_cursor(BAD[i]));
            uint8_t **answers = NULL;
            for (; tree_root_take_answers(tree, lane, &answers) < FIRST_NODES - 1; take_turn())
                bytes_free_all(&answers);
            bytes_free_all(&answers);
        }
        tree_branch_send(branch, TREE_LANE_QUESTIONS, bytes_copy(text_cursor(BAD[i])));
        tree_branch_send(branch, TREE_LANE_PACKED, bytes_copy(text_cursor(BAD[i])));
    }
    expect_member(
        job_ask_guests(world.job, json_object(), NULL), "items",
        "[{\"ranks\":[[0,0],[2,2],[4,4]],\"item\":[0,1]},{\"ranks\":[[1,1],[3,3],[5,5]],\"item\":[1,1]}]");
    assert_null(job_take_event(world.job));

    expect_member(job_ask(world.job, &COUNT_QUESTION, json_integer(LEAF), NULL), "nodes", "5");
    expect_json(job_take_silent_ranks(world.job), "[[5,5]]");
    expect_silence_words(LEAF, "the answer of rank 5 is too large");
    expect_answers_from("[[0,5]]", "");
}

#define HUB_TEST(test) cmocka_unit_test_setup_teardown(test, create_world, destroy_world)

int main(void)
{
    setenv(INTERFACE_VARIABLE, "lo", true);
    const struct CMUnitTest tests[] = {
        HUB_TEST(answers_fold_and_late_nodes_get_the_newest_orders),
        HUB_TEST(events_come_in_order_and_before_the_answer),
        HUB_TEST(a_stopped_guest_is_named_and_catches_up),
        HUB_TEST(the_ranks_of_a_dead_node_are_named),
        HUB_TEST(a_bad_packet_at_a_desk_costs_only_its_own_line),
        HUB_TEST(a_bad_packet_in_the_tree_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

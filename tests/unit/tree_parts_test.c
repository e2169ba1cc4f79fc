/* The parts of the tree that need no sockets. */
#include "agent/parcel.h"
#include "support/testing.h"
#include "tree/clock_gauge.h"
#include "tree/contact.h"
#include "tree/outbox.h"
#include "tree/roster.h"
#include "tree/terms.h"

enum {
    ROUNDS = 300,
    MOST_BYTES = 200,
    EVENTS = 60,
    ONE_LOST_IN = 5,
    NODES = 200,
    FAN_OUT = 5,
    DEEPEST = 4, /* three levels hold 155 */
    LONGEST_TRIP_NS = 1000 * 1000,
    TRIP_EVERY_NS = 250 * 1000 * 1000
};

static uint8_t *random_bytes(void)
{
    uint8_t *bytes = NULL;
    for (int left = random_below(MOST_BYTES); left > 0; left--)
        arrput(bytes, (uint8_t)random_bits());
    return bytes;
}

static void a_message_reads_back_whole_or_not_at_all(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t *body = random_bytes();
        struct message sent = {.kind = (enum message_kind)random_below(MESSAGE_KINDS),
                               .node = random_bits(),
                               .id = random_bits(),
                               .root_ns = random_bits(),
                               .clock = {(int64_t)random_bits(), random_bits(), random_below(2)},
                               .body = bytes_cursor(body)};
        uint8_t *bytes = message_encode(&sent);
        struct message read;
        for (const uint8_t *end = bytes; end < bytes + arrlen(bytes); end++)
            assert_false(message_decode((struct cursor){bytes, end}, &read));
        assert_true(message_decode(bytes_cursor(bytes), &read));
        assert_true(read.kind == sent.kind && read.node == sent.node && read.id == sent.id);
        assert_true(read.root_ns == sent.root_ns && read.clock.offset_ns == sent.clock.offset_ns);
        assert_int_equal(read.body.end - read.body.at, arrlen(body));
        assert_memory_equal(read.body.at, body, arrlenu(body));
        arrfree(bytes);
        arrfree(body);
    }
}

static void a_parcel_reads_back_whole_or_not_at_all(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        struct batch sent[LANE_COUNT] = {{random_bytes()}, {random_bytes()}};
        struct batch read[LANE_COUNT] = {0};
        struct parcel_label label = {0};
        uint8_t *parcel = parcel_pack(&(struct parcel_label){.look = (uint64_t)round, .is_last = true}, sent);
        assert_false(
            parcel_unpack((struct cursor){parcel, parcel + random_below((int)arrlen(parcel))}, &label, read));
        assert_true(parcel_unpack(bytes_cursor(parcel), &label, read));
        assert_true(label.look == (uint64_t)round && label.is_last && !label.has_lapsed_poller);
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            assert_int_equal(arrlen(read[lane].bytes), arrlen(sent[lane].bytes));
            assert_memory_equal(read[lane].bytes, sent[lane].bytes, arrlenu(sent[lane].bytes));
            arrfree(read[lane].bytes);
            arrfree(sent[lane].bytes);
        }
        arrfree(parcel);
    }
}

static void a_contact_reads_back_and_a_cut_one_is_refused(void **state)
{
    (void)state;
    struct contact made;
    struct contact read;
    contact_make(&made, "lo");
    made.port = UINT16_MAX;
    char *text = contact_to_text(&made);
    assert_true(contact_from_text(&read, text));
    assert_memory_equal(read.secret_key, made.secret_key, KEY_SIZE);
    assert_int_equal(read.port, made.port);
    assert_string_equal(read.addresses[0], "127.0.0.1");
    contact_free(&read);
    for (char *end = strrchr(text, ':'); end >= text; end--) {
        *end = '\0';
        assert_false(contact_from_text(&read, text));
    }
    contact_free(&made);
    free(text);
}

/* Events and receipts are lost at random. Each turn begins with a sign of life. */
static void every_event_gets_over_a_lossy_link(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        random_seed(seed);
        struct outbox outbox = {0};
        for (int i = 0; i < EVENTS; i++)
            outbox_add(&outbox, TREE_LANE_RECORD, random_bytes());
        uint64_t taken = 0;
        uint64_t now_ns = 0;
        for (int turn = 0; turn < ROUNDS; turn++) {
            uint64_t echoed_ns = ++now_ns;
            for (struct message event = {.sent_ns = ++now_ns}; outbox_next(&outbox, &event);
                 event.sent_ns = ++now_ns) {
                bool arrives = random_below(ONE_LOST_IN) > 0;
                taken += arrives && event.id == taken + 1;
                echoed_ns = arrives ? event.sent_ns : echoed_ns;
            }
            if (random_below(ONE_LOST_IN) > 0)
                outbox_confirm(&outbox, taken, echoed_ns);
            assert_true(outbox.delivered <= taken);
        }
        assert_int_equal(outbox.delivered, EVENTS);
        assert_int_equal(outbox.bytes, 0);
        outbox_free(&outbox);
    }
}

static void a_clock_reading_is_within_its_error(void **state)
{
    (void)state;
    random_seed(3);
    const int64_t offset_ns = -(int64_t)TRIP_EVERY_NS;
    struct clock_gauge gauge = {0};
    for (uint64_t trip = 2; trip < ROUNDS; trip++) {
        uint64_t sent_ns = trip * TRIP_EVERY_NS;
        uint64_t there_ns = sent_ns + (uint64_t)random_below(LONGEST_TRIP_NS);
        uint64_t back_ns = there_ns + (uint64_t)random_below(LONGEST_TRIP_NS);
        clock_gauge_add(&gauge, sent_ns, there_ns + (uint64_t)offset_ns, back_ns);
        struct clock_reading reading = clock_gauge_read(&gauge, back_ns);
        assert_true((uint64_t)llabs(reading.offset_ns - offset_ns) <= reading.error_ns);
        assert_true(2 * reading.error_ns <= back_ns - sent_ns + 1);
    }
}

static void expect_sound_shape(const struct roster *roster, int deepest)
{
    int children[NODES + 1] = {0};
    FOR_EACH (node, roster->nodes) {
        assert_true(++children[node->parent + 1] <= FAN_OUT);
        int depth = 1;
        for (int above = node->parent; above != PARENT_IS_ROOT; above = roster->nodes[above].parent)
            assert_true(++depth <= deepest);
    }
}

static void places_keep_the_fan_out_and_make_no_cycle(void **state)
{
    (void)state;
    random_seed(4);
    struct roster roster = {.fan_out = FAN_OUT};
    for (uint64_t token = 1; token <= NODES; token++) {
        struct tree_node *node = roster_enrol(&roster, &(struct message){.node = token});
        node->transport = TRANSPORT_TCP;
        node->port = 1;
        roster_place(&roster, node, false, 0);
    }
    expect_sound_shape(&roster, DEEPEST);
    for (int round = 0; round < ROUNDS; round++) {
        roster_place(&roster, &roster.nodes[random_below(NODES)], false, 0);
        expect_sound_shape(&roster, NODES);
    }
    assert_null(roster_place(&roster, &arrlast(roster.nodes), true, 0));
    roster_free(&roster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_reads_back_whole_or_not_at_all),
        cmocka_unit_test(a_parcel_reads_back_whole_or_not_at_all),
        cmocka_unit_test(a_contact_reads_back_and_a_cut_one_is_refused),
        cmocka_unit_test(every_event_gets_over_a_lossy_link),
        cmocka_unit_test(a_clock_reading_is_within_its_error),
        cmocka_unit_test(places_keep_the_fan_out_and_make_no_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

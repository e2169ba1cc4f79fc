/* The poll meter against simulated threads, on machines that are idle or crowded. */
#include "agent/poll_meter.h"
#include "base/clock.h"
#include "support/testing.h"

enum {
    ROUNDS = 300,
    LOOKS = 20,
    LOOK_GAP_NS = 100 * NANOSECONDS_PER_MILLISECOND,
    MOST_COMPETITORS = 10,
    LOOP_NS = 50,
    MOST_POLL_NS = 3000,
    MOST_WAKING_NS = 50 * 1000,
    MOST_NAP_NS = 20 * NANOSECONDS_PER_MILLISECOND,
    WORK_NS = NANOSECONDS_PER_MILLISECOND
};

/* One turn of a polling loop. */
struct turn {
    uint64_t poll_ns;
    uint64_t own_ns;
    uint64_t nap_ns;
    uint64_t yielded_ns; /* passes inside the poll, while others run */
    uint64_t queries;
};

static struct turn random_idle_turn(void)
{
    struct turn turn = {.poll_ns = (uint64_t)random_below(MOST_POLL_NS) + 1, .own_ns = LOOP_NS};
    turn.yielded_ns = turn.poll_ns * (uint64_t)random_below(MOST_COMPETITORS);
    if (random_below(2)) {
        turn.nap_ns = (uint64_t)random_below(MOST_NAP_NS) + 1;
        turn.own_ns += (uint64_t)random_below(MOST_WAKING_NS);
    }
    return turn;
}

static void run_for(struct poll_meter *meter, struct poll_sample *now, struct turn turn, int looks)
{
    uint64_t turn_ns = turn.poll_ns + turn.own_ns + turn.nap_ns + turn.yielded_ns;
    uint64_t turns = LOOK_GAP_NS / turn_ns + 1;
    for (int look = 0; look < looks; look++) {
        now->time_ns += turns * turn_ns;
        now->ticks = now->time_ns;
        now->ticks_in_polls += turns * (turn.poll_ns + turn.yielded_ns);
        now->run_ns += turns * (turn.poll_ns + turn.own_ns);
        now->sleeps += turn.nap_ns ? turns : 0;
        now->polls_before += turns;
        now->polls_after += turns;
        now->repeats += turns * (1 + turn.queries);
        poll_meter_add(meter, now);
    }
}

static void idle_loops_read_as_idle_and_work_shows_at_once(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct poll_meter meter = {0};
        struct poll_sample now = {0};
        struct turn turn = random_idle_turn();
        run_for(&meter, &now, turn, 1);
        assert_false(meter.has_reading);
        run_for(&meter, &now, turn, LOOKS);
        assert_true(meter.has_reading);
        assert_in_range(meter.work_ns, 0, LOOP_NS);
        assert_false(meter.makes_queries);

        turn.own_ns += WORK_NS;
        run_for(&meter, &now, turn, 4);
        assert_true(meter.work_ns > WORK_NS / 2);
        poll_meter_reset(&meter);
    }
}

static void a_burst_of_work_or_queries_is_remembered(void **state)
{
    (void)state;
    struct poll_meter meter = {0};
    struct poll_sample now = {0};
    struct turn napping = {.poll_ns = LOOP_NS, .own_ns = LOOP_NS, .nap_ns = MOST_NAP_NS};
    run_for(&meter, &now, napping, LOOKS);
    run_for(&meter, &now, (struct turn){.poll_ns = LOOP_NS, .own_ns = LOOK_GAP_NS, .queries = 2}, 1);
    run_for(&meter, &now, napping, LOOKS / 2);
    assert_true(meter.work_ns > WORK_NS);
    assert_true(meter.makes_queries);
    poll_meter_reset(&meter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_loops_read_as_idle_and_work_shows_at_once),
        cmocka_unit_test(a_burst_of_work_or_queries_is_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

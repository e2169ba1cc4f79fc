/* The runtime's half of the gate, on one chain: step[i] writes x[i] = x[i - 1] + 1. Each test runs on one
 * rank and on three. */
#include <limits.h>

#include "debugged.h"

enum {
    SHORT = 40,
    MIDDLE = SHORT / 2,
    MEDIUM = 600, /* several slices */
    LONG = 6000,  /* several windows */
    VERY_LONG = 72000,
    NOWHERE = -1,
    SUPPLIED = 1000,
    LARGE_SIZE = 4096,
    SMALL_LIMIT = 2 * 1024 * 1024,
    MARK = 1U << 5,
    FEW_NAPS = 10,
    NAPS = 100
};

enum {
    KIND_MAIN,
    KIND_LOOP,
    KIND_STEP,
    KINDS_COUNT
};

static struct variant {
    int32_t count;
    int32_t reads;
    bool has_large_values;
    int32_t skipped;
    int32_t failing;
    int32_t failing_iteration;
    int32_t left_unset;
    int32_t blocking; /* until `is_unblocked` */
    int32_t blocking_iteration;
    int32_t chosen; /* by the test's observer */
} variant;

static struct {
    _Atomic unsigned steps;
    _Atomic int64_t last_value;
    _Atomic unsigned blocked;
    _Atomic bool is_unblocked;
    _Atomic bool has_chosen;
    _Atomic unsigned counts[GATE_EVENT_CODES];
    _Atomic unsigned marked_steps;
    _Atomic unsigned faults; /* that an observer has seen */
} seen;

static int64_t number_in(struct parlens_flow_value value)
{
    return value.type == PARLENS_FLOW_BLOCK ? *(int64_t *)parlens_flow_bytes(value) : value.as.integer;
}

static void block(void)
{
    seen.blocked++;
    AWAIT(seen.is_unblocked);
}

static void run_step(struct parlens_flow_context *context)
{
    int32_t index = *(const int32_t *)parlens_flow_arguments(context);
    if (index == variant.blocking)
        block();
    int64_t number = index > 0 ? number_in(parlens_flow_input(context, 0)) + 1 : 1;
    struct parlens_flow_value value = parlens_flow_int(number);
    if (variant.has_large_values) {
        value = parlens_flow_block(LARGE_SIZE);
        *(int64_t *)memset(parlens_flow_bytes(value), 0, LARGE_SIZE) = number;
    }
    if (index != variant.left_unset)
        parlens_flow_set(context, 0, value, variant.reads);
    if (index == variant.failing)
        parlens_flow_fail("step %d gives up", index);
    seen.steps++;
    if (index == variant.count - 1)
        seen.last_value = number;
}

static void run_loop(struct parlens_flow_context *context)
{
    const struct parlens_flow_name *name = parlens_flow_arguments(context);
    int32_t index = parlens_flow_counter(context);
    /* Away from its iteration's rank, and from the homes of its keys. */
    struct parlens_flow_task step = {KIND_STEP,
                                     &index,
                                     sizeof index,
                                     &KEY_AT(*name, index - 1),
                                     index > 0,
                                     &KEY_AT(*name, index),
                                     1,
                                     .placement = PARLENS_FLOW_ON_RANK,
                                     .rank = (int64_t)index + 1};
    if (index == variant.blocking_iteration)
        block();
    if (index == variant.failing_iteration)
        parlens_flow_fail("iteration %d gives up", index);
    if (index != variant.skipped)
        parlens_flow_spawn(context, &step);
}

static void foresee_loop(struct parlens_flow_context *context)
{
    const struct parlens_flow_name *name = parlens_flow_arguments(context);
    struct parlens_flow_range rest = {parlens_flow_counter(context), variant.count - 1};
    parlens_flow_may_write(context, *name, &rest, 1, false);
}

static void run_main(struct parlens_flow_context *context)
{
    struct parlens_flow_name name = parlens_flow_declare(context, 0);
    parlens_flow_spawn(context,
                       &(struct parlens_flow_task){KIND_LOOP, &name, sizeof name, .last = variant.count - 1});
}

static const struct parlens_flow_kind KINDS[] = {
    {"main", PARLENS_FLOW_CALL, .run = run_main},
    {NULL, PARLENS_FLOW_FOR, .run = run_loop, .foresee = foresee_loop, .counter_name = "i"},
    {"step", PARLENS_FLOW_COMPUTE, .run = run_step},
};
static const struct parlens_flow_declaration DECLARATIONS[] = {{.name = "x"}};
static const struct parlens_flow_program PROGRAM = {KINDS, COUNT_OF(KINDS), DECLARATIONS, 1, 0};
static const bool ALL_KINDS[KINDS_COUNT] = {true, true, true};
static const bool ONLY_STEPS[KINDS_COUNT] = {[KIND_STEP] = true};

static unsigned ranks;

static int reset(void **state)
{
    (void)state;
    variant = (struct variant){
        SHORT, PARLENS_FLOW_UNLIMITED, false, NOWHERE, NOWHERE, NOWHERE, NOWHERE, NOWHERE, NOWHERE, NOWHERE};
    memset(&seen, 0, sizeof seen);
    memset(&debugged, 0, sizeof debugged);
    debugged.cluster = (struct cluster){.ranks = ranks, .threads = 2};
    debugged.is_called_for = true;
    return 0;
}

static bool is_named(const struct gate_computation *computation, unsigned kind, int32_t index)
{
    return computation && computation->kind == kind && computation->name.index_count == 1 &&
           computation->name.indices[0] == index;
}

static void expect_whole_chain(void)
{
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.steps, variant.count);
    assert_int_equal(seen.last_value, variant.count);
}

/* Looking around */

struct census {
    unsigned steps[GATE_DONE + 1]; /* by progress */
    unsigned iterations_done;
    unsigned data[GATE_GONE + 1]; /* by presence */
    unsigned sound_values;        /* at hand, and as the chain would write them */
    unsigned named_writers;
    int32_t highest_done;
    struct gate_datum example;
    char scope[sizeof(struct parlens_flow_name)];
};

static enum gate_verdict count_computation(void *context, const struct gate_computation *computation)
{
    struct census *census = context;
    census->steps[computation->progress] += computation->kind == KIND_STEP;
    census->iterations_done += computation->kind == KIND_LOOP && computation->progress == GATE_DONE;
    if (computation->kind == KIND_STEP && computation->progress == GATE_DONE &&
        computation->name.indices[0] > census->highest_done)
        census->highest_done = computation->name.indices[0];
    return GATE_GO_ON;
}

static void count_datum(void *context, const struct gate_datum *datum)
{
    struct census *census = context;
    census->data[datum->presence]++;
    census->example = (struct gate_datum){.kind = datum->kind, .scope_size = datum->scope_size};
    memcpy(census->scope, datum->scope, sizeof census->scope);
    if (datum->presence == GATE_DECLARED)
        return;
    int64_t expected = datum->name.indices[0] + 1;
    if (datum->value.type == GATE_INT)
        census->sound_values += datum->value.integer == expected;
    else if (datum->value.bytes)
        census->sound_values += *(const int64_t *)datum->value.bytes == expected;
    census->named_writers += is_named(datum->writer, KIND_STEP, datum->name.indices[0]);
}

static struct census take_census(void)
{
    struct census census = {0};
    FOR_EACH_GATE (gate) {
        gate->services->visit_computations(gate, ALL_KINDS, true, count_computation, &census);
        gate->services->visit_data(gate, ALL_KINDS, count_datum, &census);
    }
    return census;
}

static const char *supply(struct gate *gate, int32_t index, int64_t number)
{
    struct census census = take_census();
    struct gate_datum datum = census.example;
    datum.scope = census.scope;
    datum.name = (struct gate_name){"x", 1, &index};
    datum.value = (struct gate_value){.type = GATE_INT, .integer = number};
    return gate->services->supply(gate, &datum);
}

static void settle(struct sighting sighting, enum gate_settlement settlement)
{
    struct gate *gate = debugged.gates[sighting.rank];
    gate->services->settle(gate, sighting.handle, settlement);
}

/* Events */

struct details {
    int64_t counter;
    int64_t input;
    int64_t output;
    unsigned ancestors;
    int32_t last_written;
};

static void note_part(void *context, const struct gate_part *part)
{
    struct details *details = context;
    if (part->kind == PART_VARIABLE && strcmp(part->word, "i") == 0)
        details->counter = part->value.integer;
    else if (part->kind == PART_INPUT)
        details->input = part->datum->value.integer;
    else if (part->kind == PART_OUTPUT)
        details->output = part->datum->value.integer;
    else if (part->kind == PART_MAY_WRITE)
        details->last_written = part->last[0];
    details->ancestors += part->kind == PART_ANCESTOR;
}

static struct details details_of(struct gate *gate, const struct gate_computation *computation)
{
    struct details details = {0};
    gate->services->visit_parts(gate, computation, UINT_MAX, note_part, &details);
    return details;
}

static enum gate_verdict count_events(struct gate *gate, const struct gate_event *event)
{
    const struct gate_computation *computation = event->computation;
    if (computation && computation->kind != KIND_STEP)
        return GATE_GO_ON;
    seen.counts[event->code]++;
    if (event->datum)
        seen.faults += event->datum->value.integer != event->datum->name.indices[0] + 1;
    seen.faults += (event->code == GATE_TRANSFERRED) != (event->peer >= 0 && event->peer != gate->rank);
    if (computation && event->code == GATE_FINISHED) {
        int32_t index = computation->name.indices[0];
        struct details details = details_of(gate, computation);
        seen.faults += details.counter != index || details.input != index || details.output != index + 1 ||
                       details.ancestors != 2;
    }
    return GATE_GO_ON;
}

static void each_event_is_told_once_with_its_details(void **state)
{
    (void)state;
    variant.reads = 1;
    debugged.observe = count_events;
    debugged_start(&PROGRAM);
    AWAIT(debugged.left_count == ranks);
    struct census census = take_census();
    expect_whole_chain();
    const unsigned expected[GATE_EVENT_CODES] = {[GATE_CREATED] = SHORT,
                                                 [GATE_ABOUT_TO_RUN] = SHORT,
                                                 [GATE_FINISHED] = SHORT,
                                                 [GATE_COMPUTED] = SHORT,
                                                 [GATE_USED] = SHORT - 1,
                                                 [GATE_DESTROYED] = SHORT - 1,
                                                 [GATE_TRANSFERRED] = ranks > 1 ? 2 * SHORT - 1 : 0};
    for (int code = 0; code < GATE_EVENT_CODES; code++)
        assert_int_equal(seen.counts[code], expected[code]);
    assert_int_equal(seen.faults + debugged.stuck_count, 0);
    assert_int_equal(census.steps[GATE_DONE], SHORT);
    assert_int_equal(census.iterations_done, SHORT);
    assert_int_equal(census.data[GATE_GONE], SHORT - 1);
    assert_int_equal(census.data[GATE_STORED], 1);
    assert_int_equal(census.data[GATE_DECLARED], 1);
}

static void nothing_is_told_without_an_interest(void **state)
{
    (void)state;
    debugged.observe = count_events;
    debugged.starts_paused = true;
    debugged_start(&PROGRAM);
    FOR_EACH_GATE (gate) {
        gate->interests[KIND_LOOP] = gate->interests[KIND_STEP] = 0;
        gate->data_interests[0] = 0;
    }
    debugged_pause(false);
    AWAIT(debugged.left_count == ranks);
    assert_int_equal(take_census().iterations_done, SHORT);
    expect_whole_chain();
    for (int code = 0; code < GATE_EVENT_CODES; code++)
        assert_int_equal(seen.counts[code], 0);
}

/* Pauses and steps */

static enum gate_verdict count_beginnings(struct gate *gate, const struct gate_event *event)
{
    (void)gate;
    seen.counts[event->code]++;
    return GATE_GO_ON;
}

static bool step_somewhere(void)
{
    FOR_EACH_GATE (gate) {
        if (gate->services->step(gate))
            return true;
    }
    return false;
}

static void a_paused_run_takes_one_step_at_a_time_and_does_not_end(void **state)
{
    (void)state;
    debugged.observe = count_beginnings;
    debugged.starts_paused = true;
    debugged_start(&PROGRAM);
    debugged_await_rest();
    unsigned steps = 0;
    for (; step_somewhere(); steps++) {
        debugged_await_rest();
        assert_int_equal(seen.counts[GATE_ABOUT_TO_RUN], steps + 1);
        assert_int_equal(seen.counts[GATE_FINISHED], steps + 1);
    }
    assert_int_equal(steps, 1 + 2 * SHORT);
    for (int i = 0; i < NAPS; i++)
        nap_briefly();
    assert_int_equal(debugged.left_count + debugged.stuck_count, 0);
    debugged_pause(false);
    expect_whole_chain();
}

static void a_late_debugger_sees_a_blocked_fragment_and_what_came_before(void **state)
{
    (void)state;
    variant.blocking = MIDDLE;
    variant.has_large_values = true;
    debugged.is_called_for = false;
    debugged_start(&PROGRAM);
    AWAIT(seen.blocked == 1);
    debugged.is_called_for = true;
    debugged_await_gates();
    AWAIT(take_census().steps[GATE_WAITING] == SHORT - MIDDLE - 1);
    debugged_pause(true);
    struct census census = take_census();
    assert_int_equal(census.steps[GATE_RUNNING], 1);
    assert_int_equal(census.data[GATE_STORED], MIDDLE);
    assert_int_equal(census.named_writers, MIDDLE);
    assert_int_equal(census.sound_values, ranks > 1 ? census.data[GATE_COPIED] : MIDDLE);
    assert_true(ranks > 1 || census.steps[GATE_DONE] == MIDDLE);

    seen.is_unblocked = true;
    debugged_await_rest();
    assert_int_equal(seen.steps, MIDDLE + 1);
    assert_int_equal(take_census().steps[GATE_READY], 1);
    debugged_pause(false);
    expect_whole_chain();
}

static void a_debugger_gets_in_while_all_workers_are_blocked(void **state)
{
    (void)state;
    variant.count = MEDIUM;
    variant.blocking = 0;
    variant.blocking_iteration = MEDIUM - 1;
    debugged.is_called_for = false;
    debugged_start(&PROGRAM);
    AWAIT(seen.blocked == 2);
    debugged.is_called_for = true;
    debugged_await_gates();
    assert_int_equal(take_census().steps[GATE_RUNNING], 1);
    seen.is_unblocked = true;
    expect_whole_chain();
}

static void visits_and_pauses_leave_a_busy_run_intact(void **state)
{
    (void)state;
    variant.count = ranks > 1 ? MEDIUM : LONG;
    variant.has_large_values = true;
    variant.reads = 1;
    debugged_start(&PROGRAM);
    for (bool is_paused = true; debugged.left_count < ranks; is_paused = !is_paused) {
        struct census census = take_census();
        assert_true(census.steps[GATE_RUNNING] <= ranks);
        debugged_pause(is_paused);
        for (int i = 0; !is_paused && i < FEW_NAPS; i++)
            nap_briefly();
    }
    expect_whole_chain();
    assert_int_equal(debugged.stuck_count, 0);
}

/* Holds */

static enum gate_verdict hold_once(const struct gate_event *event, unsigned kind)
{
    bool is_chosen = event->code == GATE_ABOUT_TO_RUN && is_named(event->computation, kind, variant.chosen);
    return is_chosen && !atomic_exchange(&seen.has_chosen, true) ? GATE_HOLD : GATE_GO_ON;
}

static enum gate_verdict hold_step(struct gate *gate, const struct gate_event *event)
{
    (void)gate;
    return hold_once(event, KIND_STEP);
}

static enum gate_verdict hold_iteration(struct gate *gate, const struct gate_event *event)
{
    if (event->code == GATE_ABOUT_TO_RUN && event->computation->kind == KIND_LOOP)
        seen.faults += details_of(gate, event->computation).last_written != variant.count - 1;
    return hold_once(event, KIND_LOOP);
}

static void a_held_fragment_keeps_the_run_open_even_if_the_debugger_would_end_it(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    debugged.observe = hold_step;
    debugged.lets_hang_end = true;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    for (int i = 0; i < NAPS; i++)
        nap_briefly();
    assert_int_equal(debugged.stuck_count, ranks);
    struct census census = take_census();
    assert_int_equal(census.steps[GATE_DONE], MIDDLE);
    assert_int_equal(census.steps[GATE_HELD], 1);
    assert_int_equal(census.steps[GATE_WAITING], SHORT - MIDDLE - 1);
    assert_int_equal(census.data[GATE_AWAITED], SHORT - MIDDLE - 1);
    assert_int_equal(census.sound_values, MIDDLE);

    debugged_pause(true);
    settle(debugged_take_held(), SETTLE_STEP);
    debugged_await_rest();
    assert_int_equal(seen.steps, MIDDLE + 1);
    debugged_pause(false);
    expect_whole_chain();
}

static void a_held_iteration_lets_the_others_unfold(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    debugged.observe = hold_iteration;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    assert_int_equal(take_census().iterations_done, SHORT - 1);
    settle(debugged_take_held(), SETTLE_RELEASE);
    expect_whole_chain();
    assert_int_equal(seen.faults, 0);
}

static enum gate_verdict hold_and_release_at_once(struct gate *gate, const struct gate_event *event)
{
    if (hold_once(event, KIND_STEP) != GATE_HOLD)
        return GATE_GO_ON;
    gate->services->settle(gate, event->computation->handle, SETTLE_RELEASE);
    return GATE_HOLD;
}

static void a_release_may_overtake_the_hold(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    debugged.observe = hold_and_release_at_once;
    debugged_start(&PROGRAM);
    expect_whole_chain();
    assert_int_equal(debugged.stuck_count, 0);
}

static enum gate_verdict drop_any(void *context, const struct gate_computation *computation)
{
    (void)context;
    (void)computation;
    return GATE_DROP;
}

static void an_endless_loop_behind_a_hold_is_no_runaway(void **state)
{
    (void)state;
    variant.count = INT32_MAX;
    variant.chosen = 1;
    debugged.observe = hold_step;
    debugged.cluster.graph_limit = 2 * (uint64_t)SMALL_LIMIT;
    debugged_start(&PROGRAM);
    AWAIT(debugged.stuck_count == ranks || debugged.left_count > 0);
    FOR_EACH_GATE (gate)
        assert_int_equal(gate->services->activity(gate).ready, 0);
    debugged_pause(true);
    debugged_await_rest();
    FOR_EACH_GATE (gate)
        gate->services->visit_computations(gate, ALL_KINDS, false, drop_any, NULL);
    settle(debugged_take_held(), SETTLE_DROP);
    debugged_pause(false);
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.steps, 1);
}

/* Marks and drops */

static enum gate_verdict mark_one_iteration(struct gate *gate, const struct gate_event *event)
{
    (void)gate;
    const struct gate_computation *computation = event->computation;
    if (event->code != GATE_ABOUT_TO_RUN)
        return GATE_GO_ON;
    if (is_named(computation, KIND_LOOP, variant.chosen))
        *computation->marks |= MARK;
    if (computation->kind == KIND_STEP && *computation->marks == MARK) {
        seen.marked_steps++;
        seen.faults += !is_named(computation, KIND_STEP, variant.chosen);
    }
    return GATE_GO_ON;
}

static void a_mark_follows_one_iteration_to_another_rank(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    debugged.observe = mark_one_iteration;
    debugged_start(&PROGRAM);
    expect_whole_chain();
    assert_int_equal(seen.marked_steps, 1);
    assert_int_equal(seen.faults, 0);
}

static enum gate_verdict drop_the_tail(struct gate *gate, const struct gate_event *event)
{
    (void)gate;
    const struct gate_computation *computation = event->computation;
    if (event->datum || computation->name.index_count == 0 || computation->name.indices[0] < MIDDLE)
        return GATE_GO_ON;
    bool is_even = computation->name.indices[0] % 2 == 0;
    bool drops = computation->kind == KIND_LOOP ? is_even && event->code == GATE_ABOUT_TO_RUN
                                                : event->code == GATE_CREATED;
    return drops ? GATE_DROP : GATE_GO_ON;
}

static void nobody_waits_for_what_is_dropped(void **state)
{
    (void)state;
    variant.count = LONG;
    debugged.observe = drop_the_tail;
    debugged_start(&PROGRAM);
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.steps, MIDDLE);
    assert_int_equal(debugged.stuck_count, 0);
}

static void a_fragment_that_was_dropped_while_it_waited_does_not_run_later(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    debugged.observe = hold_step;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    FOR_EACH_GATE (gate) {
        gate->services->visit_computations(gate, ONLY_STEPS, false, drop_any, NULL);
        gate->is_armed = false;
    }
    assert_int_equal(take_census().steps[GATE_WAITING], 0);
    settle(debugged_take_held(), SETTLE_RELEASE);
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.steps, MIDDLE + 1);
}

/* Hangs and failures */

static void a_hang_ends_only_when_the_debugger_lets_it(void **state)
{
    (void)state;
    variant.skipped = MIDDLE;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    debugged_pause(true);
    debugged_pause(false);
    debugged_await_stuck(2);
    assert_int_equal(debugged.left_count, 0);
    debugged_pause(true);
    debugged.lets_hang_end = true;
    debugged_pause(false);
    AWAIT(debugged.left_count == ranks);
    assert_string_equal(supply(debugged.gates[0], MIDDLE, SUPPLIED), "the run has ended");
    assert_int_equal(debugged_finish(), ENDING_HANG);
}

static void a_value_from_any_rank_gets_past_a_hang(void **state)
{
    (void)state;
    variant.skipped = MIDDLE;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    assert_string_equal(supply(debugged.gates[0], 0, SUPPLIED), "it has been written already");
    assert_null(supply(debugged.gates[0], MIDDLE, SUPPLIED));
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.last_value, SUPPLIED + SHORT - MIDDLE - 1);
}

static void a_supplied_value_is_not_written_twice_by_its_own_writer(void **state)
{
    (void)state;
    variant.chosen = MIDDLE;
    variant.has_large_values = true;
    debugged.observe = hold_step;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    assert_null(supply(debugged.gates[0], MIDDLE, SUPPLIED));
    debugged_await_stuck(2);
    settle(debugged_take_held(), SETTLE_RELEASE);
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.steps, SHORT);
    assert_int_equal(seen.last_value, SUPPLIED + SHORT - MIDDLE - 1);
}

static enum gate_verdict keep_failures(struct gate *gate, const struct gate_event *event)
{
    if (event->code == GATE_ABOUT_TO_RUN)
        gate->interests[KIND_LOOP] = 0;
    return event->code == GATE_FAILED ? GATE_HOLD : GATE_GO_ON;
}

static void get_past_failure(int32_t index, const char *words)
{
    struct sighting broken = debugged_take_held();
    assert_string_equal(broken.words, words);
    assert_null(supply(debugged.gates[broken.rank], index, index + 1));
    settle(broken, SETTLE_DROP);
}

static void failed_fragments_are_kept_and_can_be_given_their_outputs(void **state)
{
    (void)state;
    variant.failing_iteration = 2;
    variant.failing = MIDDLE;
    variant.left_unset = MIDDLE + 2;
    debugged.observe = keep_failures;
    debugged_start(&PROGRAM);
    debugged_await_stuck(1);
    get_past_failure(2, "iteration 2 gives up");
    AWAIT(take_census().steps[GATE_BROKEN] == 1);
    get_past_failure(MIDDLE, "step 20 gives up");
    get_past_failure(MIDDLE + 2, "it left its output x[22] unset");
    assert_int_equal(debugged_finish(), ENDING_FINISHED);
    assert_int_equal(seen.last_value, SHORT);
}

static void a_broken_fragment_that_is_released_fails_for_good(void **state)
{
    (void)state;
    variant.left_unset = MIDDLE;
    debugged.observe = keep_failures;
    debugged_start(&PROGRAM);
    struct sighting broken = debugged_take_held();
    struct gate *gate = debugged.gates[broken.rank];
    assert_non_null(gate->services->substitute(gate, broken.handle, "other"));
    settle(broken, SETTLE_RELEASE);
    assert_int_equal(debugged_finish(), ENDING_ERROR);
    assert_int_equal(debugged.held_count, 0);
}

static void only_the_latest_of_a_long_run_are_remembered(void **state)
{
    (void)state;
    variant.count = VERY_LONG;
    variant.reads = 1;
    debugged.cluster.threads = 1;
    debugged_start(&PROGRAM);
    AWAIT(debugged.left_count == ranks);
    struct census census = take_census();
    assert_in_range(census.steps[GATE_DONE], LONG, variant.count - LONG);
    assert_int_equal(census.highest_done, variant.count - 1);
    expect_whole_chain();
}

int main(void)
{
    random_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_event_is_told_once_with_its_details, reset),
        cmocka_unit_test_setup(nothing_is_told_without_an_interest, reset),
        cmocka_unit_test_setup(a_paused_run_takes_one_step_at_a_time_and_does_not_end, reset),
        cmocka_unit_test_setup(a_late_debugger_sees_a_blocked_fragment_and_what_came_before, reset),
        cmocka_unit_test_setup(a_debugger_gets_in_while_all_workers_are_blocked, reset),
        cmocka_unit_test_setup(visits_and_pauses_leave_a_busy_run_intact, reset),
        cmocka_unit_test_setup(a_held_fragment_keeps_the_run_open_even_if_the_debugger_would_end_it, reset),
        cmocka_unit_test_setup(a_held_iteration_lets_the_others_unfold, reset),
        cmocka_unit_test_setup(a_release_may_overtake_the_hold, reset),
        cmocka_unit_test_setup(an_endless_loop_behind_a_hold_is_no_runaway, reset),
        cmocka_unit_test_setup(a_mark_follows_one_iteration_to_another_rank, reset),
        cmocka_unit_test_setup(nobody_waits_for_what_is_dropped, reset),
        cmocka_unit_test_setup(a_fragment_that_was_dropped_while_it_waited_does_not_run_later, reset),
        cmocka_unit_test_setup(a_hang_ends_only_when_the_debugger_lets_it, reset),
        cmocka_unit_test_setup(a_value_from_any_rank_gets_past_a_hang, reset),
        cmocka_unit_test_setup(a_supplied_value_is_not_written_twice_by_its_own_writer, reset),
        cmocka_unit_test_setup(failed_fragments_are_kept_and_can_be_given_their_outputs, reset),
        cmocka_unit_test_setup(a_broken_fragment_that_is_released_fails_for_good, reset),
    };
    const struct CMUnitTest long_tests[] = {
        cmocka_unit_test_setup(only_the_latest_of_a_long_run_are_remembered, reset),
    };
    ranks = 3;
    int failures = cmocka_run_group_tests_name("three ranks", tests, NULL, NULL);
    ranks = 1;
    failures += cmocka_run_group_tests_name("one rank", tests, NULL, NULL);
    return failures + cmocka_run_group_tests(long_tests, NULL, NULL);
}

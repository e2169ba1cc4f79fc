/* One loop, x[i] = x[i - distance] + 1, in variants that end in each way that a run can. */
#include <unistd.h>

#include "cluster.h"

enum {
    SHORT = 100,
    LONG = 12000, /* several windows */
    SMALL_LIMIT = 2 * 1024 * 1024,
    NOWHERE = -1,
    PAUSE_MICROSECONDS = 1000
};

enum {
    KIND_MAIN,
    KIND_LOOP,
    KIND_STEP,
    KIND_LOOK_LOOP,
    KIND_LOOK
};

static struct variant {
    int32_t count;
    int32_t distance; /* 0 for no input */
    int32_t reads;
    bool deletes_input;
    int32_t skipped;
    int32_t repeated;
    int32_t left_unset;
    bool has_onlookers;
    bool has_slow_onlookers; /* the first waits a while, and each of the others for the one before */
    bool is_pinned_and_slow; /* until another rank has run a step */
} variant;

static _Atomic int64_t total;
static _Atomic unsigned ranks_used;

static void run_step(struct parlens_flow_context *context)
{
    int32_t index = parlens_flow_counter(context);
    int64_t value = parlens_flow_input_count(context) ? parlens_flow_input(context, 0).as.integer + 1 : 1;
    total += value;
    ranks_used |= 1U << parlens_flow_rank();
    while (variant.is_pinned_and_slow && ranks_used == 1)
        usleep(PAUSE_MICROSECONDS);
    if (index != variant.left_unset)
        parlens_flow_set(context, 0, parlens_flow_int(value), variant.reads);
    const struct parlens_flow_name *name = parlens_flow_arguments(context);
    if (variant.deletes_input)
        parlens_flow_delete(context, &KEY_AT(*name, index - variant.distance));
}

static void run_loop(struct parlens_flow_context *context)
{
    const struct parlens_flow_name *name = parlens_flow_arguments(context);
    int32_t index = parlens_flow_counter(context);
    int32_t source = index - variant.distance;
    bool has_input = variant.distance && source >= 0 && source < variant.count;
    struct parlens_flow_task step = {KIND_STEP,
                                     name,
                                     sizeof *name,
                                     &KEY_AT(*name, source),
                                     has_input,
                                     &KEY_AT(*name, index),
                                     1,
                                     .counter = index,
                                     .placement = variant.is_pinned_and_slow ? PARLENS_FLOW_STEALABLE
                                                                             : PARLENS_FLOW_ANYWHERE};
    if (index != variant.skipped)
        parlens_flow_spawn(context, &step);
    if (index == variant.count - 1 && variant.repeated != NOWHERE) {
        step.outputs = &KEY_AT(*name, variant.repeated);
        step.inputs = &KEY_AT(*name, index);
        parlens_flow_spawn(context, &step);
    }
}

static void run_look(struct parlens_flow_context *context)
{
    total -= parlens_flow_input(context, 0).as.integer;
    if (!variant.has_slow_onlookers)
        return;
    if (parlens_flow_counter(context) == 0)
        usleep(2 * SHORT * PAUSE_MICROSECONDS);
    parlens_flow_set(context, 0, parlens_flow_int(1), 1);
}

static void run_look_loop(struct parlens_flow_context *context)
{
    const struct parlens_flow_name *name = parlens_flow_arguments(context);
    int32_t index = parlens_flow_counter(context);
    /* Negative indices hand the turn on. */
    struct parlens_flow_key inputs[] = {KEY_AT(*name, index), KEY_AT(*name, -index)};
    struct parlens_flow_task look = {KIND_LOOK, .inputs = inputs, .input_count = 1,
                                     .outputs = &KEY_AT(*name, -index - 1), .counter = index};
    if (variant.has_slow_onlookers) {
        look.input_count += index > 0;
        look.output_count = 1;
    }
    parlens_flow_spawn(context, &look);
}

static void run_main(struct parlens_flow_context *context)
{
    struct parlens_flow_name name = parlens_flow_declare(context, 0);
    struct parlens_flow_task loop = {KIND_LOOP, &name, sizeof name, .last = variant.count - 1};
    parlens_flow_spawn(context, &loop);
    loop.kind = KIND_LOOK_LOOP;
    if (variant.has_onlookers)
        parlens_flow_spawn(context, &loop);
}

static const struct parlens_flow_kind KINDS[] = {
    {"main", PARLENS_FLOW_CALL, .run = run_main},    {"loop", PARLENS_FLOW_FOR, .run = run_loop},
    {"step", PARLENS_FLOW_COMPUTE, .run = run_step}, {"look loop", PARLENS_FLOW_FOR, .run = run_look_loop},
    {"look", PARLENS_FLOW_COMPUTE, .run = run_look},
};
static const struct parlens_flow_declaration DECLARATIONS[] = {{.name = "x"}};

static int reset(void **state)
{
    (void)state;
    variant = (struct variant){SHORT, 1,    PARLENS_FLOW_UNLIMITED, false, NOWHERE, NOWHERE, NOWHERE, false,
                               false, false};
    return 0;
}

static enum task_ending run_on(struct cluster cluster)
{
    total = 0;
    ranks_used = 0;
    return cluster_run(&cluster, PROGRAM_OF(KINDS, DECLARATIONS), KIND_MAIN);
}

static void expect_everywhere(enum task_ending ending, uint64_t graph_limit)
{
    for (unsigned ranks = 1; ranks <= 3; ranks += 2) {
        assert_int_equal(run_on((struct cluster){ranks, 2, .graph_limit = graph_limit}), ending);
        if (ending == ENDING_FINISHED)
            assert_int_equal(ranks_used, (1U << ranks) - 1);
    }
}

static void a_sound_chain_finishes_on_all_ranks(void **state)
{
    (void)state;
    expect_everywhere(ENDING_FINISHED, 0);
    assert_int_equal(total, SHORT * (SHORT + 1) / 2);
}

static void a_missing_writer_is_a_hang(void **state)
{
    (void)state;
    variant.skipped = SHORT / 2;
    expect_everywhere(ENDING_HANG, 0);
}

static void a_second_write_is_an_error_however_the_first_value_fared(void **state)
{
    (void)state;
    variant.repeated = 1;
    expect_everywhere(ENDING_ERROR, 0);
    variant.deletes_input = true;
    expect_everywhere(ENDING_ERROR, 0);
    variant.deletes_input = false;
    variant.reads = 1;
    expect_everywhere(ENDING_ERROR, 0);
    variant.repeated = SHORT;
    expect_everywhere(ENDING_FINISHED, 0);
}

static void an_unset_output_is_an_error(void **state)
{
    (void)state;
    variant.left_unset = SHORT - 1;
    expect_everywhere(ENDING_ERROR, 0);
}

static void a_loop_that_needs_its_last_iteration_first_is_no_hang(void **state)
{
    (void)state;
    variant.count = LONG;
    variant.distance = -3;
    expect_everywhere(ENDING_FINISHED, 0);
}

static void an_endless_loop_is_stopped_if_it_keeps_its_values(void **state)
{
    (void)state;
    variant.count = INT32_MAX;
    variant.distance = 3;
    expect_everywhere(ENDING_RUNAWAY, SMALL_LIMIT);
}

static void a_long_loop_that_frees_its_values_needs_little_memory(void **state)
{
    (void)state;
    variant.count = 3 * LONG;
    variant.reads = 1;
    assert_int_equal(run_on((struct cluster){1, 2, .graph_limit = SMALL_LIMIT}), ENDING_FINISHED);
    variant.reads = PARLENS_FLOW_UNLIMITED;
    assert_int_equal(run_on((struct cluster){1, 2, .graph_limit = SMALL_LIMIT}), ENDING_RUNAWAY);
    variant.count = 4 * LONG;
    variant.deletes_input = true;
    assert_int_equal(run_on((struct cluster){1, 2, .graph_limit = 2 * (uint64_t)SMALL_LIMIT}),
                     ENDING_FINISHED);
}

static void a_chain_that_deletes_does_not_outrun_other_readers(void **state)
{
    (void)state;
    variant.count = 2 * LONG;
    variant.deletes_input = true;
    variant.has_onlookers = true;
    assert_int_equal(run_on((struct cluster){.ranks = 1, .threads = 1}), ENDING_FINISHED);
    assert_int_equal(total, 0);
}

static void a_loop_waits_for_the_readers_of_its_counted_values(void **state)
{
    (void)state;
    variant.count = 4 * LONG;
    variant.distance = 0;
    variant.reads = 1;
    variant.has_onlookers = true;
    variant.has_slow_onlookers = true;
    assert_int_equal(run_on((struct cluster){1, 2, .graph_limit = 2 * (uint64_t)SMALL_LIMIT}),
                     ENDING_FINISHED);
    assert_int_equal(total, 0);
    /* Values that nobody will read hold nothing up for ever. */
    variant.has_onlookers = false;
    expect_everywhere(ENDING_FINISHED, 0);
}

static void an_idle_rank_takes_stealable_work(void **state)
{
    (void)state;
    variant.distance = 0;
    variant.is_pinned_and_slow = true;
    assert_int_equal(run_on((struct cluster){.ranks = 2, .threads = 1}), ENDING_FINISHED);
    assert_int_equal(total, SHORT);
}

int main(void)
{
    random_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_sound_chain_finishes_on_all_ranks, reset),
        cmocka_unit_test_setup(a_missing_writer_is_a_hang, reset),
        cmocka_unit_test_setup(a_second_write_is_an_error_however_the_first_value_fared, reset),
        cmocka_unit_test_setup(an_unset_output_is_an_error, reset),
        cmocka_unit_test_setup(a_loop_that_needs_its_last_iteration_first_is_no_hang, reset),
        cmocka_unit_test_setup(an_endless_loop_is_stopped_if_it_keeps_its_values, reset),
        cmocka_unit_test_setup(a_long_loop_that_frees_its_values_needs_little_memory, reset),
        cmocka_unit_test_setup(a_chain_that_deletes_does_not_outrun_other_readers, reset),
        cmocka_unit_test_setup(a_loop_waits_for_the_readers_of_its_counted_values, reset),
        cmocka_unit_test_setup(an_idle_rank_takes_stealable_work, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

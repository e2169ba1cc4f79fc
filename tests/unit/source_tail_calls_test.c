/* Frames that an optimiser removed by turning a last call into a jump. */
#include "source_samples/sample_support.h"

static struct frames barrier_frames(void **state, const char *label, size_t expected_count)
{
    struct workshop *workshop = *state;
    struct frames frames = frames_of(workshop->map, workshop->program, label, "MPI_Barrier");
    assert_int_equal(frames.count, expected_count);
    return frames;
}

static void assert_recovered(void **state, const char *label, const char *function, const char *file,
                             const char *marker)
{
    struct frames frames = barrier_frames(state, label, 2);
    assert_frame(&frames.at[0], function, file, marker);
    assert_frame(&frames.at[1], "main", "calls.c", label);
}

static void assert_line_unknown(void **state, const char *label, const char *function)
{
    struct frames frames = barrier_frames(state, label, 2);
    assert_string_equal(frames.at[0].function, function);
    assert_string_equal(path_leaf(frames.at[0].file), "calls.c");
    assert_int_equal(frames.at[0].line, 0);
    assert_null(frames.at[0].text);
    assert_frame(&frames.at[1], "main", "calls.c", label);
}

static void recovers_tail_calls(void **state)
{
    assert_frame(barrier_frames(state, "direct", 1).at, "main", "calls.c", "direct");
    assert_recovered(state, "tail", "ends_in_barrier", "calls.c", "ends_in_barrier");
    assert_recovered(state, "cloned_tail", "cloned_barrier", "calls.c", "cloned_barrier");
    assert_recovered(state, "other_unit", "barrier_in_other_unit", "other_unit.c", "barrier_in_other_unit");

    struct frames chain = barrier_frames(state, "chain", 3);
    assert_frame(&chain.at[0], "ends_in_barrier", "calls.c", "ends_in_barrier");
    assert_frame(&chain.at[1], "starts_chain", "calls.c", "starts_chain");
    assert_frame(&chain.at[2], "main", "calls.c", "chain");

    struct frames inlined = barrier_frames(state, "inlined_tail", 3);
    assert_frame(&inlined.at[0], "inlined_barrier", "calls.c", "inlined_barrier");
    assert_frame(&inlined.at[1], "ends_in_inlined_barrier", "calls.c", "ends_in_inlined_barrier");

    assert_line_unknown(state, "two_routes", "has_two_routes");
    assert_line_unknown(state, "pointer", "may_jump_through_pointer");
}

static void picks_the_exit_that_leads_to_the_callee(void **state)
{
    struct workshop *workshop = *state;
    struct source_map *map = workshop->map;
    struct mark mark = find_mark(workshop->program, "two_exits");
    assert_frame(resolve_mark(map, &mark, "MPI_Barrier").at, "has_two_exits", "calls.c", "exit_to_barrier");
    assert_frame(resolve_mark(map, &mark, "MPI_Barrier_init").at, "has_two_exits", "calls.c",
                 "exit_to_barrier_init");
    assert_frame(resolve_mark(map, &mark, "MPI_Send").at, "main", "calls.c", "two_exits");
    assert_frame(resolve_mark(map, &mark, NULL).at, "main", "calls.c", "two_exits");
}

static void recovers_a_method(void **state)
{
    struct frames frames = barrier_frames(state, "tail", 2);
    assert_frame(&frames.at[0], "solver::Grid<double>::synchronise", "classes.cpp", "synchronise");
    assert_frame(&frames.at[1], "main", "classes.cpp", "tail");
}

static void recovers_fortran_procedures(void **state)
{
    struct frames frames = barrier_frames(state, "tail", 2);
    assert_frame(&frames.at[0], "halo::synchronise", "procedures.f90", "synchronise");
    assert_frame(&frames.at[1], "heat", "procedures.f90", "tail");
    frames = barrier_frames(state, "tail_f08", 2);
    assert_frame(&frames.at[0], "halo::synchronise_f08", "procedures.f90", "synchronise_f08");
}

static void adds_nothing_without_debug_information(void **state)
{
    assert_only_function(barrier_frames(state, "tail", 1), "main");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(recovers_tail_calls, "calls_gcc_dwarf4"),
        SAMPLE_TEST(recovers_tail_calls, "calls_gcc_dwarf5"),
        SAMPLE_TEST(recovers_tail_calls, "calls_gcc_lto"),
        SAMPLE_TEST(recovers_tail_calls, "calls_gcc_split"),
        SAMPLE_TEST(recovers_tail_calls, "calls_clang_dwarf4"),
        SAMPLE_TEST(recovers_tail_calls, "calls_clang_dwarf5"),
        SAMPLE_TEST(picks_the_exit_that_leads_to_the_callee, "calls_gcc_dwarf5"),
        SAMPLE_TEST(picks_the_exit_that_leads_to_the_callee, "calls_clang_dwarf5"),
        SAMPLE_TEST(recovers_a_method, "classes_gcc"),
        SAMPLE_TEST(recovers_a_method, "classes_clang"),
        SAMPLE_TEST(recovers_fortran_procedures, "procedures_optimised"),
        SAMPLE_TEST(adds_nothing_without_debug_information, "calls_gcc_symbols"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

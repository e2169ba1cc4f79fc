/* Functions, files and lines, for each compiler and each kind of module. */
#include "source_samples/sample_support.h"

static void assert_call(void **state, const char *label, const char *function, const char *file)
{
    struct workshop *workshop = *state;
    assert_frame(frames_of(workshop->map, workshop->program, label, NULL).at, function, file, label);
}

static void assert_symbol(void **state, const char *label, const char *function)
{
    struct workshop *workshop = *state;
    assert_only_function(frames_of(workshop->map, workshop->program, label, NULL), function);
}

static void finds_c_calls(void **state)
{
    assert_call(state, "plain", "plain", "calls.c");
    assert_call(state, "cloned", "cloned", "calls.c");
    assert_call(state, "cold", "with_cold_part", "calls.c");
    assert_call(state, "openmp", "parallel_region", "calls.c");
    assert_call(state, "library", "call_from_library", "library.c");
}

static void gives_each_inlined_call_a_frame(void **state)
{
    struct workshop *workshop = *state;
    struct frames frames = frames_of(workshop->map, workshop->program, "inlined", NULL);
    assert_int_equal(frames.count, 3);
    assert_frame(&frames.at[0], "innermost", "calls.c", "innermost");
    assert_frame(&frames.at[1], "middle", "calls.c", "middle");
    assert_frame(&frames.at[2], "outermost", "calls.c", "outermost");
}

static void finds_cxx_calls(void **state)
{
    assert_call(state, "constructor", "solver::Grid<double>::Grid", "classes.cpp");
    assert_call(state, "method", "solver::Grid<double>::exchange", "classes.cpp");
    assert_call(state, "operator", "solver::Grid<double>::operator<", "classes.cpp");
    assert_call(state, "template", "solver::twice<int>", "classes.cpp");
    assert_call(state, "anonymous", "solver::hidden", "classes.cpp");
    assert_call(state, "lambda", "solver::sweep::{lambda}", "classes.cpp");
    assert_call(state, "openmp", "solver::sweep", "classes.cpp");

    struct workshop *workshop = *state;
    struct frames frames = frames_of(workshop->map, workshop->program, "long_arguments", NULL);
    assert_frame(frames.at, "solver::Grid<...>::exchange", "classes.cpp", "method");
}

static void tells_system_headers_apart(void **state)
{
    struct workshop *workshop = *state;
    struct frames frames = frames_of(workshop->map, workshop->program, "lambda", NULL);
    assert_int_equal(frames.count, 3);
    assert_string_equal(frames.at[1].function, "std::for_each<...>");
    assert_true(frames.at[1].in_system_header);
    assert_null(strstr(frames.at[1].file, "/../"));
    assert_frame(&frames.at[2], "solver::sweep", "classes.cpp", "for_each");
}

static void finds_fortran_calls(void **state)
{
    assert_call(state, "program", "heat", "procedures.f90");
    assert_call(state, "module", "halo::exchange", "procedures.f90");
    assert_call(state, "external", "relax", "procedures.f90");
    assert_call(state, "contained", "heat::report", "procedures.f90");
    assert_call(state, "openmp", "heat", "procedures.f90");
}

static void names_c_symbols(void **state)
{
    assert_symbol(state, "inlined", "outermost");
    assert_symbol(state, "cloned", "cloned");
    assert_symbol(state, "cold", "with_cold_part");
    assert_symbol(state, "openmp", "parallel_region");
}

static void names_cxx_symbols(void **state)
{
    assert_symbol(state, "method", "solver::Grid<double>::exchange");
    assert_symbol(state, "lambda", "solver::sweep::{lambda}");
    assert_symbol(state, "openmp", "solver::sweep");
}

static void names_fortran_symbols(void **state)
{
    assert_symbol(state, "module", "halo::exchange");
    assert_symbol(state, "external", "relax");
    assert_symbol(state, "contained", "report");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(finds_c_calls, "calls_gcc_unoptimised"),
        SAMPLE_TEST(finds_c_calls, "calls_gcc_dwarf4"),
        SAMPLE_TEST(finds_c_calls, "calls_gcc_dwarf5"),
        SAMPLE_TEST(finds_c_calls, "calls_gcc_lto"),
        SAMPLE_TEST(finds_c_calls, "calls_gcc_split"),
        SAMPLE_TEST(finds_c_calls, "calls_clang_dwarf4"),
        SAMPLE_TEST(finds_c_calls, "calls_clang_dwarf5"),
        SAMPLE_TEST(finds_c_calls, "calls_clang_openmp"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_gcc_dwarf4"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_gcc_dwarf5"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_gcc_lto"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_gcc_split"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_clang_dwarf4"),
        SAMPLE_TEST(gives_each_inlined_call_a_frame, "calls_clang_dwarf5"),
        SAMPLE_TEST(finds_cxx_calls, "classes_gcc_unoptimised"),
        SAMPLE_TEST(finds_cxx_calls, "classes_gcc"),
        SAMPLE_TEST(finds_cxx_calls, "classes_clang"),
        SAMPLE_TEST(tells_system_headers_apart, "classes_gcc"),
        SAMPLE_TEST(tells_system_headers_apart, "classes_clang"),
        SAMPLE_TEST(finds_fortran_calls, "procedures_unoptimised"),
        SAMPLE_TEST(finds_fortran_calls, "procedures_optimised"),
        SAMPLE_TEST(names_c_symbols, "calls_gcc_symbols"),
        SAMPLE_TEST(names_cxx_symbols, "classes_gcc_symbols"),
        SAMPLE_TEST(names_fortran_symbols, "procedures_symbols"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

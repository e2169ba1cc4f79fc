#include "base/library_kind.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "support/testing.h"

static void expect_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void ranks_fold_into_ranges_whatever_their_order(void **state)
{
    (void)state;
    enum {
        SIZE = 64,
        DRAWS = 2000
    };
    int *set = NULL;
    rank_set_add(&set, 3);
    expect_text(rank_set_describe(set), "rank 3");
    random_seed(1);
    for (int draw = 0; draw < DRAWS; draw++) {
        int rank = random_below(SIZE);
        if (rank != 1)
            rank_set_add(&set, rank);
    }
    expect_text(rank_set_describe(set), "ranks 0,2-63");
    assert_false(rank_set_has(set, 1));
    arrfree(set);
}

static void users_text_cannot_steer_a_terminal_or_break_json(void **state)
{
    (void)state;
    expect_text(text_printable("größe\t= 1"), "größe = 1");
    expect_text(text_printable("a\033[2Jb"), "a\uFFFD[2Jb");
    expect_text(text_printable("caf\xE9"), "caf\uFFFD");
    expect_text(text_printable("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");
}

static void libraries_are_told_from_programs_with_like_names(void **state)
{
    (void)state;
    assert_int_equal(library_kind_of("/usr/lib/libmpi.so.40"), LIBRARY_MPI);
    assert_int_equal(library_kind_of("/usr/lib/libmpi_mpifh.so.40"), LIBRARY_MPI_BINDING);
    assert_int_equal(library_kind_of("/usr/lib/openmpi/mca_pml_ob1.so"), LIBRARY_MPI);
    assert_int_equal(library_kind_of("/project/mca_solver"), LIBRARY_PROGRAM);
    assert_int_equal(library_kind_of("/project/libmpi_helpers.so"), LIBRARY_PROGRAM);
    assert_int_equal(library_kind_of("/project/libmpitools.so"), LIBRARY_PROGRAM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_fold_into_ranges_whatever_their_order),
        cmocka_unit_test(users_text_cannot_steer_a_terminal_or_break_json),
        cmocka_unit_test(libraries_are_told_from_programs_with_like_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The spelling of function names and paths. */
#include "source_samples/sample_support.h"

#include "source/source_path.h"
#include "source/symbol_name.h"

static void assert_and_free(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void makes_symbols_readable(void **state)
{
    (void)state;
    static const struct {
        const char *symbol;
        const char *readable;
    } CASES[] = {
        {"solve.constprop.0.isra.0", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"trailing_", "trailing_"},
        {"__halo_MOD_exchange._omp_fn.1", "halo::exchange"},
        {"_ZN2ns4Grid4stepEi.cold", "ns::Grid::step"},
        {"_ZN2ns4GridD2Ev", "ns::Grid::~Grid"},
        {"_ZNK2ns4Grid4nameB5cxx11Ev", "ns::Grid::name"},
        {"_ZNKR2ns4GridclEi", "ns::Grid::operator()"},
        {"_ZN2ns4GridixEm", "ns::Grid::operator[]"},
        {"_ZN2ns4GridpLERKS0_", "ns::Grid::operator+="},
        {"_ZNK2ns4GridcvbEv", "ns::Grid::operator bool"},
        {"_ZN2nslsIiEEvRNS_4GridET_", "ns::operator<< <int>"},
        {"_Znam", "operator new[]"},
        {"_ZThn8_N2ns4Grid4stepEv", "ns::Grid::step"},
        {"_Z5applyIiEPKcPFvT_E", "apply<int>"},
        {"_ZZ4mainENKUlT_E0_clIiEEDaS_", "main::{lambda}"},
        {"_ZZ4mainENK3$_0clEv", "main::{lambda}"},
        {"_ZZNK2ns4Grid4stepEvENKUlvE_clEv", "ns::Grid::step::{lambda}"},
        {"_ZNSt6vectorIS_IdSaIdEESaIS1_EE5clearEv", "std::vector<...>::clear"},
        {"_Znonsense", "_Znonsense"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_and_free(symbol_name_readable(CASES[i].symbol, false), CASES[i].readable);
}

static void knows_the_forms_of_an_mpi_function(void **state)
{
    (void)state;
    const char *same[] = {"MPI_Wait", "PMPI_Wait", "mpi_wait_", "mpi_wait__", "MPI_WAIT", "mpi_wait_f08_"};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_true(symbol_name_stands_for(same[i], "MPI_Wait"));
    const char *others[] = {"MPI_Waitall", "mpi_waitany_", "mpi_wait_for_me_", "MPI_Wai", "p", ""};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(symbol_name_stands_for(others[i], "MPI_Wait"));
    assert_true(symbol_name_stands_for("mpi_send_f08ts_", "MPI_Send"));
    assert_true(symbol_name_stands_for("mpi_send_f08ts_large_", "MPI_Send_c"));
    assert_true(symbol_name_stands_for("abort", "abort"));
    assert_false(symbol_name_stands_for("Abort", "abort"));
}

static void joins_paths(void **state)
{
    (void)state;
    assert_and_free(source_path_join("/gone/build", "../src/./ring.c"), "/gone/src/ring.c");
    assert_and_free(source_path_join("/gone", "/elsewhere//ring.c"), "/elsewhere/ring.c");
    assert_and_free(source_path_join("./build", "./build/ring.c"), "build/ring.c");
    assert_and_free(source_path_join(NULL, "../../ring.c"), "../../ring.c");
}

static void knows_system_headers(void **state)
{
    (void)state;
    assert_true(source_path_is_system_header("/usr/include/x86_64-linux-gnu/bits/stdio2.h"));
    assert_true(source_path_is_system_header("/opt/gcc-13/include/c++/13/bits/stl_algo.h"));
    assert_true(source_path_is_system_header("/opt/mpich/include/mpicxx.h"));
    assert_true(source_path_is_system_header("/opt/ompi/include/openmpi/ompi/mpi/cxx/comm_inln.h"));
    assert_false(source_path_is_system_header("/home/ada/openmpi/include/grid.h"));
    assert_false(source_path_is_system_header("/usr/src/app/mpi.c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(makes_symbols_readable),
        cmocka_unit_test(knows_the_forms_of_an_mpi_function),
        cmocka_unit_test(joins_paths),
        cmocka_unit_test(knows_system_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

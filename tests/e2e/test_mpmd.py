"""Jobs of several programs: each finding has the lines of the program that it is about."""

import pytest
from harness.cases import assert_names_marked_lines, assert_silent, only_error, words
from harness.mpis import MPICH, OPENMPI

APP_FILE_OPTIONS = {OPENMPI: "--app", MPICH: "-configfile"}
PROGRAMS_NOTE = "Programs: coupled_ocean on rank 0; coupled_air on ranks 1-2."


@pytest.fixture
def coupled(build, mpi):
    return build("coupled_ocean.c", mpi), build("coupled_air.c", mpi)


def test_a_deadlock_between_two_programs(parlens, mpi, coupled):
    ocean, air = coupled
    run = parlens.run("--", *mpi.launcher(1), ocean, "tag", ":", "-n", 2, air)
    finding = only_error(run, "deadlock")
    assert_names_marked_lines(finding, "coupled_ocean.c", "tag")
    assert_names_marked_lines(finding, "coupled_air.c", "tag")
    assert PROGRAMS_NOTE in finding["notes"]


def test_two_correct_programs(parlens, mpi, coupled):
    ocean, air = coupled
    run = parlens.run("--", *mpi.launcher(1), ocean, ":", "-n", 2, air)
    assert_silent(run)
    assert (run.report["ranks"], run.report["gaps"]) == (3, [])


def test_a_crash_in_the_second_program_of_an_app_file(parlens, tmp_path, mpi, coupled):
    ocean, air = coupled
    (tmp_path / "apps").write_text(f"-n 1 {ocean}\n-n 2 {air} abort\n")
    run = parlens.run("--", f"mpiexec.{mpi}", *mpi.launcher_options, APP_FILE_OPTIONS[mpi], "apps")
    finding = only_error(run, "crash")
    assert finding["ranks"] == [2]
    assert_names_marked_lines(finding, "coupled_air.c", "abort")
    assert PROGRAMS_NOTE in finding["notes"]


def test_other_arguments_make_no_other_program(parlens, build):
    program = build("crashes.c", MPICH)
    run = parlens.run("--", *MPICH.launcher(1), program, ":", "-n", 2, program, "abort")
    assert "Programs" not in words(only_error(run, "crash"))

"""A finding points at the user's own line, behind installed libraries and the optimiser's jumps."""

from pathlib import Path

import pytest
from harness.cases import Case, assert_names_marked_lines, for_each, marked_lines, only_error
from harness.command import RUN_DIRECTORY, Json, Parlens
from harness.mpis import MPICH, PROGRAMS, Builder, Mpi

OPTIMISED = ("-g", "-O2", "-fopenmp")
KEEP_FRAMES = "-fno-optimize-sibling-calls"


@for_each(
    Case("handlers.c", "exit", expect="lifecycle"),
    Case("handlers.c", "thread", expect="deadlock"),
    Case("handlers.c", "callback", expect="deadlock"),
    Case("handlers.c", "openmp", expect="deadlock"),
)
def test_handler_that_ends_in_a_jump(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build(case.program, mpi, OPTIMISED), case.choice)
    assert case.expect
    assert_names_marked_lines(only_error(run, case.expect), case.program, case.choice)
    assert run.report["hints"] == []


def test_handler_is_stored_with_the_run(parlens: Parlens, build: Builder) -> None:
    program = build("handlers.c", MPICH, (*OPTIMISED, "-fno-pie", "-no-pie"))
    run = parlens.run("-n", 2, program, "exit")
    assert_names_marked_lines(only_error(run, "lifecycle"), "handlers.c", "exit")
    program.unlink()
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


@pytest.mark.parametrize("keeps_frames", [False, True])
def test_one_of_two_handlers_is_not_guessed(parlens: Parlens, build: Builder, keeps_frames: bool) -> None:
    flags = (*OPTIMISED, KEEP_FRAMES) if keeps_frames else OPTIMISED
    run = parlens.run("-n", 2, build("handlers.c", MPICH, flags), "twins")
    line = only_error(run, "lifecycle")["locations"][0]["line"]
    assert (line in marked_lines("HERE", "handlers.c", "twins")) if keeps_frames else not line
    assert (KEEP_FRAMES in " ".join(run.report["hints"])) != keeps_frames


def blame_in_mesh(parlens: Parlens, mpi: Mpi, library: Path, program: Path, *library_flags: str) -> Json:
    for path in (library, program):
        path.parent.mkdir(parents=True, exist_ok=True)
    compiler = f"mpicc.{mpi}"
    parlens.shell.output(
        compiler, *library_flags, "-shared", "-fPIC", PROGRAMS / "mesh_library.c", "-o", library
    )
    parlens.shell.output(compiler, "-g", "-O2", PROGRAMS / "mesh_user.c", library, "-o", program)
    finding = only_error(parlens.run("-n", 2, program), "deadlock")
    location: Json = next(place for place in finding["locations"] if place["ranks"] == [0])
    return location


@pytest.mark.parametrize("library_flag", ["-g", "-s"])
def test_installed_library_is_skipped(parlens: Parlens, tmp_path: Path, mpi: Mpi, library_flag: str) -> None:
    (tmp_path / "env/conda-meta").mkdir(parents=True)
    place = blame_in_mesh(parlens, mpi, tmp_path / "env/lib/libmesh.so", tmp_path / "app", library_flag)
    assert {place["line"]} == marked_lines("HERE", "mesh_user.c", "user")
    assert [frame["function"] for frame in place["stack"]][1:] == ["mesh_refine", "adapt", "main"]
    assert "inside mesh_refine()" in parlens("report", RUN_DIRECTORY).stdout


def test_users_own_library_is_blamed(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    place = blame_in_mesh(parlens, mpi, tmp_path / "env/lib/libmesh.so", tmp_path / "app", "-g")
    assert place["function"] == "agree"


def test_installed_program_is_blamed_in_its_library(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    (tmp_path / "env/conda-meta").mkdir(parents=True)
    place = blame_in_mesh(parlens, mpi, tmp_path / "env/lib/libmesh.so", tmp_path / "env/bin/app", "-g")
    assert {place["line"]} == marked_lines("HERE", "mesh_library.c", "library")


@pytest.mark.parametrize("is_installed", [True, False])
def test_code_inlined_from_a_header(parlens: Parlens, tmp_path: Path, is_installed: bool) -> None:
    header = tmp_path / "env/include/mesh.h"
    header.parent.mkdir(parents=True)
    header.write_text((PROGRAMS / "mesh_library.c").read_text())
    if is_installed:
        (tmp_path / "env/conda-meta").mkdir()
    parlens.shell.output(
        "mpicc.mpich", "-g", "-O2", "-include", header, PROGRAMS / "mesh_user.c", "-o", "app"
    )
    finding = only_error(parlens.run("-n", 2, "./app"), "deadlock")
    assert finding["locations"][0]["function"] == ("adapt" if is_installed else "agree")


def test_cpp_thread_that_ends_in_a_jump(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build("last_call.cpp", mpi, OPTIMISED))
    assert_names_marked_lines(only_error(run, "deadlock"), "last_call.cpp", "lambda")

"""Buffers against the variables and heap blocks that they lie in."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness.cases import Case, assert_names_marked_lines, assert_silent, clean, for_each, only_error
from harness.command import RUN_DIRECTORY, Parlens
from harness.mpis import MPICH, Builder, Mpi

OPTIMISED = ("-g", "-O2")
WITH_CLANG = ("-cc=clang", "-g")


def wrong_type(choice: str, *says: str, program: str = "variables.c", **rest: Any) -> Case:
    return Case(program, choice, expect="type-mismatch", says=says, **rest)


def overrun(choice: str, *says: str, program: str = "variables.c", **rest: Any) -> Case:
    return Case(program, choice, expect="buffer-overrun", says=says, **rest)


CORRECT = (clean("variables.c"), clean("odd_buffers.c"))
STACK = wrong_type("stack", "'counts'", "int[10]", "MPI_FLOAT", "40 bytes", fix="MPI_INT")
POINTER = wrong_type("pointer", "'field'", "points to double", "'field[2]'", fix="MPI_DOUBLE")
STATIC = wrong_type("static", "'table'", "float[10]", fix="MPI_FLOAT")
MEMBER = wrong_type("member", "'grid->cells'", fix="MPI_FLOAT")
EXTENT = wrong_type(
    "extent", "extent 32", "struct particle has 40", "'particles[0].cell'", fix="create_resized"
)
GATHER = overrun("gather", "4 bytes past the end", "heap block of 4 bytes", fix="each rank")
ADJACENT = overrun("adjacent", "4 bytes past the end of 'single'", outcome=None)
HEAP_MEMBER = wrong_type("heap-member", "'domain->atoms', which is long", fix="MPI_LONG")
MACRO = wrong_type("macro", "'fresh'", fix="MPI_DOUBLE")
GHOST = overrun("ghost", "8 bytes past the end of 'line'", fix="index")
OTHER_LANGUAGES = (
    clean("containers.cpp"),
    wrong_type("vector", "'weights'", program="containers.cpp", fix="MPI_DOUBLE"),
    wrong_type("member", "'values'", program="containers.cpp", fix="MPI_FLOAT"),
    wrong_type("inherited", "'id', which is int", program="containers.cpp", fix="MPI_INT"),
    clean("kinds.f90"),
    wrong_type("kind", "'cells'", "integer(kind=8)", program="kinds.f90", fix="MPI_INTEGER8"),
    wrong_type("allocatable", "'field'", program="kinds.f90", fix="MPI_DOUBLE_PRECISION"),
)


@for_each(
    *CORRECT,
    STACK,
    POINTER,
    STATIC,
    MEMBER,
    EXTENT,
    GATHER,
    HEAP_MEMBER,
    MACRO,
    GHOST,
    wrong_type("heap-array", "'domain->low', which is double[3]", fix="MPI_DOUBLE"),
    wrong_type("runs-on", "'box.periodic[0]'", fix="lower the count to 3"),
    wrong_type("address", "'box.weights'", fix="an address means nothing"),
    wrong_type("pair", "'best.index'", fix="value first"),
    overrun("rows", "'matrix[0]', a heap block", fix="one by one"),
    wrong_type("sign", "unsigned integer", fix="MPI_INT"),
    wrong_type("scalar", "'total'", fix="MPI_LONG"),
    wrong_type("wrapped", "'field'", "MPI_LONG"),
    wrong_type("global", "'global_ids'"),
    wrong_type("field", "'particles[0].id'", "At byte 24", fix="MPI_INT"),
    wrong_type("offset", "At byte 22", fix="offsetof"),
    overrun("long", "reads 4 bytes past the end of 'local'", fix="44 bytes"),
    overrun("growth", "'series'", "5001 x MPI_FLOAT"),
    overrun("sweep", "16 bytes past the end of 'rows'", fix="index"),
    overrun("heap", "4 bytes past the end", "heap block of 20000 bytes"),
    overrun("heap-sweep", "heap block of 20000 bytes", fix="index"),
    overrun("smash", "may write 392 bytes", "'few'", guilty=(1,), outcome="crashed"),
    ADJACENT,
    wrong_type("both-ends", "'sample'", "MPI_FLOAT"),
    overrun("window", "exposes 1 byte past", fix="window's size"),
    Case("variables.c", "returned", expect="rma-sync", says=("has returned",)),
    *OTHER_LANGUAGES,
    wrong_type("array", "'counts'", program="containers.cpp", fix="MPI_INT"),
    overrun("short", "heap block of 4 bytes", program="containers.cpp"),
    wrong_type("dummy", "'values'", program="kinds.f90", fix="MPI_REAL"),
    overrun("short", "heap block of 4 bytes", program="kinds.f90"),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def test_window_that_outlives_its_block_is_a_warning(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build("variables.c", mpi), "freed")
    (finding,) = run.report["findings"]
    assert (run.status, finding["id"]) == (0, "resource-leak")
    assert_names_marked_lines(finding, "variables.c", "freed")


def check_build(parlens: Parlens, build: Builder, case: Case, flags: tuple[str, ...]) -> None:
    """What the compiler leaves in the debug information is the same for every MPI."""
    case.check(parlens.run("-n", case.ranks, build(case.program, MPICH, flags), case.choice))


def name_of(case: Case) -> str:
    return f"{case.program}-{case.choice or 'correct'}"


@pytest.mark.parametrize("flags", [OPTIMISED, WITH_CLANG, (*WITH_CLANG, "-O2")], ids="".join)
@pytest.mark.parametrize(
    "case",
    [*CORRECT, STACK, POINTER, STATIC, MEMBER, EXTENT, ADJACENT, HEAP_MEMBER, MACRO, GHOST],
    ids=name_of,
)
def test_other_builds(parlens: Parlens, build: Builder, case: Case, flags: tuple[str, ...]) -> None:
    check_build(parlens, build, case, flags)


@pytest.mark.parametrize("case", OTHER_LANGUAGES, ids=name_of)
def test_other_languages_optimised(parlens: Parlens, build: Builder, case: Case) -> None:
    check_build(parlens, build, case, OPTIMISED)


@pytest.mark.parametrize("case", [clean("odd_buffers.c"), clean("kinds.f90"), STACK], ids=name_of)
def test_slots_shared_under_a_stack_protector(parlens: Parlens, build: Builder, case: Case) -> None:
    check_build(parlens, build, case, ("-g", "-O0", "-fstack-protector-strong"))


def test_heap_blocks_need_no_debug_information(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    program = build("variables.c", mpi, ("-O0",))
    assert (
        "heap block of 4 bytes"
        in only_error(parlens.run("-n", 2, program, "gather"), "buffer-overrun")["message"]
    )
    assert parlens("run", "-o", "untyped", "-n", 2, program, "stack").status == 0


@pytest.mark.parametrize("case", [EXTENT, MEMBER, STATIC, HEAP_MEMBER, GHOST], ids=name_of)
def test_reanalysis_needs_no_binary(parlens: Parlens, build: Builder, case: Case, tmp_path: Path) -> None:
    program = Path(shutil.copy(build(case.program, MPICH), tmp_path))
    run = parlens.run("-n", 2, program, case.choice)
    case.check(run)
    program.unlink()
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


def test_long_sweeps_log_little(parlens: Parlens, build: Builder, mpi: Mpi, tmp_path: Path) -> None:
    run = parlens.run("-n", 2, build("odd_buffers.c", mpi))
    assert_silent(run)
    assert run.report["calls"] > 200_000
    assert len(json.loads((tmp_path / RUN_DIRECTORY / "sources.json").read_text())["variables"]) < 500


def test_touched_source_is_used_and_missing_source_is_a_gap(parlens: Parlens, tmp_path: Path) -> None:
    programs = Path(__file__).parent / "programs"
    source = Path(shutil.copy(programs / "variables.c", tmp_path))
    program = tmp_path / "variables"
    parlens.shell.output("mpicc.mpich", *OPTIMISED, f"-I{programs}", source, "-o", program)
    an_hour_later = program.stat().st_mtime + 3600
    os.utime(source, (an_hour_later, an_hour_later))
    assert "'field'" in only_error(parlens.run("-n", 2, program, "pointer"), "type-mismatch")["message"]

    source.unlink()
    shutil.rmtree(tmp_path / RUN_DIRECTORY)
    report = parlens.run("-n", 2, program, "pointer").report
    (gap,) = report["gaps"]
    assert not report["findings"]
    assert "'field'" in gap
    assert "source file is missing" in gap

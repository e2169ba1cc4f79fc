"""C++, each Fortran binding and Python, and builds without debug information or with optimisation."""

from pathlib import Path

from harness.cases import Case, clean, crash, deadlock, for_each, frames, lifecycle, mismatch, only_error
from harness.command import Parlens
from harness.mpis import OPENMPI, Builder, Mpi

TAGS = ("500", "600")
OPERATIONS = ("MPI_MAX", "MPI_SUM")


@for_each(
    clean("halo.cpp"),
    clean("mpif_h.f90"),
    deadlock("mpif_h.f90", "tag", 1, says=TAGS),
    mismatch("mpif_h.f90", "operation", says=OPERATIONS),
    clean("use_mpi.f90"),
    deadlock("use_mpi.f90", "tag", 1, says=TAGS),
    mismatch("use_mpi.f90", "operation", says=OPERATIONS),
    clean("use_mpi_f08.f90"),
    deadlock("use_mpi_f08.f90", "tag", 1, says=TAGS),
    mismatch("use_mpi_f08.f90", "operation", says=OPERATIONS),
    lifecycle("use_mpi_f08.f90", "no-finalize", 1),
    # Debian builds mpi4py for Open MPI only.
    clean("swap.py", mpis=(OPENMPI,)),
    deadlock("swap.py", "tag", 1, says=TAGS, mpis=(OPENMPI,)),
    deadlock("swap.py", "exception", says=("MPI_Finalize",), mpis=(OPENMPI,)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(deadlock("halo.cpp", "tag", 1, says=TAGS))
def test_cpp_stacks_are_demangled(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    functions = " ".join(frame["function"] or "" for frame in frames(only_error(run, "deadlock")))
    for name in ("grid::Halo<double>::exchange", "grid::advance"):
        assert name in functions
        assert name in run.stderr
    assert "_ZN" not in functions + run.stderr


@for_each(deadlock("ring.c", "cycle", 0, 1), crash("crashes.c", "fpe", 1, ranks=3))
def test_optimised_build_has_lines(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(parlens.run("-n", case.ranks, build(case.program, mpi, ("-g", "-O2")), case.choice))


def test_build_without_debug_information_has_functions_and_a_hint(
    parlens: Parlens, build: Builder, mpi: Mpi
) -> None:
    run = parlens.run("-n", 2, build("ring.c", mpi, ("-O0",)), "cycle")
    place = only_error(run, "deadlock")["locations"][0]
    assert (place["file"], place["line"]) == (None, None)
    assert (place["function"], place["call"]) == ("pass_token", "MPI_Recv")
    assert "main" in [frame["function"] for frame in place["stack"]]
    assert "pass_token" in run.stderr
    hints = [hint for hint in run.report["hints"] if "-g" in hint]
    assert len(hints) == 1
    assert "-g" in run.stderr


def test_stripped_build_has_calls_and_the_module(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build("ring.c", mpi, ("-O2", "-s")), "cycle")
    place = only_error(run, "deadlock")["locations"][0]
    assert (place["call"], Path(place["module"]).name) == ("MPI_Recv", "ring")

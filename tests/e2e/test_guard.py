"""--guard names the line that touches a pending buffer, and leaves the data beside it alone."""

from harness.cases import Case, clean, crash, for_each
from harness.command import Parlens, Run
from harness.mpis import Builder, Mpi

PROGRAM = "guarded.c"


def caught(choice: str, *says: str) -> Case:
    return Case(PROGRAM, choice, expect="buffer-modified", says=says)


def run_guarded(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> Run:
    return parlens.run("-n", case.ranks, "--guard", "--", *case.command(build, mpi))


@for_each(
    clean("pending_buffers.c"),
    caught("stack", "receive buffer of MPI_Irecv is read", "byte 200"),
    caught("send", "send buffer of MPI_Isend is written", "byte 396"),
    caught("copy", "is read"),
    caught("heap", "receive buffer of MPI_Irecv is written"),
    caught("column", "is read", "byte 1024"),
    caught("get", "origin buffer of MPI_Get is read"),
    caught("thread", "is read"),
    crash(PROGRAM, "crash"),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(run_guarded(parlens, build, case, mpi))


@for_each(clean(PROGRAM), clean(PROGRAM, "idle-thread"))
def test_only_threads_leave_a_gap(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = run_guarded(parlens, build, case, mpi)
    case.check(run)
    assert any("--guard" in gap for gap in run.report["gaps"]) == (case.choice == "idle-thread")


@for_each(clean(PROGRAM, "stack"))
def test_a_read_goes_unseen_without_it(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(clean("interleaved.c"), Case("interleaved.c", "inner", expect="buffer-modified"))
def test_vectors_may_load_the_gaps(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    program = build(case.program, mpi, ("-g", "-O3"))
    case.check(parlens.run("-n", case.ranks, "--guard", "--", program, case.choice))

"""The requests that one function loses are one finding."""

from harness.cases import Case, clean, for_each
from harness.command import Parlens, error_ids
from harness.mpis import Builder, Mpi

PROGRAM = "lost_requests.c"


@for_each(
    clean(PROGRAM),
    Case(PROGRAM, "no-wait", expect="request-misuse", outcome=None),
    Case(PROGRAM, "one-variable", expect="request-misuse", outcome=None),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(Case(PROGRAM, "two-slips"))
def test_two_functions_are_two_findings(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    assert error_ids(case.run(parlens, build, mpi).report) == ["request-misuse"] * 2

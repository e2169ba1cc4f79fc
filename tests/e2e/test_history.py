"""Faults that the run itself did not show: other choices of MPI's would hang it, or change its matches."""

from harness.cases import Case, clean, for_each
from harness.command import Parlens
from harness.mpis import Builder, Mpi


def potential(choice: str, *says: str) -> Case:
    return Case("buffering.c", choice, ranks=3, expect="potential-deadlock", says=says)


def race(choice: str) -> Case:
    return Case("races.c", choice, ranks=3, warns="message-race", says=("rank 1", "rank 2"))


@for_each(
    clean("buffering.c", ranks=3),
    potential("ring", "ranks 0-2", "10 x MPI_INT (40 bytes)"),
    potential("wait", "ranks 0-2", "MPI_Isend"),
    potential("tags", "tag 500", "tag 600"),
    potential("barrier", "MPI_Barrier"),
    potential("full-bcast", "MPI_Bcast"),
    potential("early-bcast", "MPI_Bcast blocked"),
    clean("races.c", ranks=3),
    *(race(choice) for choice in ("token", "tags", "bcast", "open", "standard")),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

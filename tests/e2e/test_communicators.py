"""Parlens follows communicators of every kind, and speaks of ranks as MPI_COMM_WORLD numbers them."""

from harness.cases import Case, clean, deadlock, for_each, mismatch
from harness.command import Parlens
from harness.mpis import Builder, Mpi

TAGS = ("500", "600")


@for_each(
    clean("communicators.c", ranks=3),
    deadlock("communicators.c", "dup", 0, ranks=3),
    deadlock("communicators.c", "idup", 0, ranks=3),
    deadlock("communicators.c", "after-idup", 0, ranks=3),
    deadlock("communicators.c", "split", 0, ranks=3),
    deadlock("communicators.c", "renumbered", 2, ranks=3, says=TAGS),
    deadlock("communicators.c", "create", 0, ranks=3),
    deadlock("communicators.c", "create-group", 0, ranks=3),
    clean("intercommunicators.c", ranks=3),
    deadlock("intercommunicators.c", "create", 0, ranks=3),
    deadlock("intercommunicators.c", "remote-tag", 2, ranks=3, says=TAGS),
    deadlock("intercommunicators.c", "bcast", 0, ranks=3),
    mismatch("intercommunicators.c", "root", ranks=3, says=("root",)),
    deadlock("intercommunicators.c", "merge", 0, ranks=3),
    deadlock("intercommunicators.c", "after-merge", 0, ranks=3),
    clean("topologies.c", ranks=3),
    deadlock("topologies.c", "cart-create", 0, ranks=3),
    deadlock("topologies.c", "shift", 1, ranks=3),
    deadlock("topologies.c", "cart-neighbours", 0, ranks=3),
    deadlock("topologies.c", "graph-neighbours", 0, ranks=3),
    deadlock("topologies.c", "dist-neighbours", 0, ranks=3),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

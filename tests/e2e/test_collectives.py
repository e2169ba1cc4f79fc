"""Collective calls as points where ranks wait, and as calls on which ranks must agree."""

from harness.cases import Case, clean, deadlock, for_each, mismatch
from harness.command import Parlens
from harness.mpis import MPICH, OPENMPI, Builder, Mpi


@for_each(
    clean("collectives.c"),
    deadlock("collectives.c", "bcast", 0),
    deadlock("collectives.c", "scatterv", 0),
    deadlock("collectives.c", "reduce", 0),
    deadlock("collectives.c", "barrier", 0),
    deadlock("collectives.c", "alltoallw", 0),
    deadlock("collectives.c", "scan", 0),
    clean("nonblocking_collectives.c"),
    deadlock("nonblocking_collectives.c", "last-of-many", 0),
    deadlock("nonblocking_collectives.c", "ibarrier", 0),
    clean("files.c"),
    deadlock("files.c", "open", 0),
    # Open MPI lets two ranks write without waiting for each other, and MPICH lets them sync.
    deadlock("files.c", "write-all", 0, mpis=(MPICH,)),
    deadlock("files.c", "sync", 0, mpis=(OPENMPI,)),
    deadlock("files.c", "close", 0),
    clean("windows.c"),
    deadlock("windows.c", "create", 0),
    deadlock("windows.c", "fence", 0),
    deadlock("windows.c", "free", 0),
    clean("mismatches.c", ranks=3),
    mismatch("mismatches.c", "call", 2, ranks=3, says=("MPI_Barrier", "MPI_Allreduce")),
    mismatch("mismatches.c", "nonblocking", 2, ranks=3, says=("MPI_Ibcast", "MPI_Bcast")),
    mismatch("mismatches.c", "order", 2, ranks=3, says=("MPI_Reduce", "MPI_Bcast")),
    mismatch("mismatches.c", "operation", 2, ranks=3, outcome="finished", says=("MPI_MAX", "MPI_SUM")),
    mismatch("mismatches.c", "root", 2, ranks=3, says=("root",)),
    deadlock("mismatches.c", "skips-barrier", 2, ranks=3, says=("MPI_Barrier",)),
    mismatch("mismatches.c", "skips-bcast", 2, ranks=3, outcome="finished", says=("MPI_Bcast",)),
    mismatch("large_counts.c", "operation", says=("MPI_MAX", "MPI_SUM"), mpis=(MPICH,)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

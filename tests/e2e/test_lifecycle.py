"""MPI before MPI_Init or after MPI_Finalize, and ranks that leave without MPI_Finalize."""

from harness.cases import Case, clean, for_each, lifecycle
from harness.command import Parlens
from harness.mpis import Builder, Mpi


@for_each(
    clean("lifecycle.c"),
    clean("lifecycle.c", "atexit"),
    lifecycle("lifecycle.c", "before-init", says=("MPI_Comm_rank", "MPI_Init")),
    lifecycle("lifecycle.c", "after-finalize", 1, says=("MPI_Barrier", "MPI_Finalize")),
    lifecycle("lifecycle.c", "return", 1, says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "all-return", says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "exit", 1, says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "quick-exit", 1, says=("MPI_Finalize",)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

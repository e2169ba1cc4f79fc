"""Threads are held to the level that MPI provides."""

from harness.cases import Case, clean, for_each
from harness.command import Parlens
from harness.mpis import Builder, Mpi

PROGRAM = "thread_levels.c"


def too_low(choice: str, *says: str, fix: str) -> Case:
    return Case(PROGRAM, choice, expect="thread-level", guilty=(0,), says=says, fix=fix)


@for_each(
    clean(PROGRAM),
    clean(PROGRAM, "harmless"),
    too_low("single", "MPI_Send", "MPI_THREAD_SINGLE", fix="MPI_Init_thread"),
    too_low("funneled", "MPI_Send", "MPI_THREAD_FUNNELED", fix="MPI_THREAD_SERIALIZED"),
    too_low("overlap", "MPI_Send", "inside MPI_Reduce_local", fix="MPI_THREAD_MULTIPLE"),
    too_low("finalize", "MPI_Finalize", fix="join"),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

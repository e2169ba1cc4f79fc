"""Which memory a call uses, and whether that memory is still the program's."""

from harness.cases import Case, clean, for_each
from harness.command import Parlens
from harness.mpis import Builder, Mpi

IN_PLACE = "in_place_blocks.c"
STRAY = "stray_memory.c"


@for_each(
    clean(IN_PLACE),
    *(Case(IN_PLACE, choice, expect="buffer-overlap") for choice in ("gather", "all", "read", "scatter")),
)
def test_own_block_in_place(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def overrun(choice: str, *says: str) -> Case:
    return Case(STRAY, choice, expect="buffer-overrun", says=says, outcome=None)


def freed(choice: str, *says: str) -> Case:
    return Case(STRAY, choice, expect="buffer-modified", says=says)


@for_each(
    clean(STRAY),
    overrun("heap-bytes", "224 bytes past the end", "heap block of 64 bytes"),
    overrun("static-bytes", "224 bytes past the end of 'table'"),
    overrun("at-end", "8 bytes past the end", "heap block of 32 bytes"),
    overrun("requests", "past the end", "heap block"),
    overrun("statuses", "1 byte past the end"),
    overrun("one-status", "past the end of 'single'"),
    freed("moved", "receive buffer of MPI_Irecv is freed"),
    freed("freed", "send buffer of MPI_Isend is freed"),
)
def test_stray_memory(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

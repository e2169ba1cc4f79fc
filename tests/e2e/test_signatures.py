"""Type signatures, compared between the two ends of a message and between the members of a collective."""

from typing import Any

from harness.cases import Case, clean, deadlock, for_each, mismatch, unmatched
from harness.command import Parlens
from harness.mpis import MPICH, Builder, Mpi

MESSAGES = "signatures.c"
COLLECTIVES = "collective_signatures.c"


def other_type(program: str, choice: str, **rest: Any) -> Case:
    return Case(program, choice, expect="type-mismatch", says=("MPI_FLOAT", "MPI_INT"), **rest)


def too_long(program: str, choice: str, *says: str, **rest: Any) -> Case:
    return Case(program, choice, expect="truncation", outcome=None, says=says, **rest)


def too_short(choice: str, *says: str) -> Case:
    return Case(COLLECTIVES, choice, ranks=3, expect="type-mismatch", outcome=None, says=says)


@for_each(
    clean(MESSAGES),
    *(other_type(MESSAGES, choice) for choice in ("basic", "probed", "first-in-line", "persistent", "pair")),
    *(other_type(MESSAGES, choice) for choice in ("contiguous", "vector", "indexed", "subarray", "darray")),
    Case(MESSAGES, "struct", expect="type-mismatch", says=("element 6",)),
    other_type(MESSAGES, "swapped", fix="order"),
    too_long(MESSAGES, "long", "7 x MPI_INT", "6 x MPI_INT"),
    too_long(MESSAGES, "long-wild", "7 x MPI_INT", "6 x MPI_INT"),
    too_long(MESSAGES, "longer-blocks", "14 x MPI_INT"),
    too_long(MESSAGES, "packed", "25 x MPI_PACKED"),
)
def test_messages(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean(COLLECTIVES, ranks=3),
    *(
        other_type(COLLECTIVES, choice, ranks=3, outcome=None)
        for choice in ("bcast", "reduce", "scatter", "in-place", "ialltoall", "groups")
    ),
    *(
        other_type(COLLECTIVES, choice, ranks=3, outcome=None)
        for choice in ("scatterv", "allgatherv", "alltoallw", "reduce-scatter")
    ),
    too_long(COLLECTIVES, "bcast-count", "4 x MPI_INT", "3 x MPI_INT", ranks=3),
    too_long(COLLECTIVES, "allreduce", "5 x MPI_INT", ranks=3),
    too_long(COLLECTIVES, "alltoallv", "rank 2 sends 5 x MPI_INT where rank 0", ranks=3),
    too_short("gather", "rank 2 sends 3 x MPI_INT where rank 0"),
    too_short("gatherv", "rank 2 sends 3 x MPI_INT where rank 0"),
    too_short("neighbours", "rank 2 sends 3 x MPI_INT where rank 0"),
    mismatch(COLLECTIVES, "lone-edge", ranks=3, says=("rank 1 has rank 2 as a destination",)),
    mismatch(COLLECTIVES, "periods", ranks=3, says=("periods",)),
    mismatch(COLLECTIVES, "file-size", ranks=3, says=("size", "1025")),
    too_short("silent-member", "rank 2 sends nothing where rank 0"),
)
def test_collectives(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("mpi4.c", mpis=(MPICH,)),
    other_type("mpi4.c", "planned-type", mpis=(MPICH,)),
    other_type("mpi4.c", "partitioned-type", mpis=(MPICH,)),
    other_type("mpi4.c", "large-type", mpis=(MPICH,)),
    deadlock("mpi4.c", "fewer-starts", mpis=(MPICH,)),
    deadlock("mpi4.c", "fewer-sends", mpis=(MPICH,)),
    clean("sessions.c", mpis=(MPICH,)),
    other_type("sessions.c", "type", mpis=(MPICH,)),
    deadlock("sessions.c", "tag", 1, mpis=(MPICH,)),
    unmatched("sessions.c", "extra", 0, mpis=(MPICH,)),
    Case("sessions.c", "rank", expect="invalid-argument", outcome=None, mpis=(MPICH,)),
)
def test_calls_of_mpi_4(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("chance_wildcards.c"),
    Case("chance_wildcards.c", "rank", expect="invalid-argument", outcome=None, says=("(rank - 1) % ranks",)),
    Case("chance_wildcards.c", "tag", expect="invalid-argument", says=("MPI_ANY_TAG",)),
)
def test_numbers_that_are_wildcards_by_chance(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

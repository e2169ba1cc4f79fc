"""One-sided communication: epochs, bounds and races."""

from harness.cases import Case, clean, deadlock, for_each
from harness.command import Parlens
from harness.mpis import MPICH, OPENMPI, Builder, Mpi


def fault(program: str, expect: str, choice: str, *says: str) -> Case:
    """Whether the library lets the job finish depends on the MPI."""
    return Case(program, choice, expect=expect, outcome=None, says=says)


def epoch(choice: str, *says: str, expect: str = "rma-sync") -> Case:
    return fault("window_epochs.c", expect, choice, *says)


def bounds(choice: str, *says: str, expect: str = "rma-sync") -> Case:
    return fault("window_bounds.c", expect, choice, *says)


def race(choice: str, *says: str) -> Case:
    return Case("window_races.c", choice, ranks=3, expect="rma-race", says=says)


@for_each(
    clean("window_epochs.c"),
    clean("window_epochs.c", "handled"),
    epoch("early", "outside any epoch"),
    epoch("late", "MPI_MODE_NOSUCCEED"),
    epoch("precede", "MPI_MODE_NOPRECEDE", "MPI_Put"),
    epoch("lone", "MPI_MODE_NOPRECEDE", "Rank 1 gives it and rank 0 does not"),
    epoch("no-put", "MPI_MODE_NOPUT"),
    epoch("mix", "MPI_Win_lock", "MPI_Win_fence is still open"),
    epoch("request", "MPI_Rget makes a request"),
    epoch("outside", "not in the group"),
    epoch("wait", "without MPI_Win_post"),
    epoch("complete", "without MPI_Win_start"),
    epoch("unlocked", "It names target 1, but the lock is on target 0"),
    epoch("flush", "MPI_Win_flush", "It names target 0"),
    epoch("twice", "locked already"),
    epoch("unlock", "without MPI_Win_lock"),
    epoch("free", "MPI_Win_free", "MPI_Win_lock_all is still open"),
    epoch("finalize", "still open at MPI_Finalize"),
    epoch("size", "size -1", expect="invalid-argument"),
    epoch("unit", "displacement unit 0", expect="invalid-argument"),
    epoch("assertion", "assertion 1048576", expect="invalid-argument"),
    epoch("lock-type", "lock type -1", expect="invalid-argument"),
)
def test_epochs(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("window_bounds.c"),
    bounds("past", "bytes 32 to 35 of rank 1's window, which has 32 bytes"),
    bounds("strided", "bytes 24 to 35"),
    bounds("unattached", "has not attached"),
    bounds("detached", "has detached"),
    bounds("negative", "displacement -1", expect="invalid-argument"),
    bounds("type", "MPI_INT at the origin", "MPI_FLOAT at the target", expect="type-mismatch"),
    bounds("long", "12 bytes", "room for 8", expect="truncation"),
)
def test_bounds_and_signatures(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("window_races.c", ranks=3),
    race("edge", "Ranks 1 and 2", "byte 8 of rank 0's window", "between the same two fences"),
    race("columns", "byte 16"),
    race("operations", "MPI_MAX on MPI_INT", "MPI_SUM on MPI_INT"),
    race("post", "in one exposure epoch"),
    race("locks", "under shared locks"),
    race("flush", "no flush between them"),
    race("late", "Ranks 1 and 2"),
)
def test_races(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("window_waits.c", "slow"),
    deadlock("window_waits.c", "no-post", 0, 1, says=("to call MPI_Win_post",), fix="MPI_Win_post"),
    deadlock(
        "window_waits.c", "no-start", 0, says=("for rank 1 to call MPI_Win_complete",), fix="MPI_Win_start"
    ),
    deadlock("window_waits.c", "locks", 0, 1, says=("to release its lock",), fix="one order"),
)
def test_waits(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("window_updates.c", ranks=3),
    clean("window_updates.c", "polled", ranks=3),
    Case("window_updates.c", "shared", expect="rma-race", says=("can be lost",), fix="MPI_Fetch_and_op"),
    Case("window_updates.c", "all", ranks=3, expect="rma-race", says=("byte 0 of rank 0's window",)),
)
def test_updates(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    clean("window_ring.c", ranks=3),
    Case("window_ring.c", "same-side", ranks=3, expect="rma-sync", says=("no MPI_Win_post",), mpis=(MPICH,)),
    deadlock("window_ring.c", "same-side", 0, 1, 2, ranks=3, fix="MPI_Win_post", mpis=(OPENMPI,)),
)
def test_groups_pair_up(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))

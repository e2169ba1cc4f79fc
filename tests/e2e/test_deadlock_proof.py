"""A deadlock is reported when nothing can release it, and only then. The report names its root."""

import os
import signal
import time

from harness.cases import Case, assert_silent, clean, deadlock, for_each, only_error
from harness.command import Parlens
from harness.gate import LONG_SECONDS, hold
from harness.mpis import Builder, Mpi
from harness.processes import becomes_true, is_stopped

TAGS = ("500", "600")


@for_each(
    clean("ring.c", ranks=3),
    deadlock("ring.c", "cycle", 0, 1, 2, ranks=3),
    clean("near_miss.c", ranks=3),
    deadlock("near_miss.c", "tag", 1, ranks=3, says=TAGS, fix="tag"),
    deadlock("near_miss.c", "source", 1, ranks=3, says=("rank 0", "rank 2"), fix="source"),
    deadlock("near_miss.c", "communicator", 1, ranks=3, says=("MPI_COMM_WORLD",), fix="communicator"),
    clean("slow_rank.c", "barrier", ranks=3),
    clean("slow_rank.c", "wildcard", ranks=3),
    deadlock("slow_rank.c", "no-wildcard", 0, ranks=3),
    clean("slow_rank.c", "waitany", ranks=3),
    deadlock("slow_rank.c", "no-waitany", 0, 1, ranks=3),
    clean("slow_rank.c", "buffered", ranks=3),
    deadlock("slow_rank.c", "not-buffered", ranks=3),
    clean("slow_rank.c", "reduction", ranks=3),
    clean("slow_rank.c", "finalize", ranks=3),
    clean("finalize_callback.c", "slow"),
    deadlock("finalize_callback.c", "tag", 1, says=TAGS),
    clean("threads.c", "late-sender"),
    deadlock("threads.c", "sender-gone", 0, 1),
    clean("threads.c", "late-main"),
    deadlock("threads.c", "joined", 0, 1),
    clean("funneled.c"),
    deadlock("funneled.c", "cycle", 0, 1),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(deadlock("ring.c", "bystander", 0, 1, ranks=3))
def test_deadlock_of_some_ranks_while_another_computes(
    parlens: Parlens, build: Builder, case: Case, mpi: Mpi
) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    assert 2 not in only_error(run, "deadlock")["ranks"]


@for_each(deadlock("near_miss.c", "tag", 1, ranks=8))
def test_victims_are_folded_into_a_range(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    victims = only_error(run, "deadlock")["victims"]
    assert [(place["call"], place["ranks"]) for place in victims] == [
        ("MPI_Allreduce", [0, 2, 3, 4, 5, 6, 7])
    ]
    assert "0,2-7" in run.stderr


def test_stopped_rank_is_no_deadlock(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = hold(parlens, build("gate.c", mpi), options=("--stall-after", 1))
    os.kill(job.pids[1], signal.SIGSTOP)
    assert becomes_true(lambda: is_stopped(job.pids[1]))
    # Now both ranks are inside MPI, and neither moves.
    job.release()
    time.sleep(LONG_SECONDS)
    assert job.process.running
    assert is_stopped(job.pids[1]), "taking its stack must not wake the rank"
    os.kill(job.pids[1], signal.SIGCONT)
    assert_silent(parlens.finish(job.process))

"""Faults that the run itself did not show: other choices of MPI's would hang it, or change its matches."""

import os
from collections.abc import Iterator

import pytest
from harness.cases import Case, clean, deadlock, for_each
from harness.command import Parlens, error_ids
from harness.mpis import OPENMPI, Builder, Mpi


def potential(choice: str, *says: str) -> Case:
    return Case("buffering.c", choice, ranks=3, expect="potential-deadlock", says=says)


def race(choice: str) -> Case:
    return Case("races.c", choice, ranks=3, warns="message-race", says=("rank 1", "rank 2"))


@for_each(
    clean("buffering.c", ranks=3),
    potential("ring", "ranks 0-2", "10 x MPI_INT (40 bytes)"),
    potential("wait", "ranks 0-2", "MPI_Isend"),
    potential("tags", "tag 500", "tag 600"),
    potential("both-ways"),
    deadlock("buffering.c", "bcast-to-receive", ranks=3, says=("not by a receive",)),
    potential("barrier", "MPI_Barrier"),
    potential("full-bcast", "MPI_Bcast"),
    potential("early-bcast", "MPI_Bcast blocked"),
    clean("races.c", ranks=3),
    *(race(choice) for choice in ("token", "tags", "bcast", "open", "standard", "other-tag")),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@pytest.fixture
def one_core() -> Iterator[None]:
    """With an idle core, the history would be taken during the run."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.usefixtures("one_core")
def test_a_long_history_is_cut_short_and_says_so(parlens: Parlens, build: Builder) -> None:
    run = parlens.run("-n", 1, build("late_mismatch.c", OPENMPI))
    assert error_ids(run.report) == ["deadlock"]
    assert "--reanalyse" in run.report["gaps"][0]
    whole = parlens.report("run", "--reanalyse")
    assert (sorted(error_ids(whole)), whole["gaps"]) == (["deadlock", "type-mismatch"], [])


def test_thorough_checks_the_whole_history(parlens: Parlens, build: Builder) -> None:
    run = parlens.run("-n", 1, "--thorough", build("late_mismatch.c", OPENMPI))
    assert (sorted(error_ids(run.report)), run.report["gaps"]) == (["deadlock", "type-mismatch"], [])

"""Requests, and the buffers that MPI owns while they are pending."""

from typing import Any

from harness.cases import Case, assert_names_marked_lines, clean, for_each
from harness.command import Parlens
from harness.mpis import MPICH, Builder, Mpi

REQUESTS = "request_misuse.c"
BUFFERS = "pending_buffers.c"


def misuse(choice: str, *says: str, **rest: Any) -> Case:
    return Case(REQUESTS, choice, expect="request-misuse", outcome=None, says=says, **rest)


def invalid(choice: str, *says: str) -> Case:
    return Case(REQUESTS, choice, expect="invalid-argument", outcome=None, says=says)


def overlap(choice: str, *says: str) -> Case:
    return Case(BUFFERS, choice, expect="buffer-overlap", says=says)


def modified(choice: str, *says: str) -> Case:
    return Case(BUFFERS, choice, expect="buffer-modified", says=says)


@for_each(
    clean(REQUESTS),
    misuse("overwritten", "MPI_Isend is overwritten"),
    misuse("short-count", "count 2 stops short"),
    misuse("never", "MPI_Irecv is never completed"),
    misuse("only-cancelled", "cancelled, but never completed"),
    misuse("twice", "elements 0 and 1"),
    misuse("stale", "a copy of a request"),
    misuse("restart", "still active"),
    misuse("not-persistent", "MPI_Issend, which is not persistent"),
    misuse("free-collective", "MPI_Ibarrier"),
    misuse("ready-early", "not been started", mpis=(MPICH,)),
    misuse("ready-outside", "partition 4 of a request that has 4", mpis=(MPICH,)),
    invalid("negative", "count -1"),
    invalid("zero", "zero as element 0"),
    invalid("null-flag", "null pointer for its flag"),
    invalid("free-null", "MPI_REQUEST_NULL"),
    invalid("unattached", "20 bytes", "no buffer is attached"),
    invalid("no-room", "the attached buffer has"),
    invalid("attach-twice", "another buffer"),
    misuse("ready-twice", "partition 2, which is ready already", mpis=(MPICH,)),
    clean(BUFFERS),
    clean(BUFFERS, "many-apart"),
    overlap("rows", "share 4 bytes", "byte 60 of the pending"),
    overlap("blocking", "receive buffer of MPI_Recv", "send buffer of a pending MPI_Isend"),
    overlap("columns", "By their datatypes"),
    overlap("started", "MPI_Send_init", "MPI_Recv_init"),
    overlap("collective", "MPI_Bcast", "MPI_Iallreduce"),
    overlap("many", "MPI_Sendrecv"),
    overlap("gets", "origin buffer of a pending MPI_Get"),
    modified("put", "MPI_Put", "MPI_Win_fence"),
    modified("cell", "changed before MPI_Waitall"),
    modified("persistent", "MPI_Send_init"),
    modified("middle", "changed"),
    modified("unmapped", "freed"),
    modified("returned", "function that has returned"),
    modified("late", "changed"),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(Case(REQUESTS, "leak"))
def test_an_unfreed_persistent_request_is_only_a_warning(
    parlens: Parlens, build: Builder, case: Case, mpi: Mpi
) -> None:
    run = case.run(parlens, build, mpi)
    [finding] = run.report["findings"]
    assert (run.status, finding["id"], finding["severity"]) == (0, "resource-leak", "warning")
    assert_names_marked_lines(finding, case.program, case.choice)


@for_each(misuse("unready", "partition 3 is never made ready", mpis=(MPICH,)))
def test_a_wait_for_unready_partitions_is_explained(
    parlens: Parlens, build: Builder, case: Case, mpi: Mpi
) -> None:
    case.check(parlens.run("-n", case.ranks, "--timeout", 5, "--", *case.command(build, mpi)))

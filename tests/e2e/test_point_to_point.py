"""Deadlocks and lost messages in every kind of point-to-point call."""

from harness.cases import Case, clean, deadlock, for_each, unmatched
from harness.command import Parlens
from harness.mpis import MPICH, Builder, Mpi

TAGS = ("500", "600")


@for_each(
    clean("send_modes.c"),
    deadlock("send_modes.c", "send", 0, 1),
    deadlock("send_modes.c", "ssend", 0, 1),
    deadlock("send_modes.c", "isend", 0, 1),
    deadlock("send_modes.c", "issend", 0, 1),
    deadlock("send_modes.c", "buffer-detach", 0, 1),
    deadlock("send_modes.c", "ibsend", 1, says=TAGS),
    deadlock("send_modes.c", "rsend", 1),
    deadlock("send_modes.c", "sendrecv", 1, says=TAGS),
    deadlock("send_modes.c", "replace", 1, says=TAGS),
    deadlock("send_modes.c", "self", 1),
    deadlock("wildcards.c", "any-source", 0, ranks=3),
    deadlock("wildcards.c", "any-tag", 0, ranks=3),
    deadlock("wildcards.c", "taken", 0, ranks=3),
    clean("probes.c"),
    deadlock("probes.c", "probe", 1, says=TAGS),
    deadlock("probes.c", "mprobe", 1, says=TAGS),
    deadlock("probes.c", "removed", 1),
    clean("persistent.c"),
    deadlock("persistent.c", "not-started", 1),
    deadlock("persistent.c", "wait-first", 0, 1),
    clean("cancel.c"),
    deadlock("cancel.c", "in-time", 0),
    deadlock("cancel.c", "too-late", 1),
    clean("completion.c"),
    deadlock("completion.c", "wait", 1, says=("501",)),
    deadlock("completion.c", "waitall", 1, says=("501",)),
    deadlock("completion.c", "waitany", 1, says=("501",)),
    deadlock("completion.c", "waitsome", 1, says=("501",)),
    deadlock("completion.c", "copies", 1, says=("501",)),
    clean("large_counts.c", mpis=(MPICH,)),
    deadlock("large_counts.c", "tag", 1, says=TAGS, mpis=(MPICH,)),
    clean("unmatched.c"),
    unmatched("unmatched.c", "last", says=("500",)),
    unmatched("unmatched.c", "every", says=("500",)),
    unmatched("unmatched.c", "only-probed", says=("600",)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(clean("wildcards.c", ranks=3))
def test_racing_wildcards_only_get_a_warning(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    assert (run.status, [finding["id"] for finding in run.report["findings"]]) == (0, ["message-race"])

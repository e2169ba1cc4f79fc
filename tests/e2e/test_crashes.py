"""A crash names its signal, its rank and its line, and not the ranks that the launcher then kills."""

import os
import signal

from harness.cases import Case, clean, crash, for_each, frames, only_error, words
from harness.command import Parlens
from harness.gate import hold
from harness.mpis import KILL_PAUSE, Builder, Mpi


@for_each(
    clean("crashes.c", ranks=3),
    crash("crashes.c", "segv", 1, ranks=3, says=("SIGSEGV",)),
    crash("crashes.c", "fpe", 1, ranks=3, says=("SIGFPE",)),
    crash("crashes.c", "abort", 1, ranks=3, says=("SIGABRT",)),
    crash("crashes.c", "inside-mpi", 1, ranks=3, says=("SIGSEGV",)),
    crash("crashes.c", "sigkill", 1, ranks=3, says=("SIGKILL",)),
    crash("crashes.c", "mpi-abort", 1, ranks=3, outcome="aborted", says=("MPI_Abort", "73")),
    Case("handled_errors.c", "fatal", expect="invalid-argument", outcome="aborted", says=("MPI_Send",)),
    crash("halo.cpp", "uncaught", 1, says=("SIGABRT",)),
    crash("own_handler.c", "elsewhere", 1, says=("SIGSEGV",)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    assert all(finding["ranks"] == [1] for finding in run.report["findings"])


@for_each(crash("crashes.c", "overflow", 1, ranks=3, says=("SIGSEGV",)))
def test_stack_overflow_names_the_recursion(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    finding = only_error(run, "crash")
    assert finding["locations"][0]["function"] == "descend"
    assert len(frames(finding)) < 1000


def test_rank_killed_inside_mpi_is_told_from_the_launchers_victims(
    parlens: Parlens, build: Builder, mpi: Mpi
) -> None:
    # Let Open MPI end the other ranks as it does for users.
    del parlens.shell.env[KILL_PAUSE]
    job = hold(parlens, build("gate.c", mpi), ranks=4)
    os.kill(job.pids[2], signal.SIGKILL)
    run = parlens.finish(job.process)
    finding = only_error(run, "crash")
    assert finding["ranks"] == [2]
    assert "SIGKILL" in words(finding)
    assert run.report["outcome"] == "crashed"

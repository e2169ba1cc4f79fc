"""Polling for what can never come is a stall while the job runs, and an error once the job is ended."""

import signal

from harness.cases import Case, assert_names_marked_lines, clean, for_each, only_error, words
from harness.command import FOUND_ERROR, RUN_DIRECTORY, Parlens, Run
from harness.mpis import MPICH, OPENMPI, Builder, Mpi

NEVER = "That can never come"
# A stall is shown only after the polls have been measured for longer than the proof needs.
STALL_SECONDS = "1.2"


def livelock(
    program: str, choice: str, *says: str, ranks: int = 2, mpis: tuple[Mpi, ...] = (OPENMPI, MPICH)
) -> Case:
    return Case(program, choice, ranks, "livelock", outcome="killed", says=says, mpis=mpis)


def end_after(parlens: Parlens, build: Builder, case: Case, mpi: Mpi, text: str) -> Run:
    process = parlens.start("-n", case.ranks, "--stall-after", STALL_SECONDS, *case.command(build, mpi))
    process.await_text(text)
    process.signal(signal.SIGTERM)
    return parlens.finish(process)


@for_each(
    livelock("polling.c", "tag", "tag 500 from rank 0", "tag 600", "blocked in MPI_Barrier", ranks=3),
    livelock("polling.c", "sleeps", "blocked in MPI_Barrier"),
    livelock("polling.c", "yields", "rank 0 has called MPI_Finalize", mpis=(MPICH,)),
    livelock("polling.c", "mutual", "ranks 0-1 poll", mpis=(OPENMPI,)),
    livelock("polling.c", "several", "MPI_Ibarrier", "MPI_Improbe for tag 501", mpis=(MPICH,)),
    livelock("completion.c", "testall", "tag 501", mpis=(MPICH,)),
    livelock("completion.c", "testany", "tag 501", mpis=(OPENMPI,)),
)
def test_livelock(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = end_after(parlens, build, case, mpi, NEVER)
    assert run.stderr.index("warning[stall]") < run.stderr.index("error[livelock]")
    assert len(run.report["findings"]) == 1
    case.check(run)
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


@for_each(
    Case("polling.c", "works", says=("computes between its polls",)),
    Case("polling.c", "busy-peer", says=("running outside MPI",), mpis=(MPICH,)),
    Case("polling.c", "own-thread", says=("other threads",), mpis=(OPENMPI,)),
    Case("polling.c", "peer-thread", says=("polling in vain",), mpis=(MPICH,)),
    # On a busy machine its reading of the clock may pass for computing.
    Case("polling.c", "has-deadline", says=("so no livelock is proven",), mpis=(OPENMPI,)),
    Case("polling.c", "unknown-request", says=("polling in vain",), mpis=(MPICH,)),
)
def test_unproven_polling_stays_a_stall(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = end_after(parlens, build, case, mpi, "warning[stall]")
    (finding,) = run.report["findings"]
    assert (finding["id"], run.status) == ("stall", 128 + signal.SIGTERM)
    assert case.says[0] in words(finding)
    assert NEVER not in run.stderr


@for_each(clean("polling.c"))
def test_same_program_with_the_message(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def test_ctrl_c_that_also_reaches_the_launcher(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    process = parlens.start("-n", 2, "--stall-after", STALL_SECONDS, build("polling.c", mpi), "sleeps")
    process.await_text(NEVER)
    process.signal_group(signal.SIGINT)
    run = parlens.finish(process)
    assert_names_marked_lines(only_error(run, "livelock"), "polling.c", "sleeps")
    assert run.status == FOUND_ERROR

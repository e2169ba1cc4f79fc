"""Ctrl-C, SIGTERM and --timeout report where every rank stands. --on-deadlock hold keeps the job."""

import shutil
import signal
import time

import pytest
from harness.cases import assert_silent, deadlock, lines_in, marked_lines, only_error
from harness.command import RUN_DIRECTORY, TIMED_OUT, Parlens, Run, error_ids
from harness.gate import LONG_SECONDS, await_gate, hold
from harness.mpis import Builder, Mpi
from harness.processes import descendants, is_alive, on_terminal

RANKS = 3
CONTROL_C = "\x03"


def assert_says_where_ranks_stand(run: Run, launcher_was_signalled: bool = False) -> None:
    standing = run.report["standing"]
    assert sorted(rank for place in standing for rank in place["ranks"]) == list(range(RANKS))
    assert all(place["note"] for place in standing)
    (waiting,) = [place for place in standing if place["call"] == "MPI_Sendrecv"]
    assert waiting["ranks"] == [1, 2]
    assert lines_in("gate.c", [waiting]) == marked_lines("VICTIM", "gate.c", "held")
    (reading,) = [place for place in standing if place["ranks"] == [0]]
    # Such a launcher may kill the rank before anybody has unwound its stack.
    assert launcher_was_signalled or "keep_gate" in [frame["function"] for frame in reading["stack"]]
    assert f"gate.c:{waiting['line']}" in run.stdout + run.stderr
    assert error_ids(run.report) == []


def assert_interrupted(run: Run, number: int, launcher_was_signalled: bool = False) -> None:
    assert (run.status, run.report["outcome"]) == (128 + number, "killed")
    assert_says_where_ranks_stand(run, launcher_was_signalled)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_signal_to_the_process_group(parlens: Parlens, build: Builder, mpi: Mpi, number: int) -> None:
    job = hold(parlens, build("gate.c", mpi), ranks=RANKS)
    job.process.signal_group(number)
    assert_interrupted(parlens.finish(job.process), number, launcher_was_signalled=True)


def test_sigterm_to_parlens_ends_ranks_that_ignore_it(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = hold(parlens, build("gate.c", mpi), "stubborn", ranks=RANKS)
    job.process.signal(signal.SIGTERM)
    assert_interrupted(parlens.finish(job.process), signal.SIGTERM)


def test_control_c_on_a_terminal(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    command = [parlens.path, "run", "-o", RUN_DIRECTORY, "--color", "never", "-n", str(RANKS)]
    job = await_gate(parlens.shell.start(*on_terminal(*command, build("gate.c", mpi))))
    job.process.send(CONTROL_C)
    assert_interrupted(parlens.finish(job.process), signal.SIGINT, launcher_was_signalled=True)


def test_typed_input_reaches_the_job(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    command = on_terminal(parlens.path, "run", "-o", RUN_DIRECTORY, "-n", 2, build("gate.c", mpi))
    job = await_gate(parlens.shell.start(*command))
    job.release()
    assert_silent(parlens.finish(job.process))


def test_timeout(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    # On a slow machine the time may be up before the job has reached its gate.
    for seconds in (2, 8, 32):
        shutil.rmtree(parlens.shell.folder / RUN_DIRECTORY, ignore_errors=True)
        result = parlens("run", "-o", RUN_DIRECTORY, "-n", RANKS, "--timeout", seconds, build("gate.c", mpi))
        if "ready" in result.stdout:
            break
    run = Run(result.status, result.stdout, result.stderr, parlens.report())
    assert (run.status, run.report["outcome"]) == (TIMED_OUT, "timeout")
    assert_says_where_ranks_stand(run)


def test_timeout_that_is_not_reached(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    assert_silent(parlens.run("-n", 2, "--timeout", 3600, build("ring.c", mpi)))


def test_deadlock_ends_the_job_before_the_timeout(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, "--timeout", 3600, "--on-deadlock", "kill", build("ring.c", mpi), "cycle")
    deadlock("ring.c", "cycle", 0, 1).check(run)


def test_hold_keeps_a_deadlocked_job_until_it_is_interrupted(
    parlens: Parlens, build: Builder, mpi: Mpi
) -> None:
    process = parlens.start("-n", 2, "--on-deadlock", "hold", build("ring.c", mpi), "cycle")
    process.await_text("error[deadlock]")
    job = descendants(process.pid)
    time.sleep(LONG_SECONDS)
    assert process.running
    assert sum(map(is_alive, job)) > 2, "the launcher and both ranks"
    assert process.stderr.count("error[deadlock]") == 1
    process.signal_group(signal.SIGINT)
    only_error(parlens.finish(process), "deadlock")

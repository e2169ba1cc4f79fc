"""--max-size drops a run's oldest events, and none of its findings or totals."""

import os
import shlex
import signal
from pathlib import Path

import pytest
from harness.cases import assert_silent, lines_in, marked_lines
from harness.command import RUN_DIRECTORY, USAGE_ERROR, Json, Parlens, Run, messages
from harness.hosts import Cluster
from harness.mounts import Mounts
from harness.mpis import MPICH, OPENMPI, Builder, Mpi
from harness.processes import Process, becomes_true, descendants, is_alive, name_of

PROGRAM = "long_run.c"
MAX_SIZE = 1024 * 1024
BOUNDED = ("-n", 3, "--max-size", "1M")
HISTORY = {"type-mismatch", "potential-deadlock", "message-race"}
# No potential deadlock is reported of a job that hung or lost a rank.
UNFINISHED = HISTORY - {"potential-deadlock"}
DROPPED = "no longer stored"


def size_of(folder: Path) -> int:
    """0 if a file came or went while they were measured."""
    try:
        paths = list(folder.iterdir())
        size = sum(path.stat().st_size for path in paths)
        return size if paths == list(folder.iterdir()) else 0
    except FileNotFoundError:
        return 0


def assert_finds(report: Json, expected: set[str]) -> None:
    assert sorted(finding["id"] for finding in report["findings"]) == sorted(expected)
    for finding in report["findings"]:
        lines = marked_lines("HERE", PROGRAM, finding["id"])
        assert lines
        assert lines <= lines_in(PROGRAM, finding["locations"])
    assert any(DROPPED in gap for gap in report["gaps"])


def run_bounded(parlens: Parlens, folder: Path, program: Path, *arguments: str) -> Run:
    process = parlens.start(*BOUNDED, program, *arguments)
    sizes = []

    def has_ended() -> bool:
        sizes.append(size_of(folder / RUN_DIRECTORY))
        return not process.running

    assert becomes_true(has_ended)
    run = parlens.finish(process)
    assert 0 < max(*sizes, size_of(folder / RUN_DIRECTORY)) <= MAX_SIZE
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report
    return run


def test_a_correct_run_keeps_its_totals(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    program = build(PROGRAM, mpi)
    run = run_bounded(parlens, tmp_path, program, "sound-window", "middle")
    assert_silent(run)
    assert [DROPPED in gap for gap in run.report["gaps"]] == [True]

    parlens("run", "-n", 3, "-o", "whole", "--max-size", "unlimited", program, "sound-window", "middle")
    whole = parlens.report("whole")
    assert whole["calls"] == run.report["calls"]
    assert [path.name for path in (tmp_path / "whole").glob("events*")] == ["events.log"]
    assert size_of(tmp_path / "whole") > MAX_SIZE


@pytest.mark.parametrize(
    ("mpi", "fault", "when", "expected"),
    [
        (OPENMPI, "history", "early", HISTORY),
        (MPICH, "history", "middle", HISTORY),
        (OPENMPI, "history", "late", HISTORY),
        (MPICH, "leftovers", "early", {"unmatched-message", "resource-leak"}),
        (OPENMPI, "window", "middle", {"rma-race"}),
    ],
    ids=lambda value: "" if isinstance(value, set) else str(value),
)
def test_findings_outlive_their_events(
    parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi, fault: str, when: str, expected: set[str]
) -> None:
    assert_finds(run_bounded(parlens, tmp_path, build(PROGRAM, mpi), fault, when).report, expected)


@pytest.mark.parametrize("first_ranks", [2, 3])
def test_a_second_job_is_followed_from_a_checkpoint(
    parlens: Parlens, build: Builder, first_ranks: int
) -> None:
    first = [*OPENMPI.launcher(first_ranks), build("ring.c", OPENMPI)]
    second = [*OPENMPI.launcher(3), build(PROGRAM, OPENMPI), "history", "late"]
    script = "; ".join(shlex.join(map(str, job)) for job in (first, second))
    assert_finds(parlens.run("--max-size", "1M", "--", "sh", "-c", script).report, HISTORY)


def test_a_job_that_hung_keeps_its_finding_when_the_history_starts_again(
    parlens: Parlens, build: Builder
) -> None:
    first = [*OPENMPI.launcher(2), build("uneven_bcast.c", OPENMPI)]
    second = [*OPENMPI.launcher(3), build(PROGRAM, OPENMPI), "history", "late"]
    script = "; ".join(shlex.join(map(str, job)) for job in (first, second))
    findings = parlens.run("--max-size", "1M", "--", "sh", "-c", script).report["findings"]
    assert {finding["id"] for finding in findings} == HISTORY | {"truncation"}


def test_a_late_deadlock_is_proven(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    run = run_bounded(parlens, tmp_path, build(PROGRAM, mpi), "history", "early", "hang")
    assert_finds(run.report, UNFINISHED | {"deadlock"})
    (tmp_path / RUN_DIRECTORY / "findings.json").unlink()
    assert parlens.report() == run.report


def test_a_run_on_two_hosts_is_trimmed(parlens: Parlens, build: Builder, cluster: Cluster) -> None:
    cluster.boot(2)
    # Early: a later first wildcard restarts the history, which skips what was under way at a checkpoint.
    command = [*cluster.launcher(OPENMPI, 2), build(PROGRAM, OPENMPI), "history", "early", "hang"]
    report = parlens.run("--max-size", "1M", "--", *command).report
    assert_finds(report, UNFINISHED | {"deadlock"})
    assert len(report["nodes"]) == 2
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == report


def start_sleeper(parlens: Parlens, build: Builder, mounts: Mounts, when: str) -> Process:
    # Nobody may be left to tidy up, so the run gets a /dev/shm of its own.
    mounts.tmpfs("/dev/shm")
    process = parlens.start(*BOUNDED, build(PROGRAM, OPENMPI), "history", when, "sleep")
    assert becomes_true(lambda: process.stdout.count("asleep") == 3)
    return process


@pytest.mark.parametrize("when", ["early", "late"])
def test_a_killed_run_gives_its_findings(
    parlens: Parlens, build: Builder, mounts: Mounts, tmp_path: Path, when: str
) -> None:
    process = start_sleeper(parlens, build, mounts, when)
    family = [process.pid, *descendants(process.pid)]
    process.kill_with_descendants()
    assert becomes_true(lambda: not any(map(is_alive, family)))
    assert not (tmp_path / RUN_DIRECTORY / "findings.json").exists()
    report = parlens.report()
    assert report["outcome"] == "killed"
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == report
    # Whether the ranks are seen to have died depends on how soon they go.
    report["findings"] = [finding for finding in report["findings"] if finding["id"] != "potential-deadlock"]
    assert_finds(report, UNFINISHED)


def test_a_trimmed_run_outlives_its_agent(parlens: Parlens, build: Builder, mounts: Mounts) -> None:
    process = start_sleeper(parlens, build, mounts, "early")
    (agent,) = [pid for pid in descendants(process.pid) if name_of(pid) == "parlens-agent"]
    os.kill(agent, signal.SIGKILL)
    process.await_text("the agent died")
    process.signal(signal.SIGTERM)
    found = {finding["id"] for finding in parlens.finish(process).report["findings"]}
    assert found >= UNFINISHED


@pytest.mark.parametrize("size", ["", "0", "1023K", "-1G", "1X", "G", "1e9", "1 G", "1.2.3M", "99999999T"])
def test_a_bad_size_is_refused(parlens: Parlens, tmp_path: Path, size: str) -> None:
    result = parlens("run", "-o", RUN_DIRECTORY, f"--max-size={size}", "true")
    assert result.status == USAGE_ERROR
    assert "at least 1M" in messages(result)[0]
    assert not (tmp_path / RUN_DIRECTORY).exists()


@pytest.mark.parametrize("size", ["1048576", "1024k", "1.5G", "20MB", "1GiB", "2T"])
def test_a_size_may_be_written_in_several_ways(parlens: Parlens, size: str) -> None:
    result = parlens("run", "-o", RUN_DIRECTORY, "--max-size", size, "true")
    assert "nothing was checked" in messages(result)[0]

"""A cut or damaged run directory still gives a report, which admits the gap and invents nothing."""

import json
import os
import random
import shutil
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness.cases import Case, clean, deadlock
from harness.command import RUN_DIRECTORY, Json, Parlens, error_ids, messages
from harness.gate import hold
from harness.mounts import Mounts
from harness.mpis import MPICH, OPENMPI, Builder, Mpi
from harness.processes import Result, becomes_true, descendants, is_alive, name_of

TRIMMED = Path(__file__).resolve().parents[1] / "fixtures/format-2/trimmed"
SEED = 2718
OFFSETS = 30
STORED: tuple[str, ...] = ()
REANALYSED = ("--reanalyse",)

# Each file, and the reports that cannot be made whole without it.
NEEDED_BY = {
    "run.json": (STORED, REANALYSED),
    "events.log": (REANALYSED,),
    "sources.json": (REANALYSED,),
    "findings.json": (STORED,),
}


@dataclass(frozen=True)
class Recording:
    parlens: Parlens
    folder: Path
    error_ids: list[str]

    def reports_with(self, name: str, content: bytes | None) -> Iterator[tuple[Result, Json]]:
        """Report on a copy with one file changed or missing. Yields the reports that needed that file."""
        copy = self.folder.with_name("copy")
        for options in (STORED, REANALYSED):
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(self.folder, copy)
            if content is None:
                (copy / name).unlink()
            else:
                (copy / name).write_bytes(content)
            result = self.parlens("report", copy, "--format", "json", *options)
            assert result.status == 0
            report = json.loads(result.stdout)
            assert error_ids(report) in ([], self.error_ids)
            if options in NEEDED_BY[name]:
                yield result, report


@pytest.fixture(
    params=[(clean("communicators.c", ranks=3), OPENMPI), (deadlock("completion.c", "waitall"), MPICH)],
    ids=["correct", "deadlock"],
)
def recording(request: pytest.FixtureRequest, parlens: Parlens, build: Builder, tmp_path: Path) -> Recording:
    case: Case = request.param[0]
    run = case.run(parlens, build, request.param[1])
    case.check(run)
    return Recording(parlens, tmp_path / RUN_DIRECTORY, error_ids(run.report))


def offsets(size: int) -> list[int]:
    return sorted({0, 1, size - 1, *random.Random(SEED).choices(range(size), k=OFFSETS)})


@pytest.mark.parametrize("name", NEEDED_BY)
def test_file_cut_at_any_byte(recording: Recording, name: str) -> None:
    content = (recording.folder / name).read_bytes()
    # JSON loses nothing with its last newline.
    size = len(content.rstrip() if name.endswith(".json") else content)
    for offset in offsets(size):
        for _, report in recording.reports_with(name, content[:offset]):
            assert report["gaps"], f"cut at byte {offset} of {size}"


def test_events_with_a_changed_byte(recording: Recording) -> None:
    content = (recording.folder / "events.log").read_bytes()
    for offset in offsets(len(content)):
        damaged = bytearray(content)
        damaged[offset] ^= 0x55
        for result, report in recording.reports_with("events.log", bytes(damaged)):
            assert report["gaps"], f"byte {offset} of {len(content)} changed"
            assert len(messages(result)) <= 1


def test_files_overwritten_with_noise(recording: Recording) -> None:
    for name in NEEDED_BY:
        content = (recording.folder / name).read_bytes()
        kept = len(content) // 2
        noise = random.Random(SEED).randbytes(len(content) - kept)
        for result, report in recording.reports_with(name, content[:kept] + noise):
            assert report["gaps"], name
            assert len(messages(result)) == 1, name


def test_files_that_were_never_written(recording: Recording) -> None:
    whole = recording.parlens.report()
    for _, report in recording.reports_with("events.log", None):
        assert report["gaps"]
    # While the binary is still there, these two can be made again.
    for name in ("sources.json", "findings.json"):
        for _, report in recording.reports_with(name, None):
            assert error_ids(report) == recording.error_ids
            assert report["gaps"] or report == whole, name


@pytest.mark.parametrize(
    ("name", "survives"), [("events.log", "deadlock"), ("events.log.6", None)], ids=["summary", "segment"]
)
def test_damaged_file_of_a_trimmed_run(
    parlens: Parlens, tmp_path: Path, name: str, survives: str | None
) -> None:
    folder = tmp_path / RUN_DIRECTORY
    shutil.copytree(TRIMMED, folder)
    whole = parlens.report(folder, *REANALYSED)
    content = (folder / name).read_bytes()

    def check() -> None:
        report = parlens.report(folder, *REANALYSED)
        # The program has a potential deadlock too, which the real one hides.
        assert set(error_ids(report)) <= {*error_ids(whole), "potential-deadlock"}
        assert survives is None or survives in error_ids(report)
        assert set(report["gaps"]) - set(whole["gaps"])

    for offset in offsets(len(content)):
        (folder / name).write_bytes(content[:offset])
        check()
        damaged = bytearray(content)
        damaged[offset] ^= 0x55
        (folder / name).write_bytes(damaged)
        check()
    (folder / name).unlink()
    check()


def test_parlens_killed_together_with_the_job(
    parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi
) -> None:
    # Nobody is left to tidy up, so this run gets a /dev/shm of its own.
    mounts.tmpfs("/dev/shm")
    job = hold(parlens, build("gate.c", mpi))
    job.process.kill_with_descendants()
    report = parlens.report()
    assert (report["outcome"], error_ids(report)) == ("killed", [])
    assert report["gaps"]


def test_job_outlives_its_agent(parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi) -> None:
    shared_memory = mounts.tmpfs("/dev/shm")
    job = hold(parlens, build("gate.c", mpi), "chatter")
    (agent,) = [pid for pid in descendants(job.process.pid) if name_of(pid) == "parlens-agent"]
    os.kill(agent, signal.SIGKILL)
    job.release()
    run = parlens.finish(job.process)
    assert run.stdout.endswith("done\n")
    assert error_ids(run.report) == []
    assert run.report["gaps"]
    assert list(shared_memory.iterdir()) == []


def test_agent_clears_up_after_a_killed_parlens(
    parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi
) -> None:
    shared_memory = mounts.tmpfs("/dev/shm")
    job = hold(parlens, build("gate.c", mpi))
    processes = descendants(job.process.pid)
    job.process.signal(signal.SIGKILL)
    assert becomes_true(lambda: not any(map(is_alive, processes)))
    report = parlens.report()
    assert (report["outcome"], error_ids(report)) == ("killed", [])
    assert list(shared_memory.iterdir()) == []

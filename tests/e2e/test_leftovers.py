"""However a run ends, it leaves no process and no file but its run directory."""

import os
import signal
from collections.abc import Callable
from pathlib import Path

import pytest
from harness.cases import assert_silent
from harness.command import FOUND_ERROR, RUN_DIRECTORY, TIMED_OUT, Parlens
from harness.gate import HeldJob, hold
from harness.mounts import Mounts
from harness.mpis import KILL_PAUSE, Builder, Mpi
from harness.processes import descendants, is_alive

ENDINGS: dict[str, Callable[[HeldJob], None]] = {
    "finished": HeldJob.release,
    "control-c": lambda job: job.process.signal_group(signal.SIGINT),
    "sigterm": lambda job: job.process.signal(signal.SIGTERM),
    "rank-killed": lambda job: os.kill(job.pids[1], signal.SIGKILL),
}


@pytest.fixture
def shared_memory(parlens: Parlens, mounts: Mounts) -> Path:
    """A /dev/shm that nothing else on the machine uses, with Open MPI's usual pauses."""
    del parlens.shell.env[KILL_PAUSE]
    return mounts.tmpfs("/dev/shm")


def assert_no_files_left(parlens: Parlens, shared_memory: Path) -> None:
    assert list(shared_memory.iterdir()) == []
    assert list(Path(parlens.shell.env["TMPDIR"]).glob("parlens*")) == []
    assert [path.name for path in parlens.shell.folder.iterdir()] == [RUN_DIRECTORY]


@pytest.mark.parametrize("ending", ENDINGS)
def test_held_job(parlens: Parlens, build: Builder, shared_memory: Path, mpi: Mpi, ending: str) -> None:
    job = hold(parlens, build("gate.c", mpi))
    processes = descendants(job.process.pid)
    assert list(shared_memory.glob("parlens-*"))
    ENDINGS[ending](job)
    job.process.wait()
    assert not any(map(is_alive, processes))
    assert_no_files_left(parlens, shared_memory)


@pytest.mark.parametrize(
    ("program", "fault", "seconds", "status"),
    [
        ("ring.c", "cycle", 3600, FOUND_ERROR),
        ("crashes.c", "mpi-abort", 3600, FOUND_ERROR),
        ("stalls.c", "spins", 2, TIMED_OUT),
    ],
)
def test_failing_job(
    parlens: Parlens,
    build: Builder,
    shared_memory: Path,
    mpi: Mpi,
    program: str,
    fault: str,
    seconds: int,
    status: int,
) -> None:
    result = parlens("run", "-o", RUN_DIRECTORY, "-n", 2, "--timeout", seconds, build(program, mpi), fault)
    assert result.status == status
    assert_no_files_left(parlens, shared_memory)


def test_ring_folder_can_be_moved(
    parlens: Parlens, build: Builder, shared_memory: Path, tmp_path: Path, mpi: Mpi
) -> None:
    rings = tmp_path / "rings"
    rings.mkdir()
    parlens.shell.env["PARLENS_RING_DIR"] = str(rings)
    job = hold(parlens, build("gate.c", mpi))
    assert list(rings.glob("parlens-*"))
    assert not list(shared_memory.glob("parlens-*"))
    job.release()
    assert_silent(parlens.finish(job.process))
    assert list(rings.iterdir()) == []


def test_one_runs_end_does_not_touch_another(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = hold(parlens, build("gate.c", mpi))
    assert parlens("run", "-o", "other", "-n", 2, build("ring.c", mpi), "cycle").status == FOUND_ERROR
    job.release()
    assert_silent(parlens.finish(job.process))

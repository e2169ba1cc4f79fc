"""Compiles the workloads and runs them: plain, under Parlens or under EZTrace."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent
ONE_MACHINE = WORKLOADS.parent / "scripts" / "one-machine.env"
MPIS = ("openmpi", "mpich")
RANKS = 2
RUN_DIRECTORY = "run"
ERROR_FOUND = 66
TIME_LIMIT = ("timeout", "--foreground", "--kill-after=10s", "300s")


class JobError(Exception):
    """A command did not end as it should, so it gives no figure."""


class Tool(Enum):
    PLAIN = "plain"
    PARLENS = "Parlens"
    EZTRACE = "EZTrace"


@dataclass(frozen=True)
class Setup:
    parlens: Path
    mpi: str
    folder: Path
    repeats: int
    loop_seconds: float


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float


def is_installed(mpi: str) -> bool:
    return all(shutil.which(f"{command}.{mpi}") for command in ("mpicc", "mpiexec"))


def installed_tools() -> list[Tool]:
    return [tool for tool in Tool if tool is not Tool.EZTRACE or shutil.which("eztrace")]


def job_environment() -> dict[str, str]:
    environment = dict(os.environ)
    for line in ONE_MACHINE.read_text().splitlines():
        if line and not line.startswith("#"):
            name, value = line.split("=", 1)
            environment[name] = value
    # Open MPI's session files would otherwise put the disk into the start-up time.
    environment["TMPDIR"] = "/dev/shm"
    environment["OMP_NUM_THREADS"] = "1"
    # Yielding when idle is for oversubscribed machines, and would hide a tool's cost.
    environment.pop("OMPI_MCA_mpi_yield_when_idle", None)
    if os.geteuid() == 0:
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return environment


@contextmanager
def scratch_folder(setup: Setup) -> Iterator[Path]:
    """A folder for one job, deleted straight after it: a trace can take a gigabyte."""
    with tempfile.TemporaryDirectory(dir=setup.folder) as folder:
        yield Path(folder)


def start(command: list[str], folder: Path) -> subprocess.Popen[str]:
    """Start a command under the time limit, with both of its output streams in one pipe."""
    return subprocess.Popen(
        [*TIME_LIMIT, *command],
        cwd=folder,
        env=job_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def check_status(command: list[str], status: int, output: str, expected: int = 0) -> None:
    if status != expected:
        raise JobError(f"{shlex.join(command)} exited with {status}, not {expected}:\n{output}")


def run(command: list[str], folder: Path, expected: int = 0) -> Finished:
    started = time.monotonic()
    with start(command, folder) as process:
        output, _ = process.communicate()
    seconds = time.monotonic() - started
    check_status(command, process.returncode, output, expected)
    return Finished(output, seconds)


def compile_workload(setup: Setup, name: str) -> str:
    program = setup.folder / f"{name}-{setup.mpi}"
    if not program.exists():
        run(
            [f"mpicc.{setup.mpi}", "-O2", "-g", str(WORKLOADS / f"{name}.c"), "-o", str(program)],
            setup.folder,
        )
    return str(program)


def job_command(setup: Setup, tool: Tool, program: list[str]) -> list[str]:
    """Every tool gets the same launcher command, so that ranks are placed alike."""
    launcher = [f"mpiexec.{setup.mpi}", "-n", str(RANKS)]
    if tool is Tool.PARLENS:
        return [str(setup.parlens), "run", "-o", RUN_DIRECTORY, "--", *launcher, *program]
    if tool is Tool.EZTRACE:
        return [*launcher, "eztrace", "-t", setup.mpi, *program]
    return [*launcher, *program]


def report_command(setup: Setup) -> list[str]:
    return [str(setup.parlens), "report", RUN_DIRECTORY, "--format", "json"]


def recorded_calls(setup: Setup, folder: Path) -> int:
    """The calls in the folder's run. A run with gaps did less work than it should, and is refused."""
    report = json.loads(run(report_command(setup), folder).output)
    # The pass after the job may stop early: that leaves the recording whole.
    if any(not gap.startswith("to save time") for gap in report["gaps"]):
        raise JobError(f"the recording has gaps: {report['gaps']}")
    return int(report["calls"])

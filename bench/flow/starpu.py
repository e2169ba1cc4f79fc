"""Builds the StarPU peers, and finds the settings under which each is fastest."""

import shutil
import subprocess
from dataclasses import dataclass

from bench import jobs
from bench.flow import programs
from bench.flow.contest import compute_seconds, run_afresh
from bench.jobs import RANKS, Setup

PACKAGE = "starpumpi-1.3"
# Debian builds StarPU for this one.
MPI = "openmpi"
# Work stealing that keeps data local, one queue by priority, and earliest finish by measured costs.
SCHEDULERS = ("lws", "prio", "dmdas")
CALIBRATING_SCHEDULER = "dmdas"


@dataclass(frozen=True)
class Tuning:
    scheduler: str
    # StarPU's thread for MPI spins on the core of the rank's worker, unless MPI yields.
    yields: bool = False

    def __str__(self) -> str:
        return self.scheduler + (", yielding" if self.yields else "")


def is_installed() -> bool:
    if not jobs.is_installed(MPI) or not shutil.which("pkg-config"):
        return False
    return subprocess.run(["pkg-config", "--exists", PACKAGE], check=False).returncode == 0


def command(setup: Setup, name: str, sizes: list[int], ranks: int, tuning: Tuning) -> list[str]:
    """On as many workers in all as the other ways have ranks."""
    options = jobs.run(["pkg-config", "--cflags", "--libs", PACKAGE], setup.folder).output.split()
    options += programs.link_kernels(setup.folder)
    program = programs.build_peer(setup, f"mpicc.{MPI}", [f"{name}_starpu", "starpu_job"], options)
    settings: dict[str, object] = {
        "STARPU_HOME": setup.folder,
        "STARPU_SILENT": 1,
        "STARPU_NOPENCL": 0,
        "STARPU_NCPU": RANKS // ranks,
        "STARPU_SCHED": tuning.scheduler,
    }
    launcher = []
    if ranks > 1:
        launcher = [f"mpiexec.{MPI}", "-n", str(ranks)]
        # Each rank keeps the core that the launcher gave it.
        settings |= {"STARPU_WORKERS_NOBIND": 1, "OMPI_MCA_mpi_yield_when_idle": int(tuning.yields)}
    return programs.with_settings(settings, [*launcher, program, *map(str, sizes)])


def tune(setup: Setup, name: str, sizes: list[int], ranks: int) -> Tuning:
    def seconds(tuning: Tuning) -> float:
        return compute_seconds(run_afresh(setup, command(setup, name, sizes, ranks, tuning)))

    # In one process, as two would damage each other's files of measurements.
    run_afresh(setup, command(setup, name, sizes, 1, Tuning(CALIBRATING_SCHEDULER)))
    yieldings = (False, True) if ranks > 1 else (False,)
    return min((Tuning(scheduler, yields) for scheduler in SCHEDULERS for yields in yieldings), key=seconds)

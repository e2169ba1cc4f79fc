"""The MPI libraries under test: their launchers, their settings, and programs built for them."""

import os
from dataclasses import dataclass
from pathlib import Path

from harness.processes import Argument, Shell

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
COMPILERS = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}
DEBUG_BUILD = ("-g", "-O0")

# Open MPI pauses this many seconds between the signals with which it ends a job.
KILL_PAUSE = "OMPI_MCA_odls_base_sigkill_timeout"

# One machine, loopback only, a quick start and a quick end.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm,pt2pt",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    KILL_PAUSE: "0",
    "HWLOC_COMPONENTS": "-opencl,-gl,-pci,-linuxio",
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
}


@dataclass(frozen=True)
class Mpi:
    name: str
    launcher_options: tuple[str, ...]

    def __str__(self) -> str:
        return self.name

    def launcher(self, ranks: int) -> list[Argument]:
        return [f"mpiexec.{self.name}", *self.launcher_options, "-n", ranks]


OPENMPI = Mpi("openmpi", ("--oversubscribe", "--bind-to", "none"))
MPICH = Mpi("mpich", ())
MPIS = (OPENMPI, MPICH)


def environment(temporary_folder: Path) -> dict[str, str]:
    """The environment of every command, without the caller's preferences that would change a report."""
    dropped = ("NO_COLOR", "PARLENS_RING_DIR", "CXX", "CC", "CXX_FLAGS", "CXXFLAGS", "CFLAGS", "LDFLAGS")
    inherited = {name: value for name, value in os.environ.items() if name not in dropped}
    fixed = {"TMPDIR": str(temporary_folder), "TERM": "xterm", "SHELL": "/bin/sh", "LC_ALL": "C.UTF-8"}
    no_init_file = {"XDG_CONFIG_HOME": str(temporary_folder), "XDG_STATE_HOME": str(temporary_folder)}
    return inherited | SETTINGS | fixed | no_init_file


class Builder:
    """Compiles each program once for each MPI and set of flags."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def __call__(self, program: str, mpi: Mpi, flags: tuple[str, ...] = DEBUG_BUILD) -> Path:
        source = PROGRAMS / program
        binary = self._shell.folder / (mpi.name + "".join(flags)) / source.stem
        if not binary.exists():
            binary.parent.mkdir(exist_ok=True)
            self._shell.output(f"{COMPILERS[source.suffix]}.{mpi}", *flags, "-pthread", source, "-o", binary)
        return binary

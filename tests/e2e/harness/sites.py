"""A site with MPIs from conda-forge and a read-only Parlens without built-in probes.

Its user is not root, and has no headers of libunwind or xxHash.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness.command import Parlens
from harness.mpis import PROGRAMS, environment
from harness.processes import Shell

NOBODY = 65534
# A first download, or three compilers on a busy machine.
SLOW_SECONDS = 600

ONE_MACHINE = {
    "OMPI_MCA_btl": "self,sm",
    "OMPI_MCA_osc": "sm,rdma",
    "FI_PROVIDER": "shm",
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "1",
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT": "16",
}

# Open MPI 5 cannot be told to keep to loopback, so it is given no other network.
PRIVATE_NETWORK_AND_MEMORY = 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"'


@dataclass(frozen=True)
class SiteMpi:
    name: str
    package: str
    wrapper: str
    library: str

    def __str__(self) -> str:
        return self.name


OPENMPI_5 = SiteMpi("openmpi5", "openmpi", "mpicc", "libmpi.so.40")
MPICH_5 = SiteMpi("mpich5", "mpich", "mpicc", "libmpi.so.12")
STANDARD_ABI = SiteMpi("abi", "mpich", "mpicc_abi", "libmpi_abi.so.1")
SITE_MPIS = (OPENMPI_5, MPICH_5, STANDARD_ABI)


def as_confined_user() -> list[str]:
    confined = ["--net", "--mount", "sh", "-c", PRIVATE_NETWORK_AND_MEMORY, "sh"]
    if os.geteuid() == 0:
        return ["unshare", *confined, "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    without_powers = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]
    return ["unshare", "--map-current-user", "--keep-caps", *confined, *without_powers]


class Site:
    """All of it lies in `folder`, which any user may enter."""

    def __init__(self, folder: Path, build_folder: Path) -> None:
        self.folder = folder
        self._admin = Shell(folder, environment(folder))
        self._users: list[Shell] = []
        self._install_mpis(build_folder / "conda")
        self._install_parlens(build_folder)
        self.home = self._users_folder("home")
        self._missing_headers = folder / "missing-headers"
        self._missing_headers.mkdir()
        for name in ("libunwind.h", "xxhash.h"):
            (self._missing_headers / name).write_text("#error the site lacks this header\n")

    def _install_mpis(self, cache: Path) -> None:
        assert shutil.which("micromamba"), "these tests fetch MPIs from conda-forge with micromamba"
        for package in sorted({mpi.package for mpi in SITE_MPIS}):
            self._admin.output(
                *("micromamba", "create", "--quiet", "--yes", "--root-prefix", cache),
                *("--prefix", self.folder / package, "--override-channels", "--channel", "conda-forge"),
                f"{package}=5",
                limit=SLOW_SECONDS,
            )

    def _install_parlens(self, build_folder: Path) -> None:
        self.whole_parlens = self.folder / "first place"
        self._admin.output("cmake", "--install", build_folder, "--prefix", self.whole_parlens)
        self.parlens = Path(shutil.copytree(self.whole_parlens, self.folder / "second place"))
        for family in ("openmpi", "mpich"):
            (self.parlens / f"lib/parlens/libparlens-{family}.so").unlink()
        self._admin.output("chmod", "-R", "a=rX", self.parlens)

    def _users_folder(self, name: str) -> Path:
        folder = self.folder / name
        folder.mkdir()
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        return folder

    def prefix(self, mpi: SiteMpi) -> Path:
        return self.folder / mpi.package

    def mpicc(self, mpi: SiteMpi) -> Path:
        return self.prefix(mpi) / "bin" / mpi.wrapper

    def program(self, name: str, mpi: SiteMpi) -> Path:
        binary = self.folder / f"{Path(name).stem}-{mpi}"
        if not binary.exists():
            compiler = ["env", "OMPI_CC=gcc", "MPICH_CC=gcc", self.mpicc(mpi), "-g", "-pthread"]
            self._admin.output(*compiler, PROGRAMS / name, f"-Wl,-rpath,{self.prefix(mpi)}/lib", "-o", binary)
        return binary

    def log_in(self) -> Parlens:
        """The user's command, in a new folder, with nothing of the MPIs on PATH."""
        folder = self._users_folder(f"work-{len(self._users)}")
        settings = environment(self._users_folder(f"tmp-{len(self._users)}")) | ONE_MACHINE
        settings |= {"HOME": str(self.home), "CPATH": str(self._missing_headers)}
        settings["PATH"] = f"{self.parlens}/bin:/usr/bin:/bin:/usr/sbin"
        for name in ("XDG_DATA_HOME", "PARLENS_PROBE_DIR"):
            settings.pop(name, None)
        self._users.append(Shell(folder, settings, as_confined_user()))
        return Parlens(self.parlens / "bin/parlens", self._users[-1])

    def close(self) -> None:
        for shell in self._users:
            shell.close()
        self._admin.output("chmod", "-R", "u+w", self.parlens)
        self._admin.close()

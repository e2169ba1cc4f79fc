"""LuNA programs under test. Each is built once for the whole session, if it stays at one path."""

from pathlib import Path

from harness.mpis import PROGRAMS, Mpi
from harness.processes import Argument

LUNA_PROGRAMS = PROGRAMS / "luna"

# The status of a program whose user code does not compile or link.
NOT_BUILT = 126


def on_ranks(ranks: int, mpi: Mpi) -> list[Argument]:
    """The options of `parlens run` that start a dataflow program with this MPI."""
    return ["-n", ranks, "--mpi", mpi.name]


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def line_of(path: Path, text: str) -> int:
    """The number of the one line that holds `text`."""
    [number] = [number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line]
    return number

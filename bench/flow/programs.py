"""Builds the dataflow workloads and their peers, and gives the commands that run them."""

import functools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import jobs
from bench.jobs import JobError, Setup

SOURCES = Path(__file__).resolve().parent
KERNEL_FLAGS = ("-O3", "-march=native", "-g", "-shared", "-fPIC")
PEER_FLAGS = ("-O2", "-g")


def with_settings(settings: dict[str, object], command: list[str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in settings.items()), *command]


@functools.cache
def link_kernels(folder: Path) -> tuple[str, ...]:
    """Build the kernels, and return the options that link a program with them."""
    sources = sorted(map(str, (SOURCES / "kernels").glob("*.c")))
    jobs.run(["gcc", *KERNEL_FLAGS, *sources, "-lm", "-o", "libkernels.so"], folder)
    return (f"-L{folder}", "-lkernels", f"-Wl,-rpath,{folder}")


def build_peer(setup: Setup, compiler: str, names: list[str], options: list[str]) -> str:
    program = setup.folder / f"{names[0]}-{compiler}"
    if not program.exists():
        sources = [str(SOURCES / "peers" / f"{name}.c") for name in names]
        jobs.run([compiler, *PEER_FLAGS, *sources, *options, "-o", str(program)], setup.folder)
    return str(program)


def luna(
    setup: Setup, name: str, sizes: list[int], ranks: int = 1, threads: int = 1, script: Path | None = None
) -> list[str]:
    """With a script, the program runs under the debugger."""
    settings: dict[str, object] = {
        "PARLENS_CACHE": setup.folder / "cache",
        "CXX_FLAGS": f"-I{SOURCES / 'kernels'}",
        "LDFLAGS": " ".join(link_kernels(setup.folder)),
        "PARLENS_FLOW_THREADS": threads,
    }
    launch = ["-n", str(ranks), "--mpi", setup.mpi] if ranks > 1 else []
    program = [str(SOURCES / "luna" / f"{name}.fa"), *map(str, sizes)]
    command = ["debug", "--batch", str(script)] if script else ["run"]
    return with_settings(
        settings, [str(setup.parlens), *command, "-o", jobs.RUN_DIRECTORY, *launch, *program]
    )


@contextmanager
def working_folder(setup: Setup) -> Iterator[Path]:
    """Empty for each job, but always of one name: a build with options is cached for its directory."""
    folder = setup.folder / "work"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def warm_up(setup: Setup, luna_command: list[str]) -> None:
    """Fill the cache of built programs, and make sure that the run is recorded."""
    with working_folder(setup) as folder:
        jobs.run(luna_command, folder)
        if jobs.recorded_calls(setup, folder) == 0:
            raise JobError("nothing was recorded")


def openmp(setup: Setup, name: str, sizes: list[int], threads: int) -> list[str]:
    program = build_peer(setup, "gcc", [f"{name}_omp"], ["-fopenmp"])
    return with_settings({"OMP_NUM_THREADS": threads}, [program, *map(str, sizes)])


def by_hand(setup: Setup, name: str, sizes: list[int]) -> list[str]:
    program = build_peer(setup, f"mpicc.{setup.mpi}", [f"{name}_mpi"], [*link_kernels(setup.folder)])
    return jobs.job_command(setup, jobs.Tool.PLAIN, [program, *map(str, sizes)])

"""Fixtures of the end-to-end tests. The command under test is $PARLENS, or build/bin/parlens."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness.across import Across
from harness.command import Parlens
from harness.hosts import Cluster
from harness.mounts import Mounts
from harness.mpis import MPIS, Builder, Mpi, environment
from harness.processes import Shell, adopt_orphans, end_leftovers

CHECKOUT = Path(__file__).resolve().parents[2]

# How long a process that has been sent SIGKILL may take to go.
DYING_SECONDS = 5.0


def pytest_configure(config: pytest.Config) -> None:
    """All tests share one cache of built LuNA programs, as workers inherit this. The caller may name one."""
    if "PARLENS_CACHE" not in os.environ:
        cache = tempfile.TemporaryDirectory(prefix="parlens-cache-")
        config.add_cleanup(cache.cleanup)
        os.environ["PARLENS_CACHE"] = cache.name


def pytest_sessionstart() -> None:
    adopt_orphans()


@pytest.fixture(params=MPIS, ids=str)
def mpi(request: pytest.FixtureRequest) -> Mpi:
    """Runs the test once with each MPI."""
    chosen: Mpi = request.param
    return chosen


@pytest.fixture(scope="session")
def build(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Builder]:
    """`build("ring.c", mpi)` is the path of programs/ring.c, compiled."""
    folder = tmp_path_factory.mktemp("programs")
    compiler_shell = Shell(folder, environment(folder))
    yield Builder(compiler_shell)
    compiler_shell.close()


@pytest.fixture
def shell(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shell]:
    """Runs commands in `tmp_path` under a time limit, and fails the test if they leave a process behind."""
    test_shell = Shell(tmp_path, environment(tmp_path_factory.mktemp("tmp")))
    yield test_shell
    test_shell.close()
    assert not end_leftovers(DYING_SECONDS), "processes were left behind"


@pytest.fixture
def mounts(shell: Shell) -> Mounts:
    return Mounts(shell)


@pytest.fixture
def cluster(shell: Shell, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    hosts = Cluster(shell, tmp_path_factory.mktemp("cluster"))
    yield hosts
    hosts.close()


@pytest.fixture(scope="session")
def parlens_path() -> Path:
    path = Path(os.environ.get("PARLENS", CHECKOUT / "build/bin/parlens")).resolve()
    assert path.is_file(), f"{path} does not exist: run make, or set PARLENS"
    return path


@pytest.fixture
def parlens(parlens_path: Path, shell: Shell) -> Parlens:
    return Parlens(parlens_path, shell)


@pytest.fixture
def across(parlens: Parlens, cluster: Cluster, build: Builder, mpi: Mpi) -> Across:
    return Across(parlens, cluster, build, mpi)

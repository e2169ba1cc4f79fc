"""A rank that the out-of-memory killer ends, in a real cgroup below the one that the tests run in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness.cases import assert_names_marked_lines, only_error, words
from harness.processes import becomes_true

LIMIT_MEBIBYTES = 128
CGROUPS = Path("/sys/fs/cgroup")


def own_memory_cgroup():
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    paths = {controllers: path.lstrip("/") for _, controllers, path in lines}
    if "memory" in paths:
        own = CGROUPS / "memory" / paths["memory"]
        return own if own.exists() else CGROUPS / "memory"
    # Version 2 lets only a cgroup without processes, or the root, hand a controller down.
    own = CGROUPS / paths[""]
    return own if own == CGROUPS else own.parent


@pytest.fixture
def confined() -> Iterator[list]:
    """The start of a command line that runs a program in a small cgroup, which all its ranks share."""
    cgroup = own_memory_cgroup() / f"parlens-test-{os.getpid()}"
    cgroup.mkdir()
    limit = LIMIT_MEBIBYTES << 20
    settings = {
        "memory.limit_in_bytes": limit,
        "memory.swappiness": 0,
        "memory.max": limit,
        "memory.swap.max": 0,
    }
    for name, value in settings.items():
        if (cgroup / name).exists():
            (cgroup / name).write_text(str(value))
    yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', cgroup / "cgroup.procs"]
    assert becomes_true(lambda: not (cgroup / "cgroup.procs").read_text())
    cgroup.rmdir()


def test_the_killer_is_named_with_the_limit_and_the_size(confined, parlens, build, mpi):
    run = parlens.run("--", *mpi.launcher(3), *confined, build("hunger.c", mpi), "devours")
    finding = only_error(run, "crash")
    assert finding["message"] == "rank 1 is killed by the out-of-memory killer"
    assert f"limited to {LIMIT_MEBIBYTES} MiB" in words(finding)
    held = re.search(r"It held (\d+) MiB", words(finding))
    assert held
    assert 0 < int(held[1]) < 2 * LIMIT_MEBIBYTES
    assert_names_marked_lines(finding, "hunger.c", "devours")
    assert parlens.report("run", "--reanalyse")["findings"] == run.report["findings"]


def test_a_plain_kill_stays_plain_though_the_killer_has_struck_beside_it(confined, parlens, build, mpi):
    run = parlens.run("--", *mpi.launcher(3), *confined, build("hunger.c", mpi), "killed-after-its-child")
    finding = only_error(run, "crash")
    assert finding["ranks"] == [1]
    assert "SIGKILL" in finding["message"]
    assert "memory" not in words(finding)

"""A LuNA program gives the same result however it is started."""

import functools

import pytest
from harness.across import assert_whole, node_facts
from harness.cases import assert_silent
from harness.command import USAGE_ERROR, Parlens, Run
from harness.hosts import Cluster
from harness.luna import LUNA_PROGRAMS, on_ranks
from harness.mpis import Mpi
from harness.slurm import Slurm, slurm_fixture  # noqa: F401

PARTS, STEPS, CELLS, MODULUS = 6, 4, 10000, 1009
SMOOTHING = LUNA_PROGRAMS / "smoothing/smoothing.fa"
# The label looks like an option and like another program, and must arrive as it is.
LABEL = "-n 'other.fa"
COMMAND = [SMOOTHING, PARTS, STEPS, LABEL]
NOT_FOUND = 127


@functools.cache
def checksum() -> int:
    blocks = [[(part * 31 + i) % MODULUS for i in range(CELLS)] for part in range(PARTS)]
    for _ in range(STEPS):
        neighbours = [(blocks[p - 1], blocks[p], blocks[(p + 1) % PARTS]) for p in range(PARTS)]
        blocks = [
            [(a + 2 * b + 3 * c) % MODULUS for a, b, c in zip(*three, strict=True)] for three in neighbours
        ]
    return sum(map(sum, blocks))


def expected(ranks: int) -> str:
    return f"{LABEL} {checksum()} on ranks 0..{ranks - 1}\n"


def assert_right(run: Run, ranks: int) -> None:
    assert (run.status, run.stdout) == (0, expected(ranks))
    assert (run.report["outcome"], run.report["ranks"]) == ("finished", ranks)
    assert_silent(run)


@pytest.mark.parametrize("options", [[], ["-n", 1, "--threads", 3]], ids=["plain", "one-rank"])
def test_one_rank_needs_no_launcher(parlens: Parlens, options: list[str]) -> None:
    parlens.shell.output(parlens.path, "run", "--build-only", SMOOTHING)
    trap = parlens.shell.folder / "tools/mpiexec"
    trap.parent.mkdir()
    trap.write_text("#!/bin/sh\nexit 1\n")
    trap.chmod(0o755)
    parlens.shell.env["PATH"] = f"{trap.parent}:{parlens.shell.env['PATH']}"
    assert_right(parlens.run(*options, *COMMAND), 1)


@pytest.mark.parametrize("ranks", [2, 4])
def test_several_ranks(parlens: Parlens, mpi: Mpi, ranks: int) -> None:
    assert_right(parlens.run(*on_ranks(ranks, mpi), *COMMAND), ranks)


def test_own_launcher(parlens: Parlens, mpi: Mpi) -> None:
    assert_right(parlens.run("--", *mpi.launcher(3), "env", "A=1", *COMMAND), 3)


def test_two_hosts(parlens: Parlens, cluster: Cluster, mpi: Mpi) -> None:
    cluster.boot()
    run = parlens.run("--", *cluster.launcher(mpi, 2), *COMMAND)
    assert_right(run, 4)
    assert_whole(run)
    assert node_facts(run, "ranks") == {"node1": [0, 1], "node2": [2, 3]}


def test_srun(parlens: Parlens, slurm: Slurm, mpi: Mpi) -> None:
    assert_right(parlens.run("--", *slurm.srun(mpi, 2), *COMMAND), 2)


def test_executable_runs_without_parlens(parlens: Parlens) -> None:
    executable = parlens.shell.output(parlens.path, "run", "--build-only", SMOOTHING).removesuffix("\n")
    assert list(parlens.shell.folder.iterdir()) == []
    assert parlens.shell.output(executable, *COMMAND[1:]) == expected(1)


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["missing.fa"], NOT_FOUND, "missing.fa: no such file"),
        (["--threads", 0, SMOOTHING], USAGE_ERROR, "--threads"),
        (["--memory-limit", "plenty", SMOOTHING], USAGE_ERROR, "'plenty'"),
        (["--cpp-dir", "nowhere", *COMMAND], USAGE_ERROR, "cannot look for user code in nowhere"),
        (["--cpp-source", "no.cpp", *COMMAND], USAGE_ERROR, "no.cpp, which is not a file"),
        (["-D", "N", "cat", "genome.fa"], USAGE_ERROR, "--define is for a LuNA program"),
    ],
)
def test_bad_command(parlens: Parlens, words: list[str], status: int, says: str) -> None:
    result = parlens("run", *words)
    assert (result.status, result.stdout) == (status, "")
    assert says in result.stderr
    assert list(parlens.shell.folder.iterdir()) == []


def test_ranks_that_cannot_reach_one_another_do_not_each_run_the_program(parlens: Parlens, mpi: Mpi) -> None:
    executable = parlens.shell.output(parlens.path, "run", "--build-only", SMOOTHING).removesuffix("\n")
    other = "mpich" if mpi.name == "openmpi" else "openmpi"
    result = parlens.shell.run(*mpi.launcher(2), "env", f"PARLENS_FLOW_MPI={other}", executable, *COMMAND[1:])
    assert (result.status != 0, result.stdout) == (True, "")
    assert "sees only one" in result.stderr

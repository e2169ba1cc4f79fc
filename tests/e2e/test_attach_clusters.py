"""`parlens attach --stacks` under Slurm, and for jobs on several hosts."""

import shutil
from collections.abc import Iterator

import pytest
from harness.command import PARLENS_FAILED, Json, Parlens
from harness.hosts import Cluster
from harness.mpis import MPICH, OPENMPI, Builder, Mpi
from harness.processes import Shell, becomes_true
from harness.slurm import Slurm, slurm_fixture  # noqa: F401
from harness.stacks import PROGRAM, Stacks, assert_rank_1_reads, await_pids, groups_in


@pytest.fixture
def stacks(parlens: Parlens) -> Stacks:
    return Stacks(parlens)


@pytest.fixture
def three_nodes(shell: Shell) -> Iterator[Slurm]:
    slurm = Slurm(shell, other_nodes=("far", "farther"))
    yield slurm
    slurm.close()


def line(*words: object) -> str:
    return " ".join(map(str, words))


def hosts_of(job: Json) -> list[str]:
    return [entry["host"].partition(".")[0] for entry in job["processes"]]


def refusal(stacks: Stacks, target: str) -> str:
    result = stacks.parlens("attach", "--stacks", target)
    assert (result.status, result.stdout) == (PARLENS_FAILED, "")
    return result.stderr


@pytest.mark.parametrize(("mpi", "launcher"), [(OPENMPI, "srun"), (MPICH, "mpiexec")], ids=str)
def test_batch_job(stacks: Stacks, slurm: Slurm, build: Builder, mpi: Mpi, launcher: str) -> None:
    command = slurm.srun(mpi, 3) if launcher == "srun" else mpi.launcher(3)
    job = slurm.submit(line(*command, build(PROGRAM, mpi), "read"), "-n", 3)
    pids = await_pids(lambda: slurm.output(job), 3)
    stacks.settle(f"job:{job}")

    targets = [f"job:{job}", pids[0], *([f"{job}.0"] if launcher == "srun" else [])]
    for target in targets:
        assert_rank_1_reads(stacks.job(target), 3)
    assert f"no running rank of Slurm job {job}.7" in refusal(stacks, f"{job}.7")

    stacks.release()
    assert slurm.await_end(job).endswith("done\n")
    assert "not running" in refusal(stacks, f"job:{job}")


def test_array_task_is_named_in_full(stacks: Stacks, slurm: Slurm, build: Builder) -> None:
    choice = "$(test $SLURM_ARRAY_TASK_ID = 4 && echo read)"
    script = line(*slurm.srun(MPICH, 2), build(PROGRAM, MPICH), choice)
    array = slurm.submit(script, "-n", 2, "--array=4-5", "--output=slurm-%A_%a.out")
    for task in (f"{array}_4", f"{array}_5"):
        await_pids(lambda task=task: slurm.output(task), 2)
        stacks.settle(task)

    assert_rank_1_reads(stacks.job(f"{array}_4"), 2)
    assert stacks.job(f"{array}_5.0")["outliers"] == []
    assert f"name one, such as {array}_" in refusal(stacks, f"job:{array}")
    assert "Slurm job 7 was not found" in refusal(stacks, "job:7")
    stacks.release()


def test_slurm_job_on_three_nodes(stacks: Stacks, three_nodes: Slurm, build: Builder) -> None:
    command = three_nodes.srun(MPICH, 3, "--nodes=3")
    process, pids = stacks.start(*command, build(PROGRAM, MPICH), "read", ranks=3)
    [job] = three_nodes.jobs()
    stacks.settle(job)

    for target in (job, process.pid, *pids[:2]):
        found = stacks.job(target)
        assert_rank_1_reads(found, 3)
        assert sorted(hosts_of(found)) == sorted(three_nodes.nodes)
    stacks.finish(process)


def test_two_hosts(stacks: Stacks, cluster: Cluster, build: Builder, mpi: Mpi) -> None:
    near, far = cluster.boot(2)
    shell = stacks.parlens.shell
    launch = ["sh", "-c", 'echo $$ >launcher; exec "$@"', "sh", *cluster.launcher(mpi, 2)]
    process, pids = stacks.start(*launch, build(PROGRAM, mpi), "read", ranks=4)
    launcher = (shell.folder / "launcher").read_text().strip()
    stacks.settle(launcher)

    for host, target in [(near, launcher), (near, pids[0]), (far, pids[3])]:
        shell.prefix = host.prefix
        job = stacks.job(target)
        assert_rank_1_reads(job, 4)
        assert hosts_of(job) == [near.name, near.name, far.name, far.name]
    stacks.finish(process)


def test_launcher_without_ranks_of_its_own(
    stacks: Stacks, cluster: Cluster, build: Builder, mpi: Mpi
) -> None:
    _, *others = cluster.boot(3)
    cluster.hosts = others
    launch = ["sh", "-c", 'echo $$ >launcher; exec "$@"', "sh", *cluster.launcher(mpi)]
    process, _ = stacks.start(*launch, build(PROGRAM, mpi), "read", ranks=2)
    launcher = (stacks.parlens.shell.folder / "launcher").read_text().strip()
    stacks.settle(launcher)

    job = stacks.job(launcher)

    assert_rank_1_reads(job, 2)
    assert hosts_of(job) == [host.name for host in others]
    stacks.finish(process)


def test_host_that_does_not_answer(stacks: Stacks, cluster: Cluster, build: Builder) -> None:
    _, far = cluster.boot(2)
    cluster.use_ssh()
    # The path of the command reaches the other host's shell as one word.
    shell = stacks.parlens.shell
    stacks = Stacks(Parlens(shutil.copy(stacks.parlens.path, shell.folder / "it's $here"), shell))
    process, pids = stacks.start(*cluster.launcher(MPICH, 2), build(PROGRAM, MPICH), "read", ranks=4)
    stacks.settle(pids[0])
    assert_rank_1_reads(stacks.job(pids[0]), 4)

    refused = stacks.text("--remote-shell", "sh -c 'echo no way in >&2'", pids[0])
    far.cut()
    report = stacks.report("--timeout", 2, pids[0])
    far.mend()

    assert f"gap: nothing came from {far.name}: no way in" in refused
    assert report["missing_nodes"] == [{"host": far.name, "reason": "no answer within 2.02 s"}]
    [job] = report["jobs"]
    assert (groups_in(job), job["missing"][0]["ranks"]) == ([[1], [0]], [2, 3])
    stacks.finish(process)
    assert becomes_true(lambda: not far.pids("it's $here"))

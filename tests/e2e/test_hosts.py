"""A job on several hosts gets the verdict that it would get on one, however its agents can report."""

import dataclasses
import json
import re
import shutil
import stat
from pathlib import Path

import pytest
from harness.across import Across, assert_whole, node_facts
from harness.cases import Case, assert_silent, clean, crash, deadlock, only_error
from harness.command import RUN_DIRECTORY, Parlens
from harness.mpis import MPICH, OPENMPI

STORED_RUN = Path(__file__).resolve().parents[1] / "fixtures/format-2/hosts"
CYCLE = deadlock("ring.c", "cycle", 0, 1)
HOURS_AHEAD = 3 * 3600
NANOSECONDS = 10**9


@pytest.mark.parametrize(
    "case",
    [
        clean("ring.c", ranks=4),
        deadlock("ring.c", "cycle", 0, 1, 2, 3, ranks=4),
        Case("signatures.c", "basic", expect="type-mismatch", says=("MPI_FLOAT", "MPI_INT")),
    ],
    ids=lambda case: case.choice or "correct",
)
def test_verdict(across: Across, case: Case) -> None:
    across.cluster.boot()
    run = across.check(case)
    ranks = list(range(case.ranks))
    assert node_facts(run, "ranks") == {"node1": ranks[: case.ranks // 2], "node2": ranks[case.ranks // 2 :]}
    assert node_facts(run, "transport") == {"node1": "local", "node2": "tcp"}
    assert across.parlens.report(RUN_DIRECTORY, "--reanalyse")["findings"] == run.report["findings"]


@pytest.mark.parametrize(
    "case",
    [
        crash("crashes.c", "segv", 1, ranks=3, says=("SIGSEGV", "on node2")),
        crash("crashes.c", "mpi-abort", 1, ranks=3, outcome="aborted", says=("MPI_Abort", "on node2")),
    ],
    ids=lambda case: case.choice,
)
def test_failure_comes_first_though_its_clock_is_ahead(across: Across, case: Case) -> None:
    across.cluster.boot(3, clock_offsets=[HOURS_AHEAD, 2 * HOURS_AHEAD, 0])
    run = across.parlens.run("--", *across.command(case))
    case.check(run)
    assert only_error(run, "crash")["ranks"] == [1]
    assert_whole(run)
    truth = {"node1": 0, "node2": -HOURS_AHEAD * NANOSECONDS, "node3": HOURS_AHEAD * NANOSECONDS}
    for node in run.report["nodes"]:
        assert abs(node["clock_offset_ns"] - truth[node["host"]]) <= node["clock_error_ns"] < NANOSECONDS


def test_blocked_tcp_leaves_the_shared_directory(across: Across) -> None:
    across.cluster.boot()
    across.cluster.block_tcp_but_for_mpi()
    assert node_facts(across.check(CYCLE), "transport")["node2"] == "directory"


def test_no_shared_directory_leaves_the_tree(across: Across) -> None:
    far = across.cluster.boot()[1]
    across.cluster.use_ssh()
    far.hide(across.parlens.shell.folder)
    assert node_facts(across.check(CYCLE), "transport")["node2"] == "tcp"
    assert list(far.path(across.parlens.shell.folder).iterdir()) == []


@pytest.mark.parametrize(
    ("mpi", "options"),
    [
        (OPENMPI, "-x MINE --tune tune"),
        (OPENMPI, "--mca mca_base_env_list MINE"),
        (MPICH, "-genvlist MINE,UCX_TLS,UCX_NET_DEVICES"),
    ],
    ids=str,
)
def test_script_keeps_its_own_choice_of_variables(across: Across, options: str) -> None:
    across.cluster.boot()
    shell = across.parlens.shell
    shell.env["MINE"] = "mine"
    (shell.folder / "tune").write_text("-x MINE\n")
    *launcher, program = map(str, across.command(Case("ring.c")))
    line = f"{' '.join(launcher)} {options} sh -c 'echo $MINE; exec {program}'"
    (shell.folder / "job.sh").write_text(f"{line}\n")
    output = shell.folder / "100% résumé #1"
    result = across.parlens("run", "-o", output, "--transport", "directory", "--", "sh", "job.sh")
    assert (result.status, result.stdout.count("mine")) == (0, 2)
    report = across.parlens.report(output)
    assert ([node["ranks"] for node in report["nodes"]], report["gaps"]) == ([[0], [1]], [])


def test_installation_whose_path_has_a_space(across: Across) -> None:
    across.cluster.boot()
    shell = across.parlens.shell
    shell.env["PARLENS_PROBE_DIR"] = "probes"
    prefix = shell.folder / "my tools"
    shutil.copytree(across.parlens.path.parents[1] / "lib/parlens", prefix / "lib/parlens")
    (prefix / "bin").mkdir()
    parlens = Parlens(Path(shutil.copy(across.parlens.path, prefix / "bin")), shell)
    run = dataclasses.replace(across, parlens=parlens).check(CYCLE)
    assert node_facts(run, "ranks") == {"node1": [0], "node2": [1]}

    shell.env["PARLENS_PROBE_DIR"] = "my probes"
    assert "other hosts will go unrecorded" in parlens("run", "--", *across.command(Case("ring.c"))).stderr


@pytest.mark.parametrize("mpi", [MPICH], ids=str)
def test_jobs_that_share_a_port_are_told_apart_on_every_host(across: Across) -> None:
    across.cluster.boot()
    across.parlens.shell.env["MPIEXEC_PORT_RANGE"] = "20000:20099"
    job = " ".join(map(str, across.command(Case("crashes.c", "mpi-abort"))))
    run = across.parlens.run("--", "sh", "-c", f"{job} first; {job} second")
    assert [(finding["id"], finding["ranks"]) for finding in run.report["findings"]] == [("crash", [1])] * 2
    assert run.report["ranks"] == 4
    assert_whole(run)


def test_run_on_one_node_opens_no_port(across: Across) -> None:
    (host,) = across.cluster.boot(1)
    job = across.hold(ranks_per_host=2)
    owners = {name for name, _ in host.listeners()}
    assert owners
    assert not any(name.startswith("parlens") for name in owners)
    job.release()
    assert_silent(across.parlens.finish(job.process))


def test_only_the_user_can_read_the_key(across: Across) -> None:
    hosts = across.cluster.boot()
    job = across.hold()
    assert any(name.startswith("parlens") for name, _ in hosts[0].listeners())
    (rank,) = hosts[0].pids("gate")
    (key,) = re.findall(rb"\0PARLENS_CONTACT=([^:]+)", Path(f"/proc/{rank}/environ").read_bytes())
    run_directory = across.parlens.shell.folder / RUN_DIRECTORY
    for host in hosts:
        assert not any(key in Path(f"/proc/{pid}/cmdline").read_bytes() for pid in host.pids())
        for folder in (run_directory, host.path("/dev/shm"), host.path(across.parlens.shell.env["TMPDIR"])):
            for path in folder.rglob("*"):
                assert not (is_open_to_others(path) and key in path.read_bytes()), path
    job.release()
    assert_silent(across.parlens.finish(job.process))
    assert not any(key in path.read_bytes() for path in run_directory.rglob("*") if path.is_file())


def is_open_to_others(path: Path) -> bool:
    try:
        mode = path.lstat().st_mode
    except FileNotFoundError:
        return False
    return stat.S_ISREG(mode) and bool(mode & (stat.S_IRGRP | stat.S_IROTH))


def test_stored_run_of_two_hosts_opens_whole(parlens: Parlens, tmp_path: Path) -> None:
    folder = shutil.copytree(STORED_RUN, tmp_path / "sample")
    stored = json.loads((folder / "findings.json").read_text())
    for report in (parlens.report(folder), parlens.report(folder, "--reanalyse")):
        (finding,) = report["findings"]
        assert (finding["id"], finding["ranks"], finding["locations"][0]["line"]) == ("crash", [1], 16)
        assert [(node["host"], node["ranks"]) for node in report["nodes"]] == [
            ("node1", [0]),
            ("node2", [1, 2]),
        ]
        assert all(report[key] == stored[key] for key in ("nodes", "outcome", "calls", "gaps"))

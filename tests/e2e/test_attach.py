"""`parlens attach --stacks` on one node, for jobs that were started without Parlens."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from harness.command import PARLENS_FAILED, USAGE_ERROR, Parlens
from harness.mounts import Mounts
from harness.mpis import DEBUG_BUILD, MPICH, OPENMPI, PROGRAMS, Builder, Mpi
from harness.processes import Process, becomes_true, descendants, is_stopped
from harness.stacks import (
    PROGRAM,
    Stacks,
    assert_rank_1_reads,
    frames_in,
    functions_in,
    groups_in,
    line_of,
)

RANKS = 3


@pytest.fixture
def stacks(parlens: Parlens) -> Stacks:
    return Stacks(parlens)


def hold(stacks: Stacks, program: Path, mpi: Mpi, choice: str = "") -> tuple[Process, list[int]]:
    process, pids = stacks.start(*mpi.launcher(RANKS), program, choice, ranks=RANKS)
    stacks.settle(process.pid)
    return process, pids


def test_stray_rank_is_found_from_the_launcher_and_any_rank(stacks: Stacks, build: Builder, mpi: Mpi) -> None:
    process, pids = hold(stacks, build(PROGRAM, mpi), mpi, "read")

    for target in (process.pid, pids[2], f"pid:{pids[1]}"):
        job = stacks.job(target)
        assert_rank_1_reads(job, RANKS)
        assert [entry["pid"] for entry in job["processes"]] == pids
    assert functions_in(job["tree"]) == {
        "main",
        "stray",
        "read_input",
        "read",
        "wait_for_release",
        "MPI_Wait",
    }
    assert [(top["function"], top["ranks"]) for top in job["tree"]] == [("main", [1]), ("main", [0, 2])]
    assert (
        f"Rank 1 is alone: it stands still in read() at straggler.c:{line_of('reading')}, "
        f"while 2 ranks wait in MPI_Wait at straggler.c:{line_of('waiting')}."
    ) in stacks.text(process.pid)

    # The frames inside MPI differ from moment to moment, and set no rank apart.
    detailed = stacks.job("--all-frames", process.pid)
    assert_rank_1_reads(detailed, RANKS)
    assert any(frame["function"] == "MPI_Wait" and frame["children"] for frame in frames_in(detailed["tree"]))
    stacks.finish(process)


@pytest.mark.parametrize(("choice", "function"), [("", "wait_for_release"), ("all-compute", "compute")])
def test_ranks_that_are_alike_have_no_outlier(
    stacks: Stacks, build: Builder, mpi: Mpi, choice: str, function: str
) -> None:
    process, _ = hold(stacks, build(PROGRAM, mpi), mpi, choice)

    job = stacks.job(process.pid)

    assert (job["outliers"], groups_in(job)) == ([], [[0, 1, 2]])
    assert job["groups"][0]["place"]["function"] == function
    assert job["verdict"].startswith("All 3 ranks are alike")
    stacks.finish(process)


def test_depth_of_recursion_sets_no_rank_apart(stacks: Stacks, build: Builder) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH), MPICH, "all-descend")
    assert groups_in(stacks.job(process.pid)) == [[0, 1, 2]]
    stacks.finish(process)


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ("compute", r"(moves, mostly|is busy on one line,) in compute\(\) at straggler.c:"),
        ("epoll", r"stands still in epoll_wait\(\)"),
        ("kernel", "is blocked in the kernel"),
        (
            "detour",
            rf"waits in MPI_Wait.* came from stray\(\) at straggler.c:{line_of('detour')}, not from main",
        ),
        ("thread", rf"stands still in read\(\) at straggler.c:{line_of('reading')},"),
        ("openmp", rf"stands still in read\(\) at straggler.c:{line_of('reading')},"),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_verdict_says_what_the_stray_does(stacks: Stacks, build: Builder, choice: str, words: str) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH, (*DEBUG_BUILD, "-fopenmp")), MPICH, choice)

    job = stacks.job(process.pid)

    assert job["outliers"] == [1]
    assert re.match(f"Rank 1 is alone: it {words}", job["verdict"])
    stacks.finish(process)


def test_other_threads_are_shown_on_request(stacks: Stacks, build: Builder) -> None:
    process, _ = hold(stacks, build(PROGRAM, OPENMPI), OPENMPI)

    assert stacks.job(process.pid)["other_threads"] == []
    # The library's own threads stay out.
    [watchers] = stacks.job("--threads", "all", process.pid)["other_threads"]

    assert (watchers["function"], watchers["ranks"]) == ("complete_on_release", [0, 1, 2])
    stacks.finish(process)


def test_stopped_rank_stands_out_and_stays_stopped(stacks: Stacks, build: Builder, mpi: Mpi) -> None:
    process, pids = hold(stacks, build(PROGRAM, mpi), mpi)
    os.kill(pids[2], signal.SIGSTOP)
    assert becomes_true(lambda: is_stopped(pids[2]))

    job = stacks.job(process.pid)

    assert job["verdict"].startswith("Rank 2 is alone: it is stopped by a signal in MPI_Wait")
    assert becomes_true(lambda: "State:\tT" in Path(f"/proc/{pids[2]}/status").read_text())
    os.kill(pids[2], signal.SIGCONT)
    stacks.finish(process)


def test_scripts_around_ranks_and_two_programs(stacks: Stacks, build: Builder, mpi: Mpi) -> None:
    folder = stacks.parlens.shell.folder
    other = shutil.copy(build(PROGRAM, mpi), folder / "other")
    wrapper = folder / "wrap"
    wrapper.write_text('#!/bin/sh\n"$@" | cat\n')
    wrapper.chmod(0o755)
    command = [*mpi.launcher(2), wrapper, build(PROGRAM, mpi), "read", ":", "-n", 1, wrapper, other]
    process, pids = stacks.start("sh", "-c", '"$@"; exit', "sh", *command, ranks=RANKS)
    stacks.settle(process.pid)

    job = stacks.job(process.pid)

    assert [entry["pid"] for entry in job["processes"]] == pids
    assert job["programs"] == ["other", "straggler"]
    stacks.finish(process)


def test_jobs_side_by_side_are_kept_apart(stacks: Stacks, build: Builder, mpi: Mpi) -> None:
    script = '"$@" read & "$@"; wait'
    process, _ = stacks.start("sh", "-c", script, "sh", *mpi.launcher(2), build(PROGRAM, mpi), ranks=4)
    stacks.settle(process.pid)

    jobs = stacks.report(process.pid)["jobs"]

    assert sorted(job["outliers"] for job in jobs) == [[], [1]]
    assert stacks.job(jobs[0]["processes"][0]["pid"])["processes"] == jobs[0]["processes"]
    stacks.finish(process)


def test_python_ranks_have_their_script_lines(stacks: Stacks) -> None:
    script = "straggler.py"
    process, _ = stacks.start(*OPENMPI.launcher(RANKS), sys.executable, PROGRAMS / script, ranks=RANKS)
    stacks.settle(process.pid)

    stray, others = stacks.job(process.pid)["groups"]

    assert (stray["ranks"], stray["outlier"]) == ([1], True)
    assert (stray["place"]["function"], stray["place"]["line"]) == (
        "await_release",
        line_of("sleeping", script),
    )
    assert [(frame["function"], frame["line"]) for frame in others["stack"]] == [
        ("MPI_Barrier", None),
        ("meet", line_of("waiting", script)),
        ("<module>", line_of("usual", script)),
    ]
    stacks.finish(process)


def test_program_that_only_its_container_has(stacks: Stacks, build: Builder, mounts: Mounts) -> None:
    shell = stacks.parlens.shell
    shutil.copy(build(PROGRAM, MPICH), mounts.tmpfs("inside"))
    process, _ = stacks.start(*MPICH.launcher(RANKS), "inside/straggler", "read", ranks=RANKS)
    shell.prefix = []
    stacks.settle(process.pid)

    assert_rank_1_reads(stacks.job(process.pid), RANKS)
    stacks.finish(process)


def test_rank_under_a_debugger_is_named_as_missing(stacks: Stacks, build: Builder) -> None:
    process, pids = hold(stacks, build(PROGRAM, MPICH), MPICH, "read")
    seize = (
        "import ctypes, sys; ctypes.CDLL(None).ptrace(0x4206, int(sys.argv[1]), 0, 0); print('on'); input()"
    )
    debugger = stacks.parlens.shell.start(sys.executable, "-uc", seize, pids[2])
    debugger.await_text("on")

    job = stacks.job(process.pid)

    assert groups_in(job) == [[1], [0]]
    [missing] = job["missing"]
    assert missing["ranks"] == [2]
    assert missing["reason"].startswith("already traced by python")
    assert "gap: no stack from rank 2: already traced" in stacks.text(process.pid)
    debugger.kill_with_descendants()
    stacks.finish(process)


def test_refusal_by_yama_says_what_to_do(stacks: Stacks, build: Builder, mounts: Mounts) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH), MPICH, "all-descend")
    shell = stacks.parlens.shell
    settings = "/proc/sys/kernel"
    shell.output("mount", "-t", "tmpfs", "tmpfs", settings)
    shell.output("sh", "-ec", f"mkdir {settings}/yama; echo 1 >{settings}/yama/ptrace_scope")
    refuser = build("no_tracing.c", MPICH, ("-shared", "-fPIC"))

    command = [stacks.parlens.path, "attach", "--stacks", "--samples=1", process.pid]
    result = shell.run("env", f"LD_PRELOAD={refuser}", "ASAN_OPTIONS=verify_asan_link_order=0", *command)

    assert (result.status, result.stdout) == (PARLENS_FAILED, "")
    assert "no stack from ranks 0-2: kernel.yama.ptrace_scope is 1" in result.stderr
    stacks.finish(process)


def test_stored_answer_of_a_node_and_bad_ones(stacks: Stacks, build: Builder) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH), MPICH, "all-descend")
    folder = stacks.parlens.shell.folder
    answer = (PROGRAMS.parents[1] / "fixtures/stacks-1/answer.txt").read_text()
    (folder / "good").write_text(f"Welcome!\n{answer}".replace("\n", "\r\n"))
    (folder / "newer").write_text(answer.replace('"format":1', '"format":2'))
    (folder / "cut").write_text(answer[: len(answer) // 2])
    hosts = "good,newer,cut,-oProxyCommand=x"

    report = stacks.report("--hosts", hosts, "--remote-shell", "sh -c 'cat $0'", process.pid)

    assert sorted(job["outliers"] for job in report["jobs"]) == [[], [1]]
    assert {node["host"]: node["reason"] for node in report["missing_nodes"]} == {
        "newer": "the nodes have different versions of Parlens",
        "cut": "sh ended with status 0 and no answer",
        "-oProxyCommand=x": "that is not the name of a host",
    }
    stacks.finish(process)


@pytest.mark.parametrize(
    ("number", "wait"), [(signal.SIGINT, "epoll"), (signal.SIGKILL, "read")], ids=["interrupted", "killed"]
)
def test_job_survives_the_end_of_parlens(stacks: Stacks, build: Builder, number: int, wait: str) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH), MPICH, wait)
    parlens = stacks.parlens
    attach = parlens.shell.start(
        parlens.path, "attach", "--stacks", "--samples=1000", "--interval=0.001", process.pid
    )

    def has_opened_ranks(pid: int) -> bool:
        return "straggler" in Path(f"/proc/{pid}/maps").read_text()

    assert becomes_true(lambda: any(map(has_opened_ranks, descendants(attach.pid))))
    if number == signal.SIGKILL:
        attach.kill_with_descendants()
    else:
        os.kill(attach.pid, number)

    assert attach.wait().status == -number
    stacks.finish(process)


def test_formats_and_output_file(stacks: Stacks, build: Builder) -> None:
    folder = stacks.parlens.shell.folder
    program = shutil.copy(build(PROGRAM, MPICH, ("-O1",)), folder / 'a "b" & \\é')
    process, _ = hold(stacks, program, MPICH, "read")

    assert stacks.text("--format", "json", "-o", "my stacks", process.pid) == ""
    report = json.loads((folder / "my stacks").read_text())
    assert (report["format"], report["samples"], report["interval"]) == (1, 3, 0.01)
    # Without debug information there are still functions.
    assert report["jobs"][0]["outliers"] == [1]
    assert report["jobs"][0]["tree"][0]["module"] == program.name

    graph = stacks.text("--format", "dot", process.pid)
    assert graph.startswith("digraph stacks {")
    assert r"main() in a \"b\" &amp; \\é+0x" in graph
    assert r'[label=" ranks 0,2\l"]' in graph

    assert "\033[" not in stacks.text(process.pid)
    assert "\033[1;33mRank 1 is alone" in stacks.text("--color", "always", process.pid)
    result = stacks.parlens("attach", "--stacks", "--samples=1", "-o", "no/such", process.pid)
    assert result.status == PARLENS_FAILED
    assert "cannot write no/such" in result.stderr
    stacks.finish(process)


def test_late_node_is_not_said_to_have_no_ranks(stacks: Stacks, build: Builder) -> None:
    process, _ = hold(stacks, build(PROGRAM, MPICH), MPICH)
    # The limit leaves no time for the samples themselves.
    hurry = ["--samples=1000", "--interval=0.001", "--timeout=0.001"]
    result = stacks.parlens("attach", "--stacks", *hurry, process.pid)
    assert result.status == PARLENS_FAILED
    assert "no answer within 1 s" in result.stderr
    assert "raise --timeout" in result.stderr
    assert "no running rank" not in result.stderr
    stacks.finish(process)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("123", "needs --stacks"),
        ("--stacks", "name one"),
        ("--stacks 1 2", "name one"),
        ("--stacks app", "'app' is neither"),
        ("--stacks 0", "'0' is neither"),
        ("--stacks 12.", "'12.' is neither"),
        ("--stacks pid:12.0", "'pid:12.0' is neither"),
        ("--stacks 99999999999999999999", "is neither"),
        ("--stacks --samples 0 12", "--samples takes"),
        ("--stacks --interval soon 12", "--interval takes"),
        ("--stacks --timeout -1 12", "--timeout takes"),
        ("--stacks --remote-shell= 12", "--remote-shell takes"),
        ("--stacks --format xml 12", "text|json|dot"),
    ],
)
def test_bad_command_line(parlens: Parlens, arguments: str, words: str) -> None:
    result = parlens("attach", *arguments.split())
    assert (result.status, result.stdout) == (USAGE_ERROR, "")
    assert words in result.stderr


def test_target_that_is_no_job(parlens: Parlens) -> None:
    idle = parlens.shell.start("cat")
    parlens.shell.env["PATH"] = str(parlens.shell.folder)
    for target, words in [
        (idle.pid, f"process {idle.pid} is no MPI rank, and has started none, and a Slurm job cannot"),
        ("pid:2000000000", "there is no process 2000000000"),
        ("job:12", "squeue is not on PATH"),
        ("node:{", "damaged"),
    ]:
        result = parlens("attach", "--stacks", target)
        assert (result.status, result.stdout) == (PARLENS_FAILED, "")
        assert words in result.stderr

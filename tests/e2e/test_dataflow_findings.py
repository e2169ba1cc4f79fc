"""Wrong dataflow programs: a mistake gives one finding, on one rank or several, and its cure none."""

import json
import re
import shutil
import signal
import time
from dataclasses import dataclass, field

import pytest
from harness.cases import assert_silent, frames, lines_in, words
from harness.command import FOUND_ERROR, RUN_DIRECTORY, TIMED_OUT, Json, Parlens, Run, error_ids, errors
from harness.hosts import Cluster
from harness.luna import LUNA_PROGRAMS, on_ranks
from harness.mpis import MPICH, MPIS, OPENMPI, Mpi
from harness.processes import Argument, is_alive

PROGRAM = LUNA_PROGRAMS / "mistakes.fa"
RIGHT, WRONG = 0, 1
SMALL_LIMIT = ("--memory-limit", "4M")
RUNTIME_GAVE_UP = 1
# Only a fragment that has run for a while gets a stack.
DWELLING_SECONDS = 0.3


@dataclass(frozen=True)
class Scene:
    name: str
    expect: str
    outcome: str
    says: tuple[str, ...]
    # The loop counters in the chains of its locations.
    counters: set[str] = field(default_factory=set)
    status: int = FOUND_ERROR


def hang(name: str, expect: str, *says: str, counters: tuple[str, ...] = ()) -> Scene:
    return Scene(name, expect, "deadlock", says, set(counters))


def failure(name: str, expect: str, outcome: str, *says: str) -> Scene:
    return Scene(name, expect, outcome, (*says, "code[7] = 8"), {"p = 7"})


SCENES = [
    hang("bounds", "unset-fragment", "x[0..9] were written, x[10] is read", counters=("i = 10",)),
    hang("start", "unset-fragment", "u[-1] was written, u[0] is read"),
    hang("index", "unset-fragment", "table[0..2][7] were written, table[3][7] is read"),
    hang("hidden", "unset-fragment", "n is read, but never written"),
    hang("cycle", "deadlock", "3 fragments", "inner -> flux[1] -> sea[1] -> inner", counters=("t = 1",)),
    hang("counted", "use-after-delete", "put wrote x for 1 read"),
    hang("deleted", "use-after-delete", "put deleted x[1]"),
    Scene("twice", "double-assignment", "aborted", ("k[12] is written twice",), {"i = 12"}),
    Scene("again", "double-assignment", "aborted", ("x[1] is written twice", "freed")),
    failure("null", "crash", "crashed", "in attempt", "SIGSEGV", "null pointer"),
    failure("exit", "crash", "aborted", "in attempt", "exits with status 0"),
    failure("throw", "crash", "crashed", "attempt", "exception", "no such material"),
    failure("unset", "unset-fragment", "aborted", "attempt returns without setting its output mass[7]"),
    Scene("killed", "crash", "crashed", ("SIGKILL", "attempt was running"), {"p = 7"}),
    Scene("divide", "crash", "crashed", ("zero", "n = 0")),
    Scene("unused", "unused-fragment", "finished", ("clean[1] and 5 more",), status=0),
    Scene("endless", "runaway", "aborted", ("the while loop", "4 MiB"), status=RUNTIME_GAVE_UP),
    Scene("recursion", "runaway", "aborted", ("the recursion of descend", "4 MiB"), status=RUNTIME_GAVE_UP),
    Scene("halving", "runaway", "aborted", ("the recursion of halves",), status=RUNTIME_GAVE_UP),
]


def marked(marker: str, scene: str) -> set[int]:
    lines = enumerate(PROGRAM.read_text().splitlines(), 1)
    marks = {number: re.search(rf"\b{marker}: ([a-z ]+)", line) for number, line in lines}
    return {number for number, mark in marks.items() if mark and scene in mark[1].split()}


def run_afresh(parlens: Parlens, *arguments: Argument) -> Run:
    shutil.rmtree(parlens.shell.folder / RUN_DIRECTORY, ignore_errors=True)
    return parlens.run(*arguments)


def built_program(parlens: Parlens) -> str:
    return parlens.shell.output(parlens.path, "run", "--build-only", PROGRAM).strip()


def check(scene: Scene, run: Run) -> Json:
    (finding,) = run.report["findings"]
    print(json.dumps(finding))
    assert (finding["id"], run.report["outcome"], run.status) == (scene.expect, scene.outcome, scene.status)
    for fact in scene.says:
        assert fact in words(finding)
    located = lines_in(PROGRAM.name, finding["locations"])
    assert finding["locations"][0]["line"] in marked("HERE", scene.name)
    assert marked("HERE", scene.name) <= located
    assert marked("CALLER", scene.name) <= lines_in(PROGRAM.name, frames(finding))
    assert marked("VICTIM", scene.name) <= lines_in(PROGRAM.name, finding["victims"])
    assert scene.counters <= {frame.get("context") for frame in frames(finding)}
    assert run.report["gaps"] == []
    assert "MPI" not in words(finding) + finding["fix"]
    checked: Json = finding
    return checked


@pytest.mark.parametrize("scene", SCENES, ids=[scene.name for scene in SCENES])
def test_mistake_is_found_on_any_number_of_ranks(parlens: Parlens, scene: Scene) -> None:
    assert_silent(parlens.run(*SMALL_LIMIT, PROGRAM, scene.name, RIGHT))
    alone = run_afresh(parlens, *SMALL_LIMIT, PROGRAM, scene.name, WRONG)
    finding = check(scene, alone)
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == alone.report

    mpi = MPIS[SCENES.index(scene) % len(MPIS)]
    spread = check(scene, run_afresh(parlens, *on_ranks(3, mpi), *SMALL_LIMIT, PROGRAM, scene.name, WRONG))
    assert spread["fingerprint"] == finding["fingerprint"]
    assert spread["message"] == finding["message"] or scene.expect == "crash"


def test_every_format_shows_the_chain_and_the_waiters(parlens: Parlens) -> None:
    run = parlens.run(PROGRAM, "cycle", WRONG)
    (caller,) = marked("CALLER", "cycle")
    assert f"called from coupling() at {PROGRAM.name}:{caller}, t = 1\n" in run.stderr
    assert "Only waiting behind it: " in run.stderr
    assert f"1 error in {run.report['fragments']} fragments on 1 rank" in run.stderr
    for form in ("text", "sarif", "junit"):
        report = parlens.shell.output(parlens.path, "report", RUN_DIRECTORY, "--format", form)
        assert "t = 1" in report
        assert "would write flux[1], but waits for sea[1]" in report


def test_launcher_has_no_failed_rank_to_complain_of(parlens: Parlens) -> None:
    run = parlens.run(*on_ranks(2, OPENMPI), PROGRAM, "bounds", WRONG)
    assert run.stderr.lstrip().startswith("error[unset-fragment]")
    assert run.stdout == "0\n"


def assert_shows_sleeper(run: Run) -> None:
    assert run.report["findings"] == []
    assert lines_in(PROGRAM.name, run.report["standing"]) >= marked("HERE", "asleep")
    (sleeper,) = [place for place in run.report["standing"] if "attempt has run for" in place["note"]]
    assert "p = 7" in [frame.get("context") for frame in sleeper["stack"]]


def test_timeout_shows_the_running_fragment_and_blames_nothing(parlens: Parlens) -> None:
    # On a slow machine the time may be up before the fragment has started.
    for seconds in (1, 8, 32):
        run = run_afresh(parlens, "--timeout", seconds, PROGRAM, "asleep", WRONG)
        if "has run for" in run.stderr:
            break
    assert (run.status, run.report["outcome"]) == (TIMED_OUT, "timeout")
    assert_shows_sleeper(run)


def test_interruption_shows_every_rank(parlens: Parlens) -> None:
    process = parlens.start(*on_ranks(2, MPICH), PROGRAM, "asleep", WRONG)
    process.await_text("asleep\n")
    time.sleep(DWELLING_SECONDS)
    process.signal(signal.SIGTERM)
    run = parlens.finish(process)
    assert (run.status, run.report["outcome"]) == (128 + signal.SIGTERM, "killed")
    assert_shows_sleeper(run)
    assert {rank for place in run.report["standing"] for rank in place["ranks"]} == {0, 1}


def test_ctrl_c_that_ends_a_lone_process_shows_its_line(parlens: Parlens) -> None:
    process = parlens.start("--threads", 1, PROGRAM, "asleep", WRONG)
    process.await_text("asleep\n")
    time.sleep(DWELLING_SECONDS)
    process.signal_group(signal.SIGINT)
    assert_shows_sleeper(parlens.finish(process))


@pytest.mark.parametrize(("ranks", "mpi"), [(1, MPICH), (2, OPENMPI)])
def test_hold_keeps_a_hung_run(parlens: Parlens, ranks: int, mpi: Mpi) -> None:
    process = parlens.start(*on_ranks(ranks, mpi), "--on-deadlock", "hold", PROGRAM, "bounds", WRONG)
    process.await_text("held for a debugger")
    time.sleep(DWELLING_SECONDS)
    held = [int(pid) for pid in re.findall(r"rank \d is process (\d+)", process.stderr)]
    assert [is_alive(pid) for pid in held] == [True] * ranks
    process.signal_group(signal.SIGINT)
    check(SCENES[0], parlens.finish(process))


def test_script_goes_on_after_a_hung_job(parlens: Parlens) -> None:
    app = built_program(parlens)
    run = parlens.run("--", "sh", "-c", '"$0" bounds 1; "$0" cycle 0; "$0" twice 1; true', app)
    assert sorted(error_ids(run.report)) == ["double-assignment", "unset-fragment"]
    assert all(finding["notes"][0].startswith("Job: ") for finding in run.report["findings"])


def test_job_that_its_script_kills_is_a_gap(parlens: Parlens) -> None:
    app = built_program(parlens)
    script = 'mkfifo out; timeout 100 "$0" asleep 1 >out & read line <out; sleep 0.3; kill $!; wait; true'
    run = parlens.run("--", "sh", "-c", script, app)
    assert (run.status, run.report["findings"]) == (0, [])
    assert "killed before it finished" in run.report["gaps"][0]


def test_job_is_ended_if_its_launcher_overlooks_a_lost_rank(parlens: Parlens) -> None:
    parlens.shell.env["OMPI_MCA_orte_allowed_exit_without_sync"] = "1"
    (scene,) = [scene for scene in SCENES if scene.name == "exit"]
    check(scene, parlens.run(*on_ranks(2, OPENMPI), PROGRAM, scene.name, WRONG))


def test_unrecorded_rank_leaves_the_cause_open(parlens: Parlens) -> None:
    job: list[Argument] = [built_program(parlens), "bounds", WRONG]
    run = parlens.run("--", *MPICH.launcher(1), *job, ":", "-n", 1, "env", "-u", "LD_PRELOAD", *job)
    assert (error_ids(run.report), run.report["outcome"]) == (["deadlock"], "deadlock")
    assert "rank 1 of 2 was not recorded" in run.report["gaps"][0]


def test_trimmed_run_keeps_its_program(parlens: Parlens) -> None:
    run = parlens.run("--max-size", "1M", "--memory-limit", "100M", PROGRAM, "endless", WRONG)
    assert "fragments are no longer stored" in run.report["gaps"][0]
    (finding,) = parlens.report(RUN_DIRECTORY, "--reanalyse")["findings"]
    assert finding["locations"][0]["line"] in marked("HERE", "endless")


def test_hang_across_hosts(parlens: Parlens, cluster: Cluster) -> None:
    cluster.boot()
    run = parlens.run("--", *cluster.launcher(MPICH, 1), PROGRAM, "bounds", WRONG)
    check(SCENES[0], run)
    assert len(run.report["nodes"]) == len(cluster.hosts)


def test_output_whose_reader_has_gone_is_named(parlens: Parlens) -> None:
    program = parlens.shell.folder / "counting.fa"
    program.write_text(
        'C++ sub say(int n) ${{ printf("%d\\n", n); $}}\nsub main(int n) for i = 1..n say(i);\n'
    )
    script = f'"$0" run -o {RUN_DIRECTORY} counting.fa 1000000 | head -n 1'
    assert parlens.shell.run("sh", "-c", script, parlens.path).stdout.count("\n") == 1
    [finding] = errors(parlens.report())
    assert "SIGPIPE" in finding["message"]
    assert "reader had gone" in finding["fix"]

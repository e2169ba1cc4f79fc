"""Watches, histories, monitors and assertions, in the debugger and with `parlens run --assert`."""

import pytest
from harness.command import FOUND_ERROR, RUN_DIRECTORY, USAGE_ERROR, Json, Parlens, Run, errors
from harness.debugger import Debugger, ranks_of, reasons
from harness.hosts import Cluster
from harness.luna import LUNA_PROGRAMS, line_of, on_ranks
from harness.mpis import MPICH, OPENMPI, PROGRAMS, Builder
from harness.processes import Argument

PIPELINE = LUNA_PROGRAMS / "pipeline.fa"
PIPELINE_ARGUMENTS: list[Argument] = [*on_ranks(3, MPICH), "--threads", 1, PIPELINE, 0]

TRUE_OF_PIPELINE = [
    "x[*] <= $SQUARE($LAST)",
    "x[*] == $1 * $1",
    "y[*] == 2 * x[*]",
    "sum[1..] >= sum[0..]",
    "x[*] < limit",
    "low < high",
    "high - low == limit / 100",
    "low before high",
    "above > sum[0]",
    "rank > 2",
    "i <= LAST at square",
    "square[3] before twice[3]",
    "square[*] before doubling[*]",
    "add[0..8] before add[1..9]",
    "square before say",
    "x[9] before sum[10]",
]
# With how often each is violated.
FALSE_OF_PIPELINE = {
    "x[*] < 50": 2,
    "value < 0 at x[*] used if rank >= 0": 10,
    "rank < 0 at put": 27,
    "y[*] == 3 * x[*]": 9,
    "x[*] + 30 < limit": 1,
    "low + 1 < high": 6,
    "high - low == limit": 6,
    "high before low": 6,
    "above < sum[0]": 12,
    "i < LAST at square": 1,
    "twice[3] before square[3]": 1,
    "doubling[*] before square[*]": 10,
    "add before sum[5]": 1,
    "main.put before limit": 1,
}
TRUE_OF_ROUNDS = [
    "payload[0] < 3",
    "(2->0)[1] == (1->0)[1] + 10",
    "count == 1 at MPI_Bcast",
    "1->0 before 2->0",
    "MPI_Recv on 0 before MPI_Bcast on 0",
]
FALSE_OF_ROUNDS = {
    "payload[0] < 2": 2,
    "(2->0)[1] == (1->0)[1]": 3,
    "count == 2 at MPI_Bcast on 1": 3,
    "2->0 before 1->0": 3,
    "MPI_Bcast on 1 before MPI_Recv on 0": 1,
}


def asserting(texts: list[str]) -> list[str]:
    return [word for text in texts for word in ("--assert", text)]


def violations(run: Run) -> dict[str, int]:
    assert {finding["id"] for finding in errors(run.report)} == {"assertion"}
    return {finding["message"].split("`")[1]: finding["count"] for finding in errors(run.report)}


def happenings(history: Json) -> list[tuple[str, int]]:
    return [(event["what"], event["rank"]) for event in history["data"]["events"]]


def test_watches_and_monitors_of_fragments(parlens: Parlens) -> None:
    with Debugger(parlens, *PIPELINE_ARGUMENTS) as debugger:
        assert "A history begins with `watch NAME`" in debugger.ask("history y[3]")["text"]
        for line in ("watch y[3]", "watch y[2..3]", "watch add[2]", "watch sum[*]", "break add[5]"):
            debugger.ask(line)
        debugger.ask("monitor x[*] if value % 2 == 0")
        silent = debugger.ask("monitor y[*]")["data"]["point"]
        debugger.ask(f"monitor remove {silent}")
        assert len(debugger.ask("watch list")["data"]["points"]) == 4
        assert len(debugger.ask("monitor list")["data"]["points"]) == 1
        assert reasons(debugger.run("start")) == ["breakpoint"]
        debugger.ask("watch remove sum[*]")
        assert debugger.run("resume")["code"] == "exited"

        history = debugger.ask("history y[3]")
        steps = happenings(history)
        assert steps[0] == ("computed", 1)
        assert steps.index(("transferred", 2)) < steps.index(("used", 2))
        assert [what for what, _ in steps].count("used") == 1
        assert "destroyed" in dict(steps)
        assert "y[3] = 18 is computed by doubling[3]" in history["text"]
        assert [what for what, _ in happenings(debugger.ask("history add[2]"))] == [
            "created",
            "ready",
            "finished",
        ]
        assert {rank for _, rank in happenings(debugger.ask("history y[3] on 2"))} == {2}
        sums = debugger.ask("history sum")["data"]["events"]
        assert [event["datum"]["value"] for event in sums if event["what"] == "computed"] == [
            0,
            0,
            2,
            10,
            28,
            60,
        ]

        shown = sorted(event["text"] for event in debugger.events("monitor"))
        assert shown == sorted(f"rank {i % 3}: x[{i}] = {i * i}\n" for i in range(0, 10, 2))


def test_violations_pause_a_dataflow_program(parlens: Parlens) -> None:
    with Debugger(parlens, *PIPELINE_ARGUMENTS) as debugger:
        for text in TRUE_OF_PIPELINE:
            debugger.ask(f"assertion {text}")
        assert "is a computation" in debugger.refused("assert square[1] > 0")["text"]
        assert "names no data fragment" in debugger.refused("assert 1 < 2")["text"]
        debugger.ask("assert x[77] > 0")
        debugger.ask("assert add[4] before add[3]")
        debugger.ask("assert sum[7] < 100")

        stop = debugger.run("start")
        assert reasons(stop) == ["assertion"]
        assert "add[3] came before add[4] was finished" in stop["text"]
        assert debugger.run("step")["data"]["causes"][0]["computation"]["name"] == "add[3]"

        stop = debugger.run("resume")
        assert (reasons(stop), "sum[7] = 182" in stop["text"]) == (["assertion"], True)

        # These are about what has happened already.
        assert "x[5] = 25" in debugger.ask("assert x[0..5] < 20")["text"]
        assert "large = block" in debugger.ask("assert max(large as uint8) < 7")["text"]
        assert debugger.ask("assert max(large as uint8) == 7")["data"]["violations"] == []
        assert "sum[2] = 2" in debugger.ask("assert sum[2] == x[2]")["text"]
        assert debugger.ask("assert sum[2] == 2 * x[1]")["data"]["violations"] == []
        debugger.ask("assert square[0] before add[9]")
        debugger.ask("assert say before add[9]")
        assert "add[9] came before say" in debugger.run("resume")["text"]

        listed = debugger.ask("assert list")["data"]["points"]
        assert [point["words"] for point in listed if point["hits"]] == [
            "add[4] before add[3]",
            "sum[7] < 100",
            "x[0..5] < 20",
            "max(large as uint8) < 7",
            "sum[2] == x[2]",
            "say before add[9]",
        ]
        debugger.ask(f"assert remove {listed[-1]['point']}")
        end = debugger.run("resume")
        assert end["data"]["status"] == 0
        assert [line for line in end["text"].splitlines() if "never applied" in line and "x[77]" in line]


def test_channels_in_the_debugger(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("rounds.c", MPICH)) as debugger:
        for line in (
            "watch 2->0",
            "monitor *->0 received",
            "assert max(*->0) < 22",
            "assert 1->0 before 2->0",
        ):
            debugger.ask(line)
        stop = debugger.run("start")
        assert (reasons(stop), ranks_of(stop["data"]["causes"][0]["ranks"])) == (["assertion"], [2])
        assert "2->0:500 = {2, 22}" in stop["text"]
        assert debugger.run("resume")["data"]["status"] == 0
        history = debugger.ask("history 2->0:500")
        assert happenings(history) == [("computed", 2), ("used", 0)] * 3
        assert "{1, 21} (2 int32s) is received by MPI_Recv at rounds.c:" in history["text"]
        assert [event["text"].split(" (")[0] for event in debugger.events("monitor")] == [
            f"rank 0: {rank}->0:500 = {{{step}, {10 * rank + step}}}" for step in range(3) for rank in (1, 2)
        ]


def test_assertions_that_hold_raise_no_alarm(parlens: Parlens) -> None:
    run = parlens.run(*asserting([*TRUE_OF_PIPELINE, "x[77] > 0", "above > high"]), *PIPELINE_ARGUMENTS)
    assert (run.status, run.stdout, errors(run.report)) == (0, "sum 570\n", [])
    gap, ambiguity = run.report["gaps"]
    assert "`above > high` was given up, as several calls or iterations have their own" in ambiguity
    assert "`x[77] > 0` has never applied" in gap
    assert gap in " ".join(run.stderr.split())


def test_violations_are_findings_in_every_format(parlens: Parlens) -> None:
    run = parlens.run(*asserting([*FALSE_OF_PIPELINE, *TRUE_OF_PIPELINE]), *PIPELINE_ARGUMENTS)
    assert (run.status, run.stdout, violations(run)) == (FOUND_ERROR, "sum 570\n", FALSE_OF_PIPELINE)
    [finding] = [finding for finding in run.report["findings"] if "x[*] + 30" in finding["message"]]
    assert finding["message"].endswith("x[9] = 81, limit = 100")
    assert line_of(PIPELINE, "square(x[i]") in [location["line"] for location in finding["locations"]]
    assert "error[assertion]" in run.stderr
    assert parlens.report(RUN_DIRECTORY, "--reanalyse")["findings"] == run.report["findings"]
    for name in ("text", "sarif", "junit"):
        assert "x[9] = 81, limit = 100" in parlens("report", RUN_DIRECTORY, "--format", name).stdout


def test_assertions_across_two_hosts(parlens: Parlens, cluster: Cluster) -> None:
    cluster.boot()
    assertions = asserting([*FALSE_OF_PIPELINE, *TRUE_OF_PIPELINE])
    run = parlens.run(*assertions, "--mpi", "mpich", "--", *cluster.launcher(MPICH, 1), PIPELINE, 0)
    assert (len(run.report["nodes"]), run.status, run.report["gaps"]) == (2, FOUND_ERROR, [])
    found = violations(run)
    # Where the clocks leave a doubt, an order counts as kept.
    assert found.keys() <= FALSE_OF_PIPELINE.keys()
    assert all(found[text] == count for text, count in FALSE_OF_PIPELINE.items() if "before" not in text)
    assert "add before sum[5]" in found


def test_assertions_on_calls_and_messages(parlens: Parlens, build: Builder) -> None:
    run = parlens.run(*asserting([*FALSE_OF_ROUNDS, *TRUE_OF_ROUNDS]), "-n", 3, build("rounds.c", OPENMPI))
    assert (run.status, run.stdout, run.report["gaps"]) == (FOUND_ERROR, "total 96\n", [])
    assert violations(run) == FALSE_OF_ROUNDS
    [finding] = [finding for finding in run.report["findings"] if "payload" in finding["message"]]
    assert finding["locations"][0]["line"] == line_of(PROGRAMS / "rounds.c", "MPI_Send")


def test_a_violation_outlasts_the_crash_that_follows(parlens: Parlens, build: Builder) -> None:
    run = parlens.run("--assert", "payload[1] != 10", "-n", 2, build("rounds.c", MPICH), "crash")
    assert sorted(finding["id"] for finding in errors(run.report)) == ["assertion", "crash"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("x[1] <", "expected"), ("limt > 0", "did you mean limit?"), ("to > 0", "for a `name` parameter")],
)
def test_a_wrong_assertion_is_a_usage_error(parlens: Parlens, text: str, words: str) -> None:
    result = parlens("run", *asserting(["x[*] >= 0", text]), *PIPELINE_ARGUMENTS)
    assert "never applied" not in result.stderr
    assert (result.status, result.stdout) == (USAGE_ERROR, "")
    assert words in result.stderr

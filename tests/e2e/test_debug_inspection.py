"""The debugger's commands that look at a program: info, why, print, format, memory, set, locals and where."""

import re
from pathlib import Path

from harness.command import Json, Parlens
from harness.debugger import Debugger, ranks_of, reasons
from harness.hosts import Cluster
from harness.luna import LUNA_PROGRAMS, line_of, on_ranks
from harness.mpis import MPICH, OPENMPI, Builder
from harness.processes import becomes_true

PROGRAM = LUNA_PROGRAMS / "inspected.fa"
RANKS = 3
BLOCK_BYTES = 8_000_000


def scene(parlens: Parlens, name: str, number: int) -> Debugger:
    return Debugger(parlens, *on_ranks(RANKS, OPENMPI), PROGRAM, name, number)


def place(text: str) -> str:
    return f"inspected.fa:{line_of(PROGRAM, text)}"


def said(debugger: Debugger, line: str) -> str:
    return str(debugger.ask(line)["text"]).rstrip("\n")


def assert_refused(debugger: Debugger, line: str, reason: str) -> None:
    assert reason in debugger.refused(line)["text"]


def values(debugger: Debugger, expression: str) -> list[object]:
    return [each["value"] for each in debugger.ask(f"print {expression}")["data"]["values"]]


def cause(debugger: Debugger, name: str) -> str:
    return str(debugger.ask(f"why {name}")["data"]["cause"])


def fragment(debugger: Debugger, name: str) -> Json:
    answer = debugger.ask(f"info {name}")["data"]
    only: Json
    [only] = answer["data"] + answer["computations"]
    return only


def assert_finishes(debugger: Debugger) -> None:
    end = debugger.run("resume")
    assert (end["code"], end["data"].get("outcome")) == ("exited", "finished"), end


def check_info(debugger: Debugger) -> None:
    assert re.fullmatch(
        r"x\[7\]: computed = 49, on rank \d, written by put\[7\] at .*", said(debugger, "info x[7]")
    )
    assert fragment(debugger, "knob")["status"] == "not computed"
    assert fragment(debugger, "x[100]")["status"] == "not computed"
    assert fragment(debugger, "lost")["status"] == "destroyed"
    assert ranks_of(fragment(debugger, "u[1]")["ranks"]) == [1, 2]
    assert ranks_of(fragment(debugger, "u[1] on 2")["ranks"]) == [2]

    listed = debugger.ask("info x[10..]")
    assert [each["value"] for each in listed["data"]["data"]] == [i * i for i in range(10, 50)]
    assert listed["text"].endswith("and 50 more; in all 90 computed\n")
    titles = [each["title"] for each in debugger.ask("info part")["data"]["data"]]
    assert {value for title in titles for value in values(debugger, title)} == {0, 7}

    waiting = place("put(later")
    assert said(debugger, f"info {waiting}") == f"put at {waiting}: not ready, on rank 1, waits for knob"
    assert said(debugger, "info fill[1]") == f"fill[1] at {place('fill(u[i]')}: done, on rank 1"
    assert fragment(debugger, "fill[2]")["status"] == "unknown"
    assert_refused(debugger, "info knop", "knob")
    assert_refused(debugger, "info x[3", "expected ]")


def check_print(debugger: Debugger) -> None:
    assert said(debugger, "print x[$TWICE(1 + 2)]") == "x[6] = 36"
    assert values(debugger, "x[3] + x[4] + x[5]") == [50]
    assert values(debugger, "x[1..3] - x[2]") == [-3, 0, 5]
    assert said(debugger, "print u[1]").startswith(f"u[1] = block of {BLOCK_BYTES} bytes\n")
    # These blocks are larger than any value that may travel.
    assert said(debugger, "print u[1] as double[$WIDTH-2..]") == "{1000008.0, 1000009.0} (2 doubles)"
    assert values(debugger, "u[1] as double[3] - u[0] as double[3]") == [10.0]
    assert said(debugger, "print max(u[*] as double)") == "u[0]: 999999.0\nu[1]: 1000009.0"
    assert_refused(debugger, "print u[1] as double - u[0] as double", "take a slice")
    assert_refused(debugger, "print u[0] as double[$WIDTH]", "no element 1000000")
    assert_refused(debugger, "print x[*] + u[*]", "several values")
    assert_refused(debugger, "print knob + 1", "knob is not computed")
    assert_refused(debugger, "print lost", "lost is destroyed")
    assert_refused(debugger, "print fill", "is a computation")

    debugger.ask("set $pair = u[1] as double[2..3]")
    debugger.ask("set $at = x[1]")
    assert values(debugger, "$pair[$at] + x[$at + 1]") == [17.0]
    assert said(debugger, "set") == "$pair = {12.0, 13.0} (2 doubles)\n$at = 1"
    assert_refused(debugger, "set $all = x[*]", "several values")


def check_format(debugger: Debugger) -> None:
    debugger.ask("format u as double[0..1]")
    debugger.ask("format u[1] first = as double[0], cells = count(value as double)")
    assert (
        said(debugger, "print u[*]")
        == "u[0] = {0.0, 1.0} (2 doubles)\nu[1] = {first = 10.0, cells = 1000000}"
    )
    assert "= {first = 10.0, cells = 1000000}, on ranks 1-2" in said(debugger, "info u[1]")
    debugger.ask("format remove u[1]")
    assert said(debugger, "format list") == "u as double[0..1]"
    assert said(debugger, "print u[1]") == "u[1] = {10.0, 11.0} (2 doubles)"
    assert_refused(debugger, "format u as quad", "a type")


def check_memory(debugger: Debugger) -> None:
    memory = debugger.ask("memory")["data"]
    [node] = memory["nodes"]
    assert node["bytes"] == sum(rank["bytes"] for rank in memory["ranks"]) < node["resident"]
    assert node["unfinished"] == len(("put", "peek", "show"))
    names = {each["name"]: (each["fragments"], each["bytes"]) for each in memory["names"]}
    assert names["values.x"] == (100, 800)
    assert names["values.u"] == (2, 4 * BLOCK_BYTES)
    assert debugger.ask("memory u[0] on 2")["data"]["total"]["bytes"] == BLOCK_BYTES


def check_set(debugger: Debugger) -> None:
    assert_refused(debugger, "set x[3] = 1", "x[3] = 9 is computed already")
    assert_refused(debugger, "set lost = 1", "destroyed already")
    assert_refused(debugger, "set x[*] = 1", "one data fragment")
    assert_refused(debugger, "set part[1] = 1", "name one of part@")
    debugger.ask("set knob = x[2] - 8")
    assert_refused(debugger, "set knob = 0", "knob = -4 is computed already")
    debugger.ask("set row = {20, 30, 40} as double")
    assert cause(debugger, "show") == "ready"
    assert_finishes(debugger)
    assert "shown 30\n" in debugger.output


def test_values_are_found_on_whichever_rank_they_are(parlens: Parlens) -> None:
    with scene(parlens, "values", 99) as debugger:
        assert_refused(debugger, "set knob = 1", "no knob exists now")
        assert reasons(debugger.run("start")) == ["hang"]
        check_info(debugger)
        check_print(debugger)
        check_format(debugger)
        check_memory(debugger)
        check_set(debugger)
        assert values(debugger, "$at + 1") == [2]
        assert_refused(debugger, "print x[1]", "ended")


def test_why_follows_a_long_chain_across_the_ranks(parlens: Parlens) -> None:
    links = 1000
    with scene(parlens, "chain", links) as debugger:
        assert reasons(debugger.run("start")) == ["hang"]
        answer = debugger.ask("why show")
        assert (answer["data"]["cause"], answer["data"]["steps"]) == ("unwritten", links + 3)
        assert (
            f"sum[1] is to be written by put[1] at {place('put(sum[i]')} on rank 1, which" in answer["text"]
        )
        assert "Cause: nothing writes square[5].\n" in answer["text"]
        assert f"{place('past the last')} | put(sum[0], square[5]);" in answer["text"]
        assert "Near miss: square[1..4] have writers, but square[5] has none." in answer["text"]
        assert cause(debugger, "") == "unwritten"
        assert cause(debugger, "square[4]") == "done"

        debugger.ask(f"hold {place('past the last')}")
        debugger.ask("set square[5] = 25")
        assert reasons(debugger.run("resume")) == ["held"]
        assert cause(debugger, "sum[9]") == "held"
        assert fragment(debugger, place("past the last"))["status"] == "held"
        debugger.ask("release")
        assert_finishes(debugger)
        assert f"shown {25 + links}\n" in debugger.output


def test_answers_are_merged_from_two_hosts(parlens: Parlens, cluster: Cluster) -> None:
    cluster.boot()
    with Debugger(
        parlens, "--mpi", "mpich", "--", *cluster.launcher(MPICH, 1), PROGRAM, "chain", 9
    ) as debugger:
        assert reasons(debugger.run("start")) == ["hang"]
        assert "Near miss: square[1..4] have writers" in said(debugger, "why sum[9]")
        assert values(debugger, "square") == [1, 4, 9, 16]
        nodes = debugger.ask("memory")["data"]["nodes"]
        assert (len(nodes), sum(node["fragments"] for node in nodes)) == (2, 4)


def test_why_tells_the_causes_apart(parlens: Parlens) -> None:
    with scene(parlens, "knots", 2) as debugger:
        assert reasons(debugger.run("start")) == ["hang"]
        assert "Cause: a cycle of 2 fragments: hen -> egg -> hen.\n" in said(debugger, "why hen")
        assert cause(debugger, "late") == "destroyed"
        assert said(debugger, "info spent") == "spent: destroyed, and waited for"
        assert "Near miss: flax has a writer, but flux has none." in said(debugger, "why flux")
        assert "grid[0..1][7] and grid[3..4][7] have writers, but grid[2][7] has none" in said(
            debugger, "why t[0]"
        )
        assert "will be ignored" in said(debugger, "set hen = 1")
        assert cause(debugger, "egg") == "ready"


def test_a_failed_fragment_is_given_its_output(parlens: Parlens) -> None:
    with scene(parlens, "failing", 0) as debugger:
        assert reasons(debugger.run("start")) == ["failure"]
        assert fragment(debugger, "divide")["status"] == "failed"
        assert cause(debugger, "ratio") == "failed"
        assert said(debugger, "print top + bottom") == "rank 1, in divide: 12"
        assert "`skip`" in said(debugger, "set ratio = top / 4")
        debugger.ask("skip")
        assert_finishes(debugger)
        assert "shown 4\n" in debugger.output


def test_a_stream_is_fed_by_hand(parlens: Parlens) -> None:
    with scene(parlens, "stream", 0) as debugger:
        assert reasons(debugger.run("start")) == ["hang"]
        assert "count is to be written by while" in said(debugger, "why count")
        for index, value in ((2, 0), (1, 22), (0, 11)):
            debugger.ask(f"set input[{index}] = {value}")
        assert_finishes(debugger)
        assert sorted(re.findall(r"shown (\d+)", debugger.output)) == ["102", "11", "22"]


def test_a_running_job_can_be_looked_at(parlens: Parlens) -> None:
    depth = 300
    with scene(parlens, "slow", depth) as debugger:
        debugger.ask("start")
        debugger.await_output("lingering")
        assert said(debugger, "where on 1").startswith("rank 1: running\n  #0 linger in slow at")
        assert fragment(debugger, "linger")["status"] == "running"
        assert values(debugger, "v on 1") == [depth]
        assert cause(debugger, "never") == "running"

        def count_readers() -> int:
            lines = debugger.ask(f"info {place('at each depth')}")["data"]["computations"]
            waiting = [each for each in lines if each["status"] == "not ready"]
            assert len(waiting) <= RANKS
            return sum(each.get("times", 1) * len(ranks_of(each["ranks"])) for each in waiting)

        assert becomes_true(lambda: count_readers() == depth)


def test_where_and_locals_show_the_fragment_at_a_stop(parlens: Parlens) -> None:
    with scene(parlens, "values", 3) as debugger:
        debugger.ask("break peek[1]")
        assert reasons(debugger.run("start")) == ["breakpoint"]
        stack, idle = debugger.ask("where")["data"]["stacks"]
        assert (ranks_of(stack["ranks"]), ranks_of(idle["ranks"]), idle["frames"]) == ([2], [0, 1], [])
        names = [frame["function"] for frame in stack["frames"]]
        assert names == ["peek[1]", "for[1]", "values", "main"]
        assert (Path(stack["frames"][0]["file"]), stack["frames"][0]["line"]) == (
            PROGRAM,
            line_of(PROGRAM, "peek(got[i]"),
        )
        assert fragment(debugger, "peek[i]")["status"] == "ready"

        debugger.ask("format u last = as double[$WIDTH - 1]")
        texts = {each["name"]: each["text"] for each in debugger.ask("locals")["data"]["variables"]}
        assert {
            "i": "1",
            "at": "5",
            "u[1]": "{last = 1000009.0}",
            "got[1]": "not computed",
        }.items() <= texts.items()
        assert values(debugger, "block as double[at] + rank") == [17.0]
        assert values(debugger, "u[i] as double[at + 1]") == [16.0]
        assert debugger.ask("locals on 0-1")["data"]["variables"] == []
        assert_refused(debugger, "print dst", "no value yet")

        debugger.ask("break got[1]")
        assert reasons(debugger.run("resume")) == ["breakpoint"]
        assert values(debugger, "dst - got[1]") == [0]
        assert "writes got[1] as dst = 15\n" in debugger.ask("locals")["text"]


def test_the_call_and_the_messages_of_an_mpi_program(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, *on_ranks(RANKS, OPENMPI), build("inspected_ring.c", OPENMPI)) as debugger:
        debugger.ask("watch *->*")
        debugger.ask("break MPI_Sendrecv on 1")
        assert reasons(debugger.run("start")) == ["breakpoint"]
        variables = {each["name"]: each["value"] for each in debugger.ask("locals on 1")["data"]["variables"]}
        assert (variables["peer"], variables["tag"], variables["count"]) == (2, 7, 300)
        assert said(debugger, "print payload[count-2..] on 1") == "rank 1: {1298.0, 1299.0} (2 doubles)"
        assert said(debugger, "print rank / 2") == "ranks 0-1: 0\nrank 2: 1"
        assert_refused(debugger, "print 1->2", "no message")
        assert_refused(debugger, "print pear on 1", "peer")
        assert_refused(debugger, "set tag = 1", "no data fragments")

        assert reasons(debugger.run("resume")) == ["breakpoint"]
        assert said(debugger, "print (1->2:7)[299]") == "ranks 1-2: 1->2:7: 1299.0"
        assert said(debugger, "info 1->*").startswith("1->2:7: latest message = {1000.0, 1001.0,")
        assert fragment(debugger, "MPI_Sendrecv on 1")["status"] == "about to call"
        assert len(debugger.ask("memory")["data"]["ranks"]) == RANKS

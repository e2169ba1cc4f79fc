"""Following and steering: trace, spy, hold, held, release, abandon, substitute and skip."""

import pytest
from harness.command import Json, Parlens
from harness.debugger import Debugger, ranks_of, reasons
from harness.luna import LUNA_PROGRAMS, line_of, on_ranks
from harness.mpis import MPIS, Builder
from harness.processes import Shell

SUBTREES = LUNA_PROGRAMS / "subtrees.fa"
ROUNDS = LUNA_PROGRAMS / "rounds.fa"
MPI = MPIS[-1]
NO_FAULT = 3
RESULTS = ["0: 1", "1: 21", "2: 41"]


def debug_subtrees(parlens: Parlens, first_faulty: int = NO_FAULT) -> Debugger:
    return Debugger(parlens, *on_ranks(3, MPI), SUBTREES, first_faulty)


def printed(debugger: Debugger) -> list[str]:
    return [line for line in debugger.output.splitlines() if line[:1].isdigit()]


def places(reply: Json) -> list[tuple[str, list[int]]]:
    return sorted((each["name"], ranks_of(each["ranks"])) for each in reply["data"]["computations"])


def traced(debugger: Debugger, point: int) -> dict[str, Json]:
    events = [event["data"] for event in debugger.events("trace") if event["data"]["point"] == point]
    by_name = {event["computation"]["name"]: event for event in events}
    assert len(by_name) == len(events)
    return by_name


def run_to_end(debugger: Debugger, command: str = "resume") -> None:
    end = debugger.run(command)
    assert (end["code"], end["data"].get("status")) == ("exited", 0), end


def test_trace_follows_only_one_subtree_across_ranks(parlens: Parlens) -> None:
    with debug_subtrees(parlens) as debugger:
        assert "names data" in debugger.refused("trace y[1]")["text"]
        assert "solve" in debugger.refused("trace solv")["text"]
        assert "`to` needs" in debugger.refused("trace solve to")["text"]
        assert "no trace" in debugger.refused("trace drop solve")["text"]
        debugger.ask("trace solve[1]")
        debugger.ask('trace solve[2] to "second trace"')
        debugger.ask("trace solve[0]")
        debugger.ask("trace remove 3")
        debugger.ask(f"trace drop {line_of(SUBTREES, 'for i = 0..1')} from 2")
        assert [each["point"] for each in debugger.ask("trace list")["data"]["points"]] == [1, 2]
        run_to_end(debugger, "start")

    first, second = traced(debugger, 1), traced(debugger, 2)
    loop = {"for[1][0]", "for[1][1]", "put[1][0]", "put[1][1]"}
    assert set(first) == {"solve[1]", "if[1]", "put[1]", "divide[1]"} | loop
    assert [child["name"] for child in first["solve[1]"]["children"]] == ["for[1]", "if[1]", "divide[1]"]
    assert [child["name"] for child in first["for[1][1]"]["children"]] == ["put[1][1]"]
    assert [child["line"] for child in first["if[1]"]["children"]] == [line_of(SUBTREES, "cf extra")]
    assert ranks_of(first["put[1][1]"]["ranks"]) == [2]
    assert set(second) == {"solve[2]", "if[2]", "divide[2]"}
    assert second["if[2]"]["children"] == []
    assert first["if[1]"]["words"] == "the branch is taken"
    assert second["if[2]"]["words"] == "the branch is not taken"
    assert not traced(debugger, 3)
    written = (parlens.shell.folder / "second trace").read_text()
    assert "creates divide[2]" in written
    assert "solve[1]" not in written


def test_spy_stops_only_within_its_subtree_even_if_that_has_begun(parlens: Parlens) -> None:
    with debug_subtrees(parlens) as debugger:
        assert "under" in debugger.refused("spy put")["text"]
        debugger.ask("spy extra under solve[0]")
        debugger.ask("spy piece[1] under solve[2]")
        debugger.ask("hold piece")
        assert reasons(debugger.run("start")) == ["held"]
        debugger.ask("spy y[*] under solve[1] if value == 21")
        debugger.ask("spy y[*] under solve[0] if value == 21")
        debugger.ask("release piece[*]")
        causes = []
        while (stop := debugger.run("resume"))["code"] == "stopped":
            causes += stop["data"]["causes"]
        found = {(each["reason"], each["point"], each["computation"]["name"]) for each in causes}
        assert found == {("spy", 2, "put[2][1]"), ("spy", 4, "divide[1]")}
        assert [each["hits"] for each in debugger.ask("spy list")["data"]["points"]] == [0, 1, 1, 0]
        assert debugger.ask("spy remove 1 2")["data"]["removed"] == [1, 2]
        assert sorted(printed(debugger)) == RESULTS


@pytest.mark.parametrize(("name", "order"), [("say", [2, 0, 1]), ("solve", [1, 2, 0])])
def test_holds_fix_the_order_of_fragments_and_of_subtrees(
    parlens: Parlens, name: str, order: list[int]
) -> None:
    with debug_subtrees(parlens) as debugger:
        assert "no hold" in debugger.refused("release")["text"]
        debugger.ask(f"hold {name}[*]")
        assert reasons(debugger.run("start")) == ["held"]
        for turn, job in enumerate(order[:-1]):
            held = [each for each, _ in places(debugger.ask("held"))]
            assert held == [f"{name}[{left}]" for left in sorted(order[turn:])]
            assert [each for each, _ in places(debugger.ask(f"release {name}[{job}]"))] == [f"{name}[{job}]"]
            assert reasons(debugger.run("resume")) == ["held"]
        assert debugger.ask("release")["data"]["removed"] == [1]
        run_to_end(debugger)
    assert printed(debugger) == [RESULTS[job] for job in order]


def test_a_subtree_that_has_unfolded_is_held_and_released_as_a_whole(parlens: Parlens) -> None:
    with debug_subtrees(parlens) as debugger:
        debugger.ask("hold piece if i == 1")
        debugger.ask("release solve[2]")
        assert reasons(debugger.run("start")) == ["held"]
        assert places(debugger.ask("held")) == [("put[0][1]", [1]), ("put[1][1]", [2])]
        assert (
            places(debugger.ask("held on 2")) == places(debugger.ask("held solve[1]")) == [("put[1][1]", [2])]
        )
        debugger.ask("hold solve[0]")
        debugger.ask("hold divide under solve[1]")
        debugger.ask("hold remove 1")
        assert reasons(debugger.run("resume")) == ["held"]
        assert places(debugger.ask("held")) == [("divide[1]", [1]), ("put[0][1]", [1])]
        assert [each["point"] for each in debugger.ask("hold list")["data"]["points"]] == [2, 3]
        debugger.ask("release solve[0]")
        assert reasons(debugger.run("resume")) == ["held"]
        debugger.detach()
    assert printed(debugger)[:2] == ["2: 41", "0: 1"]


def test_a_while_loop_is_released_round_by_round(parlens: Parlens) -> None:
    with Debugger(parlens, *on_ranks(2, MPI), ROUNDS, 3) as debugger:
        debugger.ask("hold while[*]")
        assert reasons(debugger.run("start")) == ["held"]
        for turn in range(2):
            assert [name for name, _ in places(debugger.ask("held"))] == [f"while[{turn}]"]
            debugger.ask(f"release while[{turn}]")
            assert reasons(debugger.run("resume")) == ["held"]
        debugger.ask("release")
        run_to_end(debugger)
    assert printed(debugger) == ["3 rounds"]


def test_a_hold_stops_a_job_that_could_unfold_for_long_behind_it(parlens: Parlens) -> None:
    with Debugger(parlens, *on_ranks(2, MPI), ROUNDS, 1_000_000_000) as debugger:
        debugger.ask("hold seed")
        assert reasons(debugger.run("start")) == ["held"]
        assert places(debugger.ask("held")) == [("put", [0])]


def test_abandon_drops_a_subtree_and_set_stands_in_for_it(parlens: Parlens) -> None:
    with debug_subtrees(parlens, first_faulty=1) as debugger:
        debugger.ask("abandon solve[2]")
        debugger.ask("hold piece under solve[1]")
        assert reasons(debugger.run("start")) == ["held"]
        # Two pieces that are held, and the branch and the division that wait for them.
        assert debugger.ask("abandon solve[1]")["data"]["dropped"] == 4
        assert places(debugger.ask("held")) == []
        assert len(debugger.ask("abandon list")["data"]["points"]) == 2
        assert debugger.ask("abandon remove all")["data"]["removed"] == [1, 3]
        assert reasons(debugger.run("resume")) == ["hang"]
        debugger.ask("set y[1] = 100")
        debugger.ask("set y[2] = 200")
        run_to_end(debugger)
    assert sorted(printed(debugger)) == ["0: 1", "1: 100", "2: 200"]


def test_a_failed_fragment_is_substituted_or_skipped(parlens: Parlens) -> None:
    with debug_subtrees(parlens, first_faulty=1) as debugger:
        debugger.ask("hold divide")
        assert reasons(debugger.run("start")) == ["held"]
        assert "no fragment has failed" in debugger.refused("skip")["text"]
        assert "no fragment has failed" in debugger.refused("substitute negate")["text"]
        assert places(debugger.ask("substitute negate for divide[0]")) == [("divide[0]", [0])]

        debugger.ask("release divide[0..1]")
        assert reasons(debugger.run("resume")) == ["failure"]
        assert "division by zero" in debugger.ask("held divide[1]")["text"]
        debugger.refused("substitute put")
        debugger.refused("substitute nothing")
        assert places(debugger.ask("substitute negate")) == [("divide[1]", [1])]

        debugger.ask("release")
        assert reasons(debugger.run("resume")) == ["failure"]
        debugger.refused("skip divide[1]")
        debugger.ask("set y[2] = 7")
        skipped = debugger.ask("skip")
        assert (places(skipped), skipped["data"]["unwritten"]) == ([("divide[2]", [2])], [])
        run_to_end(debugger)
    assert sorted(printed(debugger)) == ["0: -2", "1: -21", "2: 7"]


def test_skip_names_the_outputs_that_nobody_has_supplied(parlens: Parlens) -> None:
    with debug_subtrees(parlens, first_faulty=2) as debugger:
        assert reasons(debugger.run("start")) == ["failure"]
        assert debugger.ask("skip")["data"]["unwritten"] == ["y[2]"]
        assert reasons(debugger.run("resume")) == ["hang"]
        assert "`skip` has dropped" in debugger.ask("why")["text"]
        assert debugger.finish().status == 0
        assert "fragments were dropped in the debugger" in " ".join(debugger.output.split())


def test_holding_mpi_calls_decides_a_race(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("first_come.c", MPI)) as debugger:
        debugger.refused("trace MPI_Send")
        debugger.ask("hold MPI_Send peer 0 tag 7")
        debugger.ask("hold MPI_Send if tag == 8")
        assert reasons(debugger.run("start")) == ["held"]
        assert places(debugger.ask("held")) == [("MPI_Send", [1, 2])]
        debugger.refused("release MPI_Recv")
        for rank in (2, 1, 2):
            assert places(debugger.ask(f"release MPI_Send on {rank}")) == [("MPI_Send", [rank])]
            assert reasons(debugger.run("resume")) == ["held"]
        assert debugger.ask("release MPI_Send")["data"]["removed"] == [1, 2]
        run_to_end(debugger)
    assert "order: 2 1 2 1" in debugger.output


def test_a_held_channel_keeps_only_its_own_messages(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("first_come.c", MPI)) as debugger:
        debugger.refused("hold MPI_Send under MPI_Recv")
        debugger.refused("hold MPI_Send returned")
        debugger.ask("hold 1->0")
        assert reasons(debugger.run("start")) == ["held"]
        assert places(debugger.ask("held 1->0")) == [("MPI_Send", [1])]
        assert debugger.ask("release 1->0")["data"]["removed"] == [1]
        run_to_end(debugger)
    assert "order: 2 2 1 1" in debugger.output


def test_the_guest_exports_only_its_entry_and_shares_no_jansson(parlens: Parlens, shell: Shell) -> None:
    guest = parlens.path.parents[1] / "lib/parlens/libparlens-guest.so"
    symbols = shell.run("nm", "--dynamic", "--defined-only", "--format=just-symbols", guest)
    assert symbols.stdout.split() == ["parlens_guest_enter"]
    assert " json_" not in shell.output("nm", "--dynamic", guest)

"""The debugger on MPI programs: calls, messages, ranks that wait, and findings."""

import re
import struct
import time
from pathlib import Path

from harness.across import Across
from harness.cases import PYTHON, Case, marked_lines
from harness.command import FOUND_ERROR, Json, Parlens, error_ids
from harness.debugger import Debugger, ranks_of, reasons
from harness.gate import LONG_SECONDS, hold
from harness.hosts import Cluster
from harness.mpis import OPENMPI, PROGRAMS, Builder, Mpi

# What programs/conversation.c sends, in the order of each channel.
CONVERSATION = {
    "message[0][1][1]": [("int32", struct.pack("3i", 1, 2, 3))],
    "message[0][1][2]": [("double", struct.pack("d", 0.5))],
    "message[0][1][3]": [("int64", struct.pack("q", 1)), ("int64", struct.pack("q", 2))],
    "message[1][2][4]": [("int32", struct.pack("i", 1))],
    "message[2][1][4]": [("int32", struct.pack("i", 2))],
    "message[0][2][5]": [("char", b"hello")],
    "message[0][1][6]": [("float", struct.pack("3f", 0, 2, 4))],
    "message[1][2][7]": [("int32", struct.pack("i", 1))],
    "message[0][1][8]": [(None, struct.pack("=ci", b"a", 1))],
    "message[2][0][9]": [("int32", struct.pack("i", 2))],
}


def line_of(program: str, text: str) -> int:
    lines = (PROGRAMS / program).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def only_cause(stop: Json, reason: str = "breakpoint") -> Json:
    assert reasons(stop) == [reason], stop["text"]
    cause: Json = stop["data"]["causes"][0]
    return cause


def run_to(debugger: Debugger, place: str, command: str = "resume") -> Json:
    """The cause of the stop at a breakpoint, which is then removed."""
    point = debugger.ask(f"break {place}")["data"]["point"]
    cause = only_cause(debugger.run(command))
    assert cause["point"] == point
    debugger.ask(f"break remove {point}")
    return cause


def run_to_the_end(debugger: Debugger, command: str = "resume") -> None:
    end = debugger.run(command)
    assert end["code"] == "exited", end["text"]
    assert (end["data"]["status"], end["data"]["findings"]) == (0, [])


def stacks_by_rank(debugger: Debugger, command: str = "where") -> dict[int, Json]:
    stacks = debugger.ask(command)["data"]["stacks"]
    return {rank: stack for stack in stacks for rank in ranks_of(stack["ranks"])}


def functions(stack: Json) -> list[str]:
    return [frame["function"] for frame in stack["frames"] if frame.get("file")]


def payloads(history: list[Json], what: str) -> dict[str, list[tuple[str | None, bytes]]]:
    found: dict[str, list[tuple[str | None, bytes]]] = {}
    for event in history:
        if event["what"] == what:
            value = event["datum"]["value"]
            found.setdefault(event["datum"]["name"], []).append(
                (value.get("element"), bytes.fromhex(value["hex"]))
            )
    return found


def test_messages_of_every_kind_are_seen_at_both_ends(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 3, build("conversation.c", mpi), "reads") as debugger:
        assert (debugger.hello["model"], debugger.hello["ranks"]) == ("mpi", 3)
        debugger.ask("watch *->*")
        debugger.ask("monitor 0->1:3 received")
        debugger.ask("assert max(0->1:1) == 3")
        debugger.ask("assert 0->1:1 before 0->1:2 received")
        debugger.ask("assert payload >= 0 at unfilled called returned")
        debugger.ask("assert count(payload) == 1 && payload[0] == rank at MPI_Allgather")
        run_to_the_end(debugger, "start")
        assert "never" not in debugger.ask("assert list")["text"]
        history = debugger.ask("history *->*")["data"]["events"]
        assert payloads(history, "computed") == CONVERSATION
        assert payloads(history, "used") == CONVERSATION
        assert re.findall(
            r"0->1:3 = \{(\d)\}", "".join(each["text"] for each in debugger.events("monitor"))
        ) == [
            "1",
            "2",
        ]


def test_breakpoints_on_calls_and_messages(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 3, build("conversation.c", mpi)) as debugger:
        assert {stack["call"] for stack in stacks_by_rank(debugger).values()} == {"MPI_Init"}
        line = line_of("conversation.c", "first send")
        for place, doubt in {
            "blocking": "",
            f"conversation.c:{line}": "",
            "blokking": "no function blokking",
            "conversation.c:1": "line 1 has no code",
            "other.c:7": "file other.c",
        }.items():
            assert re.search(doubt or "^$", debugger.ask(f"break {place}")["data"].get("doubt", ""))
        debugger.ask("break remove all")
        assert "without its namespace" in debugger.refused("break Grid<double>::swap")["text"]
        linked = parlens.shell.folder / "linked"
        linked.symlink_to(PROGRAMS)
        call = run_to(debugger, f'"{linked}/conversation.c":{line}', "start")["computation"]
        assert (call["name"], call["function"], call["line"]) == ("MPI_Send", "blocking", line)
        assert call["variables"] | {"payload": None} == {
            **{"destination": 1, "peer": 1, "tag": 1, "count": 3, "datatype": "MPI_INT", "payload": None},
            **{"comm": "MPI_COMM_WORLD", "comm_rank": 0, "comm_size": 3},
        }
        assert "{1, 2, 3}" in debugger.ask("print payload on 0")["text"]
        stack = stacks_by_rank(debugger, "where on 0")[0]
        assert (stack["call"], stack["state"], functions(stack)) == (
            "MPI_Send",
            "ready",
            ["blocking", "main"],
        )
        assert Path(stack["frames"][0]["file"]) == PROGRAMS / "conversation.c"
        assert "paused before MPI_Send" in debugger.ask("why 0")["text"]

        assert reasons(debugger.run("step on 0")) == ["step"]
        assert stacks_by_rank(debugger)[0]["frames"][0]["line"] > line

        cause = run_to(debugger, "0->1 received if payload[0] == 2")
        assert (cause["datum"]["name"], cause["computation"]["name"]) == ("message[0][1][3]", "MPI_Wait")
        assert run_to(debugger, "matched on 2")["computation"]["name"] == "MPI_Mprobe"
        call = run_to(debugger, "MPI_Recv returned comm backwards")["computation"]
        assert [call["variables"][name] for name in ("source", "peer", "comm_rank")] == [-1, 1, 0]
        cause = run_to(debugger, "MPI_Send peer 0 tag 9")
        assert (ranks_of(cause["ranks"]), cause["computation"]["function"]) == ([2], "polled")
        call = run_to(debugger, "main.MPI_Allreduce returned if payload[0] == 3 on 1")["computation"]
        assert call["variables"]["op"] == "MPI_SUM"
        run_to_the_end(debugger)


def test_assertions_on_payload_and_order(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("conversation.c", OPENMPI)) as debugger:
        on_payload = debugger.ask("assert max(0->1:1) < 3")["data"]["point"]
        on_order = debugger.ask("assert 0->1:8 sent before 0->1:6 sent")["data"]["point"]
        cause = only_cause(debugger.run("start"), "assertion")
        assert (cause["point"], cause["datum"]["name"]) == (on_payload, "message[0][1][1]")
        debugger.ask(f"assert remove {on_payload}")
        assert only_cause(debugger.run("resume"), "assertion")["point"] == on_order


def test_an_order_that_is_asserted_between_its_two_sides(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("conversation.c", OPENMPI)) as debugger:
        assert debugger.ask("info 0..1->*")["text"].startswith("0..1->*: unknown")
        debugger.ask("hold persistent.MPI_Start on 1")
        run_to(debugger, "persistent.MPI_Start returned on 0", "start")
        debugger.ask("release")
        assert "from now" in debugger.ask("assert 0->1:3 sent before 0->1:3 received")["text"]
        debugger.ask("hold persistent.MPI_Start on 0")
        run_to(debugger, "0->1:3 received")
        debugger.ask("release")
        run_to_the_end(debugger)


def test_a_finding_has_the_values_of_the_call(parlens: Parlens, build: Builder) -> None:
    assertion = "payload[0] < 3 at MPI_Allreduce returned on 1"
    run = parlens.run("-n", 3, "--assert", assertion, build("conversation.c", OPENMPI))
    [finding] = run.report["findings"]
    assert finding["message"].endswith("on rank 1, payload = {3} (1 int32)")


def test_a_held_rank_is_waited_for_and_is_no_hang(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 3, "--stall-after", "0.5", build("conversation.c", mpi)) as debugger:
        assert "no rank 3" in debugger.refused("hold rank 3")["text"]
        debugger.ask("hold rank 0,2")
        debugger.ask("release rank 2")
        assert "does not hold rank 2" in debugger.refused("release rank 2")["text"]
        assert reasons(debugger.run("start")) == ["held"]
        why = debugger.ask("why 2")
        assert (why["data"]["chain"], ranks_of(why["data"]["roots"])) == ([2, 1, 0], [0])
        assert "Rank 1 waits in MPI_Recv for tag 1 from rank 0." in why["text"]
        assert "Rank 0 is held before MPI_Comm_rank" in why["text"]
        debugger.ask("release rank 0")

        # Rank 0 polls for this message.
        debugger.ask("hold MPI_Send if tag == 9")
        assert reasons(debugger.run("resume")) == ["held"]
        assert "Rank 2 is held before MPI_Send" in debugger.ask("why 1")["text"]
        receives = debugger.ask("queues on 0")["data"]["receives"]
        assert sorted((each["peer"], each["tag"], each["matched"]) for each in receives) == [
            (1, 999, False),
            (2, 9, False),
        ]
        time.sleep(LONG_SECONDS)
        debugger.ask("release")
        run_to_the_end(debugger)
    assert "stall" not in debugger.output + debugger.process.stderr


def test_a_hang_is_a_stop_with_its_queues_and_its_chain(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 4, build("near_miss.c", mpi), "tag") as debugger:
        assert only_cause(debugger.run("start"), "hang")["finding"]["id"] == "deadlock"
        [receive_line] = marked_lines("HERE", "near_miss.c", "tag")
        where = debugger.ask("where")
        assert sorted((stack["call"], ranks_of(stack["ranks"])) for stack in where["data"]["stacks"]) == [
            ("MPI_Allreduce", [0, 2, 3]),
            ("MPI_Recv", [1]),
        ]
        assert f"main() at near_miss.c:{receive_line}  rank 1" in where["text"]

        queues = debugger.ask("queues")["data"]
        assert [(each["rank"], each["peer"], each["tag"]) for each in queues["sends"]] == [(0, 1, 500)]
        assert [(each["rank"], each["tag"], each["line"]) for each in queues["receives"]] == [
            (1, 600, receive_line)
        ]
        assert debugger.ask("queues on 2")["text"] == "No send, receive or request is pending.\n"

        why = debugger.ask("why 3")
        assert why["data"] == {"chain": [3, 1, 0], "roots": [[0, 1]], "cycle": True}
        assert "A message with tag 500 from rank 0 is queued" in why["text"]
        assert "tag = 600" in debugger.ask("locals on 1")["text"]
        assert "as in `why 2`" in debugger.refused("why")["text"]
        assert debugger.finish().status == FOUND_ERROR
    assert error_ids(parlens.report()) == ["deadlock"]


def test_attaching_to_ranks_that_are_blocked(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = hold(parlens, build("gate.c", mpi), ranks=3)
    with Debugger.attach(parlens) as debugger:
        stacks = stacks_by_rank(debugger)
        assert (functions(stacks[0]), stacks[0].get("call")) == (["keep_gate", "main"], None)
        assert (ranks_of(stacks[1]["ranks"]), stacks[1]["call"]) == ([1, 2], "MPI_Sendrecv")
        why = debugger.ask("why 2")
        assert (why["data"]["chain"], why["data"]["cycle"]) == ([2, 0], False)
        assert "Rank 0 is running outside MPI" in why["text"]
        assert [debugger.ask(f"process {rank}")["data"]["pid"] for rank in range(3)] == job.pids

        debugger.ask("break MPI_Ssend peer 2")
        job.release()
        assert only_cause(debugger.await_stop())["computation"]["function"] == "keep_gate"
        debugger.detach()
    run = parlens.finish(job.process)
    assert (run.status, run.report["findings"]) == (0, [])


def test_attaching_to_a_deadlock_that_is_held_on_two_hosts(
    parlens: Parlens, cluster: Cluster, build: Builder
) -> None:
    across = Across(parlens, cluster, build, OPENMPI)
    across.cluster.boot()
    command = across.command(Case("near_miss.c", "tag", ranks=4))
    job = across.parlens.start("--transport", "tcp", "--on-deadlock", "hold", "--", *command)
    job.await_text("held for a debugger")
    with Debugger.attach(across.parlens) as debugger:
        assert reasons(debugger.await_stop()) == ["hang"]
        calls = {rank: stack["call"] for rank, stack in stacks_by_rank(debugger).items()}
        assert calls == {0: "MPI_Allreduce", 1: "MPI_Recv", 2: "MPI_Allreduce", 3: "MPI_Allreduce"}
        assert debugger.ask("why 3")["data"]["chain"] == [3, 1, 0]
        assert debugger.ask("process 3")["data"]["host"] == "node2"
    assert job.wait().status == FOUND_ERROR
    across.assert_nothing_left()


def test_break_finding_stops_while_the_ranks_are_alive(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 2, build("pending_buffers.c", OPENMPI), "rows") as debugger:
        debugger.ask("break finding")
        cause = only_cause(debugger.run("start"), "finding")
        assert cause["finding"]["id"] == "buffer-overlap"
        assert len(stacks_by_rank(debugger)) == 2
        assert debugger.run("resume")["data"]["status"] == FOUND_ERROR


def test_break_finding_passes_errors_that_the_program_handles(
    parlens: Parlens, build: Builder, mpi: Mpi
) -> None:
    with Debugger(parlens, "-n", 2, build("handled_errors.c", mpi)) as debugger:
        debugger.ask("break finding")
        run_to_the_end(debugger, "start")


def test_a_fatal_error_is_a_stop(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 2, build("handled_errors.c", mpi), "fatal") as debugger:
        debugger.ask("break finding")
        assert only_cause(debugger.run("start"), "finding")["finding"]["id"] == "invalid-argument"
        call = only_cause(debugger.run("resume"), "failure")["computation"]
        assert {call["line"]} == marked_lines("HERE", "handled_errors.c", "fatal")
        assert "Rank 1 is stopped at a fatal error in MPI_Send" in debugger.ask("why 1")["text"]
        assert debugger.run("resume")["data"]["status"] == FOUND_ERROR


def test_threads(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    with Debugger(parlens, "-n", 2, build("threads.c", mpi)) as debugger:
        debugger.ask("watch 0->1:600")
        call = run_to(debugger, "send_to_peer on 0", "start")["computation"]
        assert "send_late" in functions(call) or "main" in functions(call)
        run_to_the_end(debugger)
        history = debugger.ask("history 0->1:600")["data"]["events"]
        sent, received = (
            sorted(payloads(history, what)["message[0][1][600]"]) for what in ("computed", "used")
        )
        assert sent == received == sorted(2 * [("int32", struct.pack("i", number)) for number in range(20)])


def test_fortran(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    line = line_of("use_mpi_f08.f90", "call MPI_Recv")
    with Debugger(parlens, "-n", 2, build("use_mpi_f08.f90", mpi)) as debugger:
        call = run_to(debugger, f"use_mpi_f08.f90:{line} returned if payload[0] == 1", "start")["computation"]
        assert (call["name"], call["variables"]["datatype"]) == ("MPI_Recv", "MPI_INTEGER")
        assert stacks_by_rank(debugger)[0]["frames"][0]["line"] == line
        run_to_the_end(debugger)


def test_python(parlens: Parlens) -> None:
    line = line_of("swap.py", "world.Allreduce")
    with Debugger(parlens, "-n", 2, "--mpi", OPENMPI.name, "--", PYTHON, PROGRAMS / "swap.py") as debugger:
        call = run_to(debugger, f'swap.py:{line} if op == "MPI_SUM" on 0', "start")["computation"]
        assert (call["name"], call["line"]) == ("MPI_Allreduce", line)
        run_to_the_end(debugger)

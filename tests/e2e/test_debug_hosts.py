"""One console debugs a job on two hosts, and says so when it cannot reach one of them."""

import contextlib
import socket
import time
from pathlib import Path

from harness.across import Across
from harness.cases import Case
from harness.command import RUN_DIRECTORY, TIMED_OUT, Json, Parlens
from harness.debugger import Debugger, ranks_of, reasons
from harness.hosts import Cluster, Host
from harness.luna import LUNA_PROGRAMS
from harness.mpis import MPICH, OPENMPI, Builder

PATIENCE_SECONDS = 60
TIMEOUT_SECONDS = 4
HOURS_AHEAD = 3 * 3600
MORE_THAN_A_PACKET = 17 * 1024 * 1024
BAD_PACKETS = [b"\xff\x00\n", b'{"hello": {"rank": -1}}\n', b"[" * MORE_THAN_A_PACKET]


def stopped_ranks(stop: Json) -> list[int]:
    return [rank for cause in stop["data"]["causes"] for rank in ranks_of(cause["ranks"])]


def values(debugger: Debugger, expression: str) -> dict[int, str]:
    rows = debugger.ask(f"print {expression}")["data"]["values"]
    return {rank: row["text"] for row in rows for rank in ranks_of(row["ranks"])}


def assert_clean_end(debugger: Debugger, end: Json, output: str) -> None:
    assert (end["code"], end["data"]["status"], end["data"]["findings"]) == ("exited", 0, [])
    assert output in debugger.output


def guest_socket(host: Host) -> Path:
    (path,) = host.path("/dev").glob("shm/parlens-*/debugger.socket")
    return path


def assert_bad_packets_are_refused(host: Host) -> None:
    for packet in BAD_PACKETS:
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(PATIENCE_SECONDS)
            line.connect(str(guest_socket(host)))
            with contextlib.suppress(ConnectionError):
                line.sendall(packet)
                assert line.recv(1) == b""


def test_dataflow_program(parlens: Parlens, cluster: Cluster) -> None:
    cluster.boot(clock_offsets=[0, HOURS_AHEAD])
    with Debugger(parlens, "--", *cluster.launcher(OPENMPI), LUNA_PROGRAMS / "hops.fa") as debugger:
        assert (debugger.hello["model"], debugger.hello["ranks"]) == ("dataflow", 2)
        debugger.ask("watch x computed")
        debugger.ask("break twice[5]")
        stop = debugger.run("start")
        assert (reasons(stop), stopped_ranks(stop)) == (["breakpoint"], [1])
        assert list(set(values(debugger, "x[3] + x[4]").values())) == ["24"]
        assert "not computed" in debugger.ask("info x[5]")["text"]
        assert "node2" in debugger.ask("memory")["text"]

        events = debugger.ask("history")["data"]["events"]
        assert [event["rank"] for event in events] == [0, 1, 0, 1, 0]
        assert events[-1]["time"] - events[0]["time"] < HOURS_AHEAD * 10**9 / 2
        assert_clean_end(debugger, debugger.run("resume"), "shown 64")


def test_mpi_program(across: Across) -> None:
    hosts = across.cluster.boot()
    with Debugger(across.parlens, "--", *across.command(Case("ring.c", ranks=4))) as debugger:
        debugger.ask("break MPI_Send on 3")
        stop = debugger.run("start")
        assert (reasons(stop), stopped_ranks(stop)) == (["breakpoint"], [3])
        for host in hosts:
            assert_bad_packets_are_refused(host)
        assert values(debugger, "payload[0] on 3") == {3: "3"}
        assert values(debugger, "rank") == {rank: str(rank) for rank in range(4)}
        assert_clean_end(debugger, debugger.run("resume"), "token 4")
    across.assert_nothing_left()


def test_stall_and_timeout_wait_for_the_end_of_a_pause(
    parlens: Parlens, cluster: Cluster, build: Builder
) -> None:
    cluster.boot()
    limits = ["--stall-after", "2", "--timeout", str(TIMEOUT_SECONDS)]
    with Debugger(parlens, *limits, "--", *cluster.launcher(OPENMPI), build("gate.c", OPENMPI)) as debugger:
        debugger.ask("start on 1")
        # Rank 1 waits in a call for rank 0 all this time, in which nothing may happen.
        time.sleep(TIMEOUT_SECONDS + 1)
        assert "stall" not in debugger.output
        assert not debugger.events("exited")
        debugger.ask("resume")
        end = debugger.await_event("exited")["data"]
        assert (end["status"], [finding["id"] for finding in end["findings"]]) == (TIMED_OUT, ["stall"])


def test_attach_summons_guests_on_every_host(parlens: Parlens, cluster: Cluster, build: Builder) -> None:
    cluster.boot()
    job = Across(parlens, cluster, build, OPENMPI).hold(choice="chatter")
    assert not any(list(host.path("/dev").glob("shm/parlens-*/debugger*")) for host in cluster.hosts)
    with Debugger.attach(parlens) as debugger:
        debugger.ask("break MPI_Sendrecv on 1")
        job.release()
        assert stopped_ranks(debugger.await_stop()) == [1]
        debugger.detach()
    assert job.process.wait().status == 0


def test_silent_host_is_named(parlens: Parlens, cluster: Cluster, build: Builder) -> None:
    far = cluster.boot()[1]
    with Debugger(parlens, "--", *cluster.launcher(MPICH), build("ring.c", MPICH)) as debugger:
        assert "did not answer" not in debugger.ask("print rank")["text"]
        far.cut()
        assert "rank 1 on node2 did not answer, as the node is silent" in debugger.ask("print rank")["text"]
        far.mend()


def test_host_behind_a_firewall_is_named(parlens: Parlens, cluster: Cluster, build: Builder) -> None:
    cluster.boot()
    cluster.block_tcp_but_for_mpi()
    with Debugger(parlens, "--", *cluster.launcher(OPENMPI), build("ring.c", OPENMPI)) as debugger:
        words = "rank 1 on node2 cannot be reached: the debugger needs TCP"
        assert words in debugger.await_event("hello")["text"]
        assert words in debugger.ask("break MPI_Send")["text"]
        assert stopped_ranks(debugger.run("start")) == [0]
        assert_clean_end(debugger, debugger.run("resume"), "token 2")
    assert parlens.report(RUN_DIRECTORY)["gaps"] == []

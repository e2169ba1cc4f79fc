"""Starting, stopping and stepping a job in the debugger, its breakpoints, and how commands are understood."""

from harness.command import FOUND_ERROR, Json, Parlens
from harness.debugger import Debugger, ranks_of, reasons
from harness.luna import LUNA_PROGRAMS, line_of, on_ranks
from harness.mpis import MPICH, OPENMPI, PROGRAMS, Builder
from harness.processes import becomes_true

PIPELINE = LUNA_PROGRAMS / "pipeline.fa"
ROUNDS = PROGRAMS / "rounds.c"
HANG, FAILURE, ENDLESS, SECOND_WRITE = 1, 2, 3, 4


def pipeline(parlens: Parlens, fault: int = 0) -> Debugger:
    return Debugger(parlens, *on_ranks(3, MPICH), "--threads", 1, PIPELINE, fault)


def cause(stop: Json, reason: str) -> Json:
    assert reasons(stop) == [reason], stop
    only: Json = stop["data"]["causes"][0]
    return only


def assert_clean_end(debugger: Debugger, end: Json, output: str) -> None:
    assert (end["code"], end["data"].get("status"), end["data"].get("findings")) == ("exited", 0, []), end
    assert output in debugger.output


def test_commands_are_found_completed_and_refused(parlens: Parlens) -> None:
    with pipeline(parlens) as debugger:
        assert (debugger.hello["model"], debugger.hello["ranks"]) == ("dataflow", 3)
        assert debugger.ask("\ufeff  stat\r")["data"]["state"] == "not-started"
        assert debugger.ask("# a comment")["text"] == ""
        assert "No breakpoint" in debugger.ask("breakpoint list")["text"]
        assert "break remove" in debugger.ask("help")["text"]
        assert "break step[5] finished" in debugger.ask("help br")["text"]

        for line, words in {
            "stats": "did you mean 'status'?",
            "st": "could mean start, step or status",
            "größe": "`help` lists them",
            "queues": "is for an MPI program",
            "status on 3": "the job has no rank 3, only ranks 0-2",
            "status on 2-1": "no set of ranks",
            "start now": "only `on RANKS`",
            "step 0": "a count from 1",
            "break": "name a fragment or a line",
            "break sqare": "did you mean square?",
            "break x[1] ready": "expected computed, transferred",
            "break x if value >": "expected",
            "break x[$LSAT]": "did you mean $LAST?",
            "break x[$SQUARE(1, 2)]": "takes 1 argument",
            "break pipeline.fa:1": "the nearest is at pipeline.fa:",
            "break other.fa:3": "no statement in a file other.fa",
            "break remove 7": "there is no breakpoint 7",
        }.items():
            assert words in debugger.refused(line)["text"], line
        for line in ("pause", "resume"):
            refusal = debugger.refused(line)
            assert (refusal["code"], "`start`" in refusal["text"]) == ("wrong-state", True)

        assert debugger.complete("sta") == ["start", "status"]
        assert debugger.complete("break li") == ["limit", "list"]
        assert debugger.complete("break doub") == ["doubling"]
        assert debugger.complete("break square[1] fin") == ["finished"]
        assert debugger.complete("assert x[$LA") == ["$LAST"]

        assert_clean_end(debugger, debugger.run("start"), "sum 570")
        assert debugger.refused("step")["text"] == "cannot `step`: the job has ended\n"
        assert debugger.ask("status")["data"]["state"] == "ended"


def test_breakpoints_stop_a_dataflow_program(parlens: Parlens) -> None:
    with pipeline(parlens) as debugger:
        debugger.ask("break add[0] created")
        created = cause(debugger.run("start"), "breakpoint")
        assert (created["computation"]["name"], created["what"]) == ("add[0]", "created")

        # Every third sum is made on rank 2, so one hit cannot overtake another.
        line = line_of(PIPELINE, "add(sum")
        assert debugger.ask(f"break pipeline.fa:{line} if i == 3")["data"]["file"] == str(PIPELINE)
        debugger.ask("break add[6] finished")
        debugger.ask("break sum[*] if $1 == LAST + 1 && value > $SQUARE(3)")
        debugger.ask("break sum[*] if value < 0")
        debugger.ask("break add[8] on 0,2")
        debugger.ask("break add[7]")
        assert debugger.ask("break remove 1 7")["data"]["removed"] == [1, 7]

        stop = debugger.run("resume")
        ready = cause(stop, "breakpoint")
        assert (ready["computation"]["name"], ranks_of(ready["ranks"])) == ("add[3]", [2])
        assert "is about to run" in stop["text"]
        assert "sum[3] = 10" in stop["text"]
        assert debugger.refused("start")["code"] == "wrong-state"
        assert cause(debugger.run("step"), "step")["computation"]["name"] == "add[3]"
        assert debugger.ask("where on 2")["text"].startswith("rank 2: done\n  #0 add[3]")

        assert cause(debugger.run("continue"), "breakpoint")["computation"]["name"] == "add[6]"
        datum = cause(debugger.run("resume"), "breakpoint")["datum"]
        assert (datum["name"], datum["value"]) == ("sum[10]", 570)
        assert [point["hits"] for point in debugger.ask("break list")["data"]["points"]] == [1, 1, 1, 0, 0]
        assert_clean_end(debugger, debugger.run("resume"), "sum 570")


def test_a_pause_stops_all_ranks_and_is_no_stall(parlens: Parlens) -> None:
    with pipeline(parlens, ENDLESS) as debugger:
        debugger.ask("monitor tick[*]")
        debugger.ask("start")
        assert debugger.refused("resume")["code"] == "wrong-state"
        assert "`pause` it first" in debugger.refused("step")["text"]
        debugger.await_event("monitor", 5)
        assert becomes_true(lambda: "unknown (in transit)" in debugger.ask("info tick[-1]")["text"])
        cause(debugger.run("pause"), "pause")
        assert "not computed" in debugger.ask("info tick[-1]")["text"]
        activity = debugger.ask("status")["data"]["activity"]
        assert (activity["running"], activity["sent"]) == (0, activity["received"])
        assert activity["ready"] > 0

        ticks = len(debugger.events("monitor"))
        steps = debugger.run("step 6")["text"]
        assert len(steps.splitlines()) == 6
        assert len(debugger.events("monitor")) == ticks + steps.count("ran dawdle")

        debugger.ask("resume")
        assert ranks_of(debugger.ask("pause on 1")["data"]["paused"]) == [1]
        cause(debugger.await_stop(), "held")
        end = debugger.run("quit")["data"]
        assert (end["outcome"], end["findings"]) == ("killed", [])


def test_a_job_goes_on_without_the_rules_of_a_client_that_has_left(parlens: Parlens) -> None:
    debugger = Debugger.listen(parlens, "contact")
    job = parlens.start("--dial", "contact", "--assert", "sum[10] < 100", *on_ranks(3, MPICH), PIPELINE, 0)
    with debugger:
        debugger.ask("break add")
        debugger.ask("assert sum[9] < 0")
        cause(debugger.run("start"), "breakpoint")
        debugger.detach()
    run = parlens.finish(job)
    assert (run.status, run.stdout) == (FOUND_ERROR, "sum 570\n")
    assert [finding["message"] for finding in run.report["findings"]] == [
        "`sum[10] < 100` does not hold: sum[10] = 570"
    ]


def test_a_job_that_never_started_has_run_no_fragments(parlens: Parlens) -> None:
    with Debugger(parlens, PIPELINE, 0) as debugger:
        debugger.run("quit")
    assert "in 0 fragments" in debugger.output


def test_steps_and_paused_ranks(parlens: Parlens) -> None:
    with pipeline(parlens) as debugger:
        assert len(debugger.run("step 3")["text"].splitlines()) == 3
        debugger.ask("break interval[2] unfolded")
        assert "has unfolded" in debugger.run("resume")["text"]
        debugger.ask("break remove all")
        assert_clean_end(debugger, debugger.run("resume"), "sum 570")


def test_a_job_that_waits_for_paused_ranks_stops(parlens: Parlens) -> None:
    with pipeline(parlens) as debugger:
        assert "paused ranks" in cause(debugger.run("start on 0-1"), "held")["text"]
        assert ranks_of(debugger.ask("status")["data"]["activity"]["ready_on"]) == [2]
        assert_clean_end(debugger, debugger.run("resume"), "sum 570")


def test_a_hang_is_a_stop_and_quit_reports_it(parlens: Parlens) -> None:
    with pipeline(parlens, HANG) as debugger:
        cause(debugger.run("start"), "hang")
        cause(debugger.run("resume"), "hang")
        end = debugger.run("quit")["data"]
        assert (end["status"], end["findings"][0]["id"]) == (FOUND_ERROR, "unset-fragment")


def test_a_second_write_ends_the_job_and_is_no_hang(parlens: Parlens) -> None:
    with pipeline(parlens, SECOND_WRITE) as debugger:
        end = debugger.run("start")
        assert (end["code"], end["data"]["findings"][0]["id"]) == ("exited", "double-assignment")


def test_a_failure_is_a_stop(parlens: Parlens) -> None:
    with pipeline(parlens, FAILURE) as debugger:
        failure = cause(debugger.run("start"), "failure")
        assert (failure["computation"]["name"], "no such luck" in failure["text"]) == ("refuse", True)
        end = debugger.run("resume")["data"]
        assert (end["status"], end["findings"][0]["id"]) == (FOUND_ERROR, "crash")


def test_breakpoints_and_steps_in_an_mpi_program(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 3, build("rounds.c", OPENMPI)) as debugger:
        assert "did you mean MPI_Send?" in debugger.refused("break MPI_Sned")["text"]
        debugger.ask("break MPI_Recv peer 2 tag 500 comm world")
        debugger.ask("break tag 501")
        debugger.ask("break MPI_Recv comm MPI_COMM_SELF")
        call = cause(debugger.run("start"), "breakpoint")
        assert (ranks_of(call["ranks"]), call["computation"]["line"]) == ([0], line_of(ROUNDS, "MPI_Recv"))
        assert call["computation"]["variables"]["peer"] == 2
        stop = debugger.run("step on 0")
        assert cause(stop, "step")["computation"]["name"] == "MPI_Recv"
        assert "Now:\n  rank 0: MPI_" in stop["text"]

        debugger.ask("break remove 1")
        debugger.ask("break 1->0 received if payload[0] == 1")
        assert "1->0:500 = {1, 11}" in cause(debugger.run("resume"), "breakpoint")["text"]
        debugger.ask(f"break rounds.c:{line_of(ROUNDS, 'MPI_Send')} if payload[0] == 2 on 2")
        assert ranks_of(cause(debugger.run("resume"), "breakpoint")["ranks"]) == [2]
        assert "paused ranks" in cause(debugger.run("resume on 0,1"), "held")["text"]
        assert_clean_end(debugger, debugger.run("resume"), "total 96")


def test_an_mpi_deadlock_is_a_stop(parlens: Parlens, build: Builder) -> None:
    with Debugger(parlens, "-n", 2, build("rounds.c", MPICH), "hang") as debugger:
        assert cause(debugger.run("start"), "hang")["finding"]["id"] == "deadlock"
        end = debugger.run("quit")["data"]
        assert (end["status"], end["outcome"]) == (FOUND_ERROR, "deadlock")

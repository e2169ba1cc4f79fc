"""The debugger's client: scripts, JSON lines, the console on a terminal, and its own commands."""

import contextlib
import json
import signal
from pathlib import Path

import pytest
from harness.command import PARLENS_FAILED, RUN_DIRECTORY, USAGE_ERROR, Json, Parlens, messages
from harness.debugger import COMMAND_FAILED, Debugger, batch
from harness.mpis import MPICH, Builder
from harness.processes import becomes_true
from harness.terminal import COLUMNS, Terminal

FIBONACCI = Path(__file__).resolve().parents[2] / "examples/luna/fibonacci.fa"
PROMPT = "(parlens) "
OWN_COMMANDS = ["alias", "detach", "gdb", "source"]
PROGRAM_FAILED = 3
NOT_FOUND = 127
INTERRUPTED = 130
LONGEST_REQUEST = 65536
CTRL_C, CTRL_D, CTRL_U, UP, LEFT = "\x03", "\x04", "\x15", "\x1b[A", "\x1b[D"


@pytest.fixture
def patient(build: Builder) -> Path:
    return build("patient.c", MPICH)


def test_batch_waits_for_stops_and_ends_as_the_job_does(
    parlens: Parlens, patient: Path, tmp_path: Path
) -> None:
    work = tmp_path / "work é"
    work.mkdir()
    (work / "go").touch()
    (work / "input").write_text("forty-two\n")
    (tmp_path / "more é").write_text("b MPI_Finalize\n")
    init = Path(parlens.shell.env["XDG_CONFIG_HOME"], "parlens/init")
    init.parent.mkdir()
    init.write_text("alias b = break\n")
    script = "\ufeff# A comment\r\n\r\n  sou more é\r\nstart\r\nalias\r\nbreak remove all\r\nresume"

    result = batch(parlens, script, "--chdir", work, "--input", "input", "-n", 2, patient, "reads", "-n $x")

    assert result.status == 0
    assert "argument <-n $x>\ninput forty-two\n" in result.stdout
    assert result.stdout.index("about to be called") < result.stdout.index("b = break\n")
    assert result.stdout.count("done\n") == 1
    assert parlens.report(work / RUN_DIRECTORY)["outcome"] == "finished"


def test_batch_goes_on_after_a_refusal_and_ends_the_job(
    parlens: Parlens, patient: Path, tmp_path: Path
) -> None:
    (tmp_path / "loop").write_text("source loop\nsource loop\n")
    lines = ["resume", "x" * (LONGEST_REQUEST + 1), "a\0b", "source loop", "source none", "alias it = help"]

    result = batch(parlens, "\n".join([*lines, "it detach"]), "-n", 2, patient)

    assert result.status == COMMAND_FAILED
    refusals = [line for line in messages(result) if line.startswith("parlens: script:")]
    reasons = ["start", "at most 65536 bytes", "NUL", "loop was refused", "No such file"]
    for number, (refusal, reason) in enumerate(zip(refusals, reasons, strict=True), 1):
        assert refusal.startswith(f"parlens: script:{number}: ")
        assert reason in refusal
    assert result.stderr.count("nested 16 deep") == 1
    assert "let the job run on" in result.stdout
    assert "waiting" not in result.stdout


def test_exit_statuses(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    def status_after(script: str, run: str) -> int:
        return parlens.shell.run(parlens.path, "debug", "-o", run, patient, "fails", stdin=script).status

    interrupted = parlens.shell.start(parlens.path, "debug", "-o", RUN_DIRECTORY, patient)
    interrupted.send("start\n")
    interrupted.await_text("waiting")
    interrupted.signal_group(signal.SIGINT)
    assert interrupted.wait().status == INTERRUPTED
    assert parlens.report()["outcome"] == "killed"

    early = parlens.shell.start(parlens.path, "debug", "-o", "early", "sh", "-c", "echo booting; sleep 999")
    early.await_text("booting")
    early.signal_group(signal.SIGINT)
    assert early.wait().status == INTERRUPTED

    (tmp_path / "go").touch()
    unheard = parlens.shell.run("sh", "-c", 'exec "$@" >/dev/full', "sh", parlens.path, "debug", patient)
    assert unheard.status == PARLENS_FAILED
    assert messages(unheard) == [
        "parlens: cannot write to standard output: No space left on device; the job goes on"
    ]
    assert status_after("start\n", "ended") == PROGRAM_FAILED
    assert status_after("qui\nnonsense\n", "quit") == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("debug", USAGE_ERROR, "name the program"),
        ("debug --batch none true", USAGE_ERROR, "cannot read the commands in none"),
        ("debug --init . true", USAGE_ERROR, "it is a directory"),
        ("debug --dial x true", USAGE_ERROR, "unknown option --dial"),
        ("debug --listen x true", USAGE_ERROR, "starts no program"),
        ("debug --listen x -n 2", USAGE_ERROR, "--ranks has no use"),
        ("debug --remote-parlens x true", USAGE_ERROR, "goes with --ssh"),
        ("debug -n 0 true", USAGE_ERROR, "-n takes a number"),
        ("debug ./none", NOT_FOUND, "./none"),
        ("debug --chdir none true", PARLENS_FAILED, "cannot enter none"),
        ("debug --input none true", PARLENS_FAILED, "cannot read none"),
        ("debug --listen none/x", PARLENS_FAILED, "cannot write none/x"),
        ("debug --ssh=-oX=y true", PARLENS_FAILED, "not the name of a host"),
        ("debug --ssh far --ssh-command false true", PARLENS_FAILED, "cannot start the debugger on far"),
        ("attach", USAGE_ERROR, "name the run directory"),
        ("attach --samples 2 x", USAGE_ERROR, "--samples needs --stacks"),
        ("attach --stacks --json 12", USAGE_ERROR, "does not go with --stacks"),
        ("attach none", PARLENS_FAILED, "cannot open the run directory none"),
    ],
)
def test_job_that_never_starts(parlens: Parlens, arguments: str, status: int, words: str) -> None:
    parlens.shell.env["PARLENS_INTERFACE"] = "lo"
    result = parlens(*arguments.split())
    assert (result.status, result.stdout) == (status, "")
    assert words in result.stderr
    assert not list(Path(parlens.shell.env["TMPDIR"]).iterdir())


def test_a_script_that_was_never_run_is_no_success(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "packets").write_text(
        '{"type":"event","id":1,"code":"exited","text":"","data":{"status":0}}\n'
        '{"type":"event","id":2,"code":"closed","text":"","data":{}}\n'
    )
    result = batch(parlens, "start\n", "--ssh", "far", "--ssh-command", "sh -c 'cat packets'", "true")
    assert result.status == PARLENS_FAILED
    assert "before it could take a command" in result.stderr


def check_own_commands(debugger: Debugger) -> None:
    listing = debugger.ask("help")
    assert {"start", *OWN_COMMANDS} <= {command["name"] for command in listing["data"]["commands"]}
    for name in OWN_COMMANDS:
        assert f"\n{name} " in listing["text"]
        assert debugger.ask(f"help {name}")["text"].startswith(name)
        assert name in debugger.complete(name[:2])
        assert name in debugger.complete(f"help {name[:2]}")
    debugger.ask("alias stop=break")
    debugger.ask("alias break break")
    assert {"stop", "start"} <= set(debugger.complete("st"))
    assert debugger.request("stop  li", "complete")["data"] == {"start": 6, "words": ["list"]}
    assert debugger.complete("source ru") == ["run/"]
    assert debugger.ask("stop list")["text"] == debugger.ask("break list")["text"]
    debugger.ask("alias remove stop")
    for line in (
        "stop list",
        "alias remove stop",
        "alias gdb = quit",
        "alias 1 = x",
        "alias x =",
        "detach 1",
    ):
        debugger.refused(line)


def check_bad_requests(debugger: Debugger) -> None:
    request = {"type": "request", "id": -1, "code": "command", "text": "status"}
    faults: list[Json] = [
        {"id": "1"},
        {"type": "event"},
        {"code": "run"},
        {"text": 5},
        {"text": "x" * LONGEST_REQUEST},
    ]
    lines = ["{", "[]", "[" * 5000, '{"text": "\\u0000"}', *(json.dumps(request | each) for each in faults)]
    debugger.process.send("\n".join(lines) + "\n")
    debugger.ask("status")
    assert [packet["code"] for packet in debugger.packets].count("bad-packet") == len(lines)


def check_gdb(debugger: Debugger) -> None:
    pid = debugger.ask("process 1")["data"]["pid"]
    stops = len(debugger.events("stopped"))
    said = debugger.ask("""gdb 1 -nx -batch -readnever -ex "info inferiors" -ex 'echo $(x); y'""")["text"]
    assert f"process {pid}" in said
    assert "$(x); y" in said
    assert len(debugger.events("stopped")) == stops + 1
    said = debugger.ask("gdb 1 -nx -batch -iex 'set debug-file-directory /none' -ex 'print may_go'")["text"]
    assert "$1 = 0" in said
    for line in ("gdb", "gdb one", "gdb 2", "gdb 0 'open"):
        debugger.refused(line)


def test_json_lines(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    with Debugger(parlens, "-n", 2, patient, "chatty") as debugger:
        check_own_commands(debugger)
        check_bad_requests(debugger)
        debugger.ask("start")
        debugger.await_output("waiting")
        check_gdb(debugger)
        (tmp_path / "go").touch()
        assert debugger.run("resume")["data"]["status"] == 0
        assert "has ended" in debugger.refused("gdb 0")["text"]
        assert "".join(f"line {number} €\n" for number in range(1, 20001)) in debugger.output
    events = [packet for packet in debugger.packets if packet["type"] == "event"]
    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert events[-1]["code"] == "closed"
    assert not (tmp_path / RUN_DIRECTORY / "output.log").exists()


def test_traces_go_to_files_and_terminals(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "trace é").write_text("older\n")
    with contextlib.closing(Terminal(parlens.shell, "sh", "-c", "tty; exec cat")) as other:
        other.await_text("/dev/")
        places = ['"trace é"', other.rows[0], "none/trace"]
        script = "".join(f"trace main to {place}\n" for place in places) + "trace list\nstart\n"

        result = batch(parlens, script, "-n", 2, "--mpi", "mpich", FIBONACCI, 3)

        lines = (tmp_path / "trace é").read_text().splitlines()
        assert any("main" in line for line in lines)
        assert all(line.startswith(("trace 1:", " ")) and line not in result.stdout for line in lines)
        other.await_text("main")
    assert "script:3: cannot write the trace to none/trace" in result.stderr
    assert "none/trace" not in result.stdout


def check_editing(terminal: Terminal) -> None:
    terminal.type("statu\t")
    terminal.await_last_line(f"{PROMPT}status")
    terminal.type(f"{CTRL_U}s\t")
    terminal.await_text("source")
    terminal.type(f"{CTRL_U}alias e = é!{LEFT}ü\nalias e\n")
    terminal.await_text("\ne = éü!\n")
    terminal.await_last_line(PROMPT)
    terminal.type(UP + UP)
    terminal.await_last_line(f"{PROMPT}alias e = éü!")
    terminal.type(CTRL_C)
    terminal.await_last_line(PROMPT)


def test_console_on_a_terminal(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    command = [parlens.path, "debug", "-o", RUN_DIRECTORY, "-n", "2", patient]
    with contextlib.closing(Terminal(parlens.shell, *map(str, command))) as terminal:
        terminal.await_last_line(PROMPT)
        check_editing(terminal)
        terminal.type("start\n")
        terminal.await_text("\nwaiting\n")
        terminal.type(CTRL_C)
        terminal.await_text("paused")
        terminal.type(
            "gdb 0 -nx -readnever -iex 'set editing off' -iex 'set height 0' -iex 'set confirm off'\n"
        )
        terminal.await_last_line("(gdb)")
        terminal.type("quit\n")
        terminal.await_last_line(PROMPT)

        wrapping = "# " + "w" * COLUMNS
        terminal.type(f"resume\n{wrapping}")
        terminal.await_last_line(PROMPT + wrapping)
        (tmp_path / "go").touch()
        terminal.await_text("is stored in")
        terminal.await_last_line(PROMPT + wrapping)
        assert "done" in terminal.rows
        assert becomes_true(lambda: terminal.text.count("# w") == 1)

        terminal.type(CTRL_U + CTRL_D)
        assert terminal.wait() == 0
        assert terminal.is_in_usual_mode
    assert "resume" in Path(parlens.shell.env["XDG_STATE_HOME"], "parlens/history").read_text()


def test_end_of_input_on_a_plain_terminal_ends_the_job(parlens: Parlens, patient: Path) -> None:
    parlens.shell.env["TERM"] = "dumb"
    terminal = Terminal(parlens.shell, parlens.path, "debug", "-o", RUN_DIRECTORY, patient)
    with contextlib.closing(terminal):
        terminal.await_last_line(PROMPT)
        terminal.type("start\n")
        terminal.await_text("\nwaiting\n")
        terminal.type(CTRL_D)
        assert terminal.wait() == 0
    assert parlens.report()["outcome"] == "killed"

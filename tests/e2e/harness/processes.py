"""Start commands under a time limit, and find what they leave running."""

import contextlib
import ctypes
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# Only a failing test ever waits this long.
TIME_LIMIT = 150.0
POLL_SECONDS = 0.01
PR_SET_CHILD_SUBREAPER = 36

Argument = str | int | Path


def becomes_true(condition: Callable[[], bool], limit: float = TIME_LIMIT) -> bool:
    deadline = time.monotonic() + limit
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def adopt_orphans() -> None:
    """Keep every process that a test starts below this one, even when its parent dies."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl(PR_SET_CHILD_SUBREAPER)")


def _state_and_parent(pid: int) -> tuple[str, int]:
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:2]
    except (OSError, ValueError):
        return "X", 0
    return state.decode(), int(parent)


def name_of(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return "(gone)"


def is_alive(pid: int) -> bool:
    """A zombie's other threads may still hold its files."""
    if _state_and_parent(pid)[0] not in "XZ":
        return True
    try:
        return len(list(Path(f"/proc/{pid}/task").iterdir())) > 1
    except OSError:
        return False


def is_stopped(pid: int) -> bool:
    return _state_and_parent(pid)[0] in "Tt"


def descendants(ancestor: int) -> list[int]:
    """The living processes below `ancestor`, parents first."""
    pids = [int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()]
    parents = {pid: _state_and_parent(pid)[1] for pid in pids}
    family = [ancestor]
    for member in family:
        family.extend(pid for pid, parent in parents.items() if parent == member)
    return [pid for pid in family[1:] if is_alive(pid)]


def kill(pids: list[int]) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def end_leftovers(grace: float) -> list[str]:
    """Kill the descendants of this process that outlive `grace` seconds, and return their names."""
    names = []
    if not becomes_true(lambda: not descendants(os.getpid()), grace):
        names = [name_of(pid) for pid in descendants(os.getpid())]
        while pids := descendants(os.getpid()):
            kill(pids)
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return names


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Process:
    """A running command. It leads a process group, as it would under an interactive shell."""

    def __init__(self, command: list[str], folder: Path, env: dict[str, str]) -> None:
        self._command = command
        self._output = tempfile.TemporaryDirectory()
        self._stdout = Path(self._output.name, "stdout")
        self._stderr = Path(self._output.name, "stderr")
        with self._stdout.open("ab") as stdout, self._stderr.open("ab") as stderr:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                bufsize=0,
                start_new_session=True,
            )
        assert self._child.stdin
        self._stdin = self._child.stdin
        self.pid = self._child.pid

    @property
    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def send(self, text: str) -> None:
        self._stdin.write(text.encode())

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def signal_group(self, number: int) -> None:
        os.killpg(self.pid, number)

    def close_input(self) -> None:
        self._stdin.close()

    def await_text(self, text: str) -> None:
        """Wait until the command has printed `text` on either stream."""

        def printed() -> bool:
            return text in self.stdout or text in self.stderr

        becomes_true(lambda: printed() or not self.running)
        if not printed():
            raise self._give_up(f"never printed {text!r}")

    def wait(self, limit: float = TIME_LIMIT) -> Result:
        if not becomes_true(lambda: not self.running, limit):
            raise self._give_up(f"still running after {limit:g} s")
        self.close_input()
        result = Result(self._child.returncode, self.stdout, self.stderr)
        # pytest shows this when the test fails.
        print(f"$ {' '.join(self._command)}\n{result.stdout[-2000:]}{result.stderr[-6000:]}[{result.status}]")
        return result

    def kill_with_descendants(self) -> None:
        if self.running:
            family = [self.pid, *descendants(self.pid)]
            # All are stopped first, so that none has time to act on another's death.
            for pid in family:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP)
            kill(family)
            self._child.wait(TIME_LIMIT)

    def discard(self) -> None:
        self.kill_with_descendants()
        self.close_input()
        self._output.cleanup()

    def _give_up(self, reason: str) -> AssertionError:
        self.kill_with_descendants()
        return AssertionError(f"{' '.join(self._command)}: {reason}\n{self.stdout}{self.stderr}")


@dataclass
class Shell:
    """Where commands run. A test may change `env`, and `prefix`, which goes before every command."""

    folder: Path
    env: dict[str, str]
    prefix: list[str] = field(default_factory=list)
    _started: list[Process] = field(default_factory=list)

    def start(self, *command: Argument) -> Process:
        process = Process([*self.prefix, *map(str, command)], self.folder, self.env)
        self._started.append(process)
        return process

    def run(self, *command: Argument, stdin: str = "", limit: float = TIME_LIMIT) -> Result:
        process = self.start(*command)
        if stdin:
            process.send(stdin)
        process.close_input()
        return process.wait(limit)

    def output(self, *command: Argument, limit: float = TIME_LIMIT) -> str:
        """The standard output of a command that must succeed."""
        result = self.run(*command, limit=limit)
        assert result.status == 0, result.stderr
        return result.stdout

    def close(self) -> None:
        for process in self._started:
            process.discard()


def on_terminal(*command: Argument) -> list[Argument]:
    """A command line that runs `command` on a terminal of its own, which merges its two output streams."""
    return [
        "script",
        "--quiet",
        "--return",
        "--command",
        f"exec {shlex.join(map(str, command))}",
        "/dev/null",
    ]

"""Drive the debugger as a tool does, through `--json`, or as a script does, through `--batch`."""

import json
from collections.abc import Callable

from harness.command import RUN_DIRECTORY, Json, Parlens
from harness.processes import Argument, Result, becomes_true

# The status of a batch in which a command was refused.
COMMAND_FAILED = 1


def ranks_of(ranges: list[list[int]]) -> list[int]:
    return [rank for first, last in ranges for rank in range(first, last + 1)]


def reasons(stop: Json) -> list[str]:
    assert stop["code"] == "stopped", stop
    return [cause["reason"] for cause in stop["data"]["causes"]]


def batch(parlens: Parlens, script: str, *arguments: Argument) -> Result:
    """Run `parlens debug --batch SCRIPT -o run ARGUMENTS`. A job that outlasts the script is ended."""
    (parlens.shell.folder / "script").write_text(script)
    return parlens("debug", "--batch", "script", "-o", RUN_DIRECTORY, *arguments)


class Debugger:
    """`with Debugger(parlens, "-n", 2, program) as debugger:` launches a job, with the run directory `run`.

    Entering waits for the event "hello". Leaving ends the job, if the client still has it.
    """

    def __init__(self, parlens: Parlens, *arguments: Argument, command: list[Argument] | None = None) -> None:
        words = command or ["debug", "-o", RUN_DIRECTORY]
        self.process = parlens.shell.start(parlens.path, words[0], "--json", *words[1:], *arguments)
        self.hello: Json = {}
        self._packets: list[Json] = []
        self._last_id = 0
        self._next_stop = 0

    @classmethod
    def attach(cls, parlens: Parlens, *options: Argument, run: Argument = RUN_DIRECTORY) -> "Debugger":
        return cls(parlens, *options, run, command=["attach"])

    @classmethod
    def listen(cls, parlens: Parlens, contact: Argument, *options: Argument) -> "Debugger":
        """Returns once the contact file is there. Start `parlens run --dial`, and then enter."""
        if not parlens.shell.prefix:
            parlens.shell.env["PARLENS_INTERFACE"] = "lo"
        debugger = cls(parlens, *options, command=["debug", "--listen", contact])
        debugger.await_event("notice")
        return debugger

    def __enter__(self) -> "Debugger":
        self.hello = self.await_event("hello")["data"]
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            print(self.process.stdout[-6000:], self.process.stderr)
        else:
            self.finish()

    @property
    def packets(self) -> list[Json]:
        """All that have come so far."""
        whole_lines = self.process.stdout.split("\n")[:-1]
        self._packets.extend(map(json.loads, whole_lines[len(self._packets) :]))
        return self._packets

    @property
    def output(self) -> str:
        """What the job has printed so far. It is complete once the job has exited."""
        return "".join(event["text"] for event in self.events("output"))

    def events(self, code: str) -> list[Json]:
        """Those that have come so far."""
        return [packet for packet in self.packets if (packet["type"], packet["code"]) == ("event", code)]

    def await_event(self, code: str, count: int = 1) -> Json:
        """The `count`th event of its kind since the beginning."""
        return self._await(f"event {code} number {count}", lambda: self.events(code)[count - 1 :])

    def await_output(self, text: str) -> None:
        self._await(f"output {text!r}", lambda: self.events("output") if text in self.output else [])

    def request(self, text: str, code: str = "command") -> Json:
        """The response, whatever its code."""
        self._last_id += 1
        self.process.send(
            json.dumps({"type": "request", "id": self._last_id, "code": code, "text": text}) + "\n"
        )
        wanted = ("response", self._last_id)
        return self._await(
            f"response to {text!r}",
            lambda: [each for each in self.packets if (each["type"], each["id"]) == wanted],
        )

    def ask(self, line: str) -> Json:
        response = self.request(line)
        assert response["code"] == "ok", f"{line}: {response['text']}"
        return response

    def refused(self, line: str) -> Json:
        response = self.request(line)
        assert response["code"] != "ok", f"{line}: {response['text']}"
        return response

    def complete(self, start: str) -> list[str]:
        words: list[str] = self.request(start, "complete")["data"]["words"]
        return words

    def run(self, line: str) -> Json:
        """Give a command such as `start`, and return the "stopped" or "exited" event that follows."""
        self._next_stop = len(self._stops())
        self.ask(line)
        return self.await_stop()

    def await_stop(self) -> Json:
        """The next "stopped" or "exited" event after the one that this or run() last returned."""
        stop = self._await("stop", lambda: self._stops()[self._next_stop :])
        self._next_stop += 1
        return stop

    def detach(self) -> Result:
        self.ask("detach")
        return self.process.wait()

    def finish(self) -> Result:
        """End the job if it is still there, and wait for the client."""
        if self.process.running and not self.events("exited") and not self.events("closed"):
            try:
                self.process.send("quit\n")
            except BrokenPipeError:
                print("the job ended by itself meanwhile")
        self.process.close_input()
        return self.process.wait()

    def _stops(self) -> list[Json]:
        return [
            each for each in self.packets if each["type"] == "event" and each["code"] in ("stopped", "exited")
        ]

    def _await(self, what: str, find: Callable[[], list[Json]]) -> Json:
        becomes_true(lambda: bool(find()) or not self.process.running)
        assert find(), f"no {what} came\n{self.process.stdout[-6000:]}{self.process.stderr}"
        return find()[0]

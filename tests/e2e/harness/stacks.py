"""Hold programs/straggler.c in place, and look at it with `parlens attach --stacks`."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness.cases import marked_lines
from harness.command import Json, Parlens
from harness.processes import Argument, Process, becomes_true

PROGRAM = "straggler.c"
QUICK = ("--samples", "3", "--interval", "0.01")
# The innermost frames of ranks that have reached their places.
RESTING = ("MPI_Wait", "MPI_Barrier", "read", "epoll_wait", "compute", "clock_nanosleep")


def line_of(marker: str, program: str = PROGRAM) -> int:
    [line] = marked_lines("HERE", program, marker)
    return line


def frames_in(tree: list[Json]) -> Iterator[Json]:
    for frame in tree:
        yield frame
        yield from frames_in(frame["children"])


def functions_in(tree: list[Json]) -> set[str]:
    return {frame["function"] for frame in frames_in(tree)}


def groups_in(job: Json) -> list[list[int]]:
    return [group["ranks"] for group in job["groups"]]


def await_pids(output: Callable[[], str], ranks: int) -> list[int]:
    """The process id of each rank, as it prints it."""

    def announced() -> list[tuple[str, str]]:
        return re.findall(r"rank (\d+) is (\d+)\n", output())

    assert becomes_true(lambda: len(announced()) >= ranks), output()
    return [int(pid) for _, pid in sorted(announced(), key=lambda pair: int(pair[0]))]


@dataclass(frozen=True)
class Stacks:
    parlens: Parlens

    def start(self, *command: Argument, ranks: int) -> tuple[Process, list[int]]:
        process = self.parlens.shell.start(*command)
        return process, await_pids(lambda: process.stdout, ranks)

    def text(self, *arguments: Argument) -> str:
        result = self.parlens("attach", "--stacks", *QUICK, *arguments)
        assert (result.status, result.stderr) == (0, "")
        return result.stdout

    def report(self, *arguments: Argument) -> Json:
        report: Json = json.loads(self.text("--format", "json", *arguments))
        return report

    def job(self, *arguments: Argument) -> Json:
        [job] = self.report(*arguments)["jobs"]
        return dict(job)

    def settle(self, *arguments: Argument) -> None:
        """Wait until every rank that is found has reached its place."""

        def all_rest() -> bool:
            jobs = self.report("--samples", 1, *arguments)["jobs"]
            innermost = [group["stack"][0] for job in jobs for group in job["groups"]]
            return all(frame["function"] in RESTING or frame["kind"] == "held" for frame in innermost)

        assert becomes_true(all_rest)

    def release(self) -> None:
        (self.parlens.shell.folder / "release").touch()

    def finish(self, process: Process) -> None:
        """The job must end as if nobody had looked."""
        self.release()
        result = process.wait()
        assert (result.status, result.stdout.splitlines()[-1]) == (0, "done")


def assert_rank_1_reads(job: Json, ranks: int) -> None:
    assert (job["ranks"], job["missing"], job["outliers"]) == (ranks, [], [1])
    stray, others = job["groups"]
    assert (stray["ranks"], stray["activity"], stray["call"]) == ([1], "asleep", None)
    assert (stray["place"]["function"], stray["place"]["line"]) == ("read_input", line_of("reading"))
    assert others["ranks"] == [0, *range(2, ranks)]
    assert (others["call"], others["place"]["line"]) == ("MPI_Wait", line_of("waiting"))

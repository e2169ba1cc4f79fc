"""Runs several ways of computing one answer in turns, and refuses their times unless the answers agree."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from bench import jobs
from bench.flow import programs
from bench.jobs import JobError, Setup
from bench.table import Column

ANSWER = re.compile(r"^\d+$", re.MULTILINE)
COMPUTE_TIME = re.compile(r"compute seconds ([\d.]+)")

Figure = Callable[[jobs.Finished], float]


def whole_seconds(finished: jobs.Finished) -> float:
    return finished.seconds


def compute_seconds(finished: jobs.Finished) -> float:
    printed = COMPUTE_TIME.search(finished.output)
    if not printed:
        raise JobError(f"the program printed no time:\n{finished.output}")
    return float(printed[1])


def answer_of(finished: jobs.Finished) -> int:
    printed = ANSWER.findall(finished.output)
    if len(printed) != 1:
        raise JobError(f"the program did not print one answer:\n{finished.output}")
    return int(printed[0])


def run_afresh(setup: Setup, command: list[str]) -> jobs.Finished:
    with programs.working_folder(setup) as folder:
        return jobs.run(command, folder)


@dataclass(frozen=True)
class Contest:
    rounds: list[dict[Column, jobs.Finished]]

    def medians(self, figure: Figure) -> dict[Column, float]:
        return {way: median(figure(runs[way]) for runs in self.rounds) for way in self.rounds[0]}

    def ratio(self, figure: Figure, way: Column, peer: Column) -> float:
        """Taken within each round, as the machine's speed changes from one second to the next."""
        return median(figure(runs[way]) / figure(runs[peer]) for runs in self.rounds)


def hold_contest(setup: Setup, commands: dict[Column, list[str]], round_count: int) -> Contest:
    rounds = [
        {way: run_afresh(setup, command) for way, command in commands.items()} for _ in range(round_count)
    ]
    answers = {(way.value, answer_of(finished)) for runs in rounds for way, finished in runs.items()}
    if len({answer for _, answer in answers}) != 1:
        raise JobError(f"the answers differ: {sorted(answers)}")
    return Contest(rounds)

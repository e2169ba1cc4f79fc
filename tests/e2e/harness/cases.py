"""A case is a program, the argument that chooses its fault, and the verdict that Parlens owes it.

A comment in the program, such as `/* HERE: tag source */`, marks a line that the finding must name when one
of those faults is chosen:

    HERE    among its locations
    VICTIM  among its victims, and not among its locations
    WAITS   among either: the line is part of a cycle, but is not where a rank went astray
    CALLER  in the call stack of a location
    NEAR    among its locations, or in its words as FILE:LINE: a near miss, or where a request was made
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from harness.command import FOUND_ERROR, Json, Parlens, Run, error_ids, errors
from harness.mpis import MPIS, PROGRAMS, Builder, Mpi
from harness.processes import Argument

# Debian builds mpi4py for this interpreter.
PYTHON = "/usr/bin/python3"


@dataclass(frozen=True)
class Case:
    program: str
    choice: str = ""
    ranks: int = 2
    # The id of the one error, or None for a correct program.
    expect: str | None = None
    # The id of the one warning, for a program that is legal but a hazard.
    warns: str | None = None
    # The ranks that the finding lists first, in any order.
    guilty: tuple[int, ...] = ()
    # None where it depends on the MPI whether the job hangs, fails or finishes.
    outcome: str | None = "finished"
    # Key facts in the finding's message and notes.
    says: tuple[str, ...] = ()
    # A word that the advice must hold.
    fix: str = ""
    mpis: tuple[Mpi, ...] = MPIS

    def command(self, build: Builder, mpi: Mpi) -> list[Argument]:
        source = PROGRAMS / self.program
        arguments = [self.choice] if self.choice else []
        assert re.search(f"['\"]{self.choice}['\"]", source.read_text()) or not self.choice, "no such choice"
        if source.suffix == ".py":
            return [PYTHON, source, *arguments]
        return [build(self.program, mpi), *arguments]

    def run(self, parlens: Parlens, build: Builder, mpi: Mpi) -> Run:
        # An interpreter does not show which MPI it will load.
        which_mpi = ["--mpi", mpi.name] if self.program.endswith(".py") else []
        return parlens.run("-n", self.ranks, *which_mpi, "--", *self.command(build, mpi))

    def check(self, run: Run) -> None:
        assert run.report["ranks"] == self.ranks
        assert run.report["outcome"] == self.outcome or self.outcome is None
        if self.expect is None and self.warns is None:
            assert_silent(run)
            return
        finding = only_error(run, self.expect) if self.expect else only_warning(run, self.warns)
        assert set(finding["ranks"][: len(self.guilty)]) == set(self.guilty)
        for fact in self.says:
            assert fact in words(finding)
        assert self.fix in finding["fix"]
        assert_names_marked_lines(finding, self.program, self.choice)


def clean(program: str, choice: str = "", **rest: Any) -> Case:
    return Case(program, choice, **rest)


def deadlock(program: str, choice: str, *guilty: int, **rest: Any) -> Case:
    return Case(program, choice, expect="deadlock", guilty=guilty, outcome="deadlock", **rest)


def mismatch(program: str, choice: str, *guilty: int, outcome: str | None = None, **rest: Any) -> Case:
    return Case(program, choice, expect="collective-mismatch", guilty=guilty, outcome=outcome, **rest)


def unmatched(program: str, choice: str, *guilty: int, **rest: Any) -> Case:
    return Case(program, choice, expect="unmatched-message", guilty=guilty, **rest)


def lifecycle(program: str, choice: str, *guilty: int, **rest: Any) -> Case:
    return Case(program, choice, expect="lifecycle", guilty=guilty, outcome=None, **rest)


def crash(program: str, choice: str, *guilty: int, outcome: str = "crashed", **rest: Any) -> Case:
    return Case(program, choice, expect="crash", guilty=guilty, outcome=outcome, **rest)


def for_each(*cases: Case) -> pytest.MarkDecorator:
    """Run a test that takes `case` and `mpi` for each case, with each of the case's MPIs."""
    pairs = [
        pytest.param(case, mpi, id=f"{Path(case.program).stem}-{case.choice or 'correct'}-{mpi}")
        for case in cases
        for mpi in case.mpis
    ]
    return pytest.mark.parametrize(("case", "mpi"), pairs)


def words(finding: Json) -> str:
    notes = [place["note"] or "" for place in finding["locations"]]
    return "\n".join([finding["message"], *finding["notes"], *notes])


def marked_lines(marker: str, program: str, choice: str) -> set[int]:
    lines = (PROGRAMS / program).read_text().splitlines()
    matches = {number: re.search(rf"\b{marker}: ([a-z -]+)", line) for number, line in enumerate(lines, 1)}
    return {number for number, match in matches.items() if match and choice in match[1].split()}


def lines_in(program: str, places: Iterable[Json]) -> set[int]:
    return {place["line"] for place in places if place["file"] and Path(place["file"]).name == program}


def frames(finding: Json) -> list[Json]:
    return [frame for place in finding["locations"] for frame in place["stack"]]


def assert_names_marked_lines(finding: Json, program: str, choice: str) -> None:
    def marked(marker: str) -> set[int]:
        return marked_lines(marker, program, choice)

    located = lines_in(program, finding["locations"])
    victims = lines_in(program, finding["victims"])
    mentioned = {int(line) for line in re.findall(rf"{re.escape(program)}:(\d+)", words(finding))}
    assert marked("HERE") <= located
    assert marked("VICTIM") <= victims - located
    assert marked("WAITS") <= located | victims
    assert marked("CALLER") <= located | lines_in(program, frames(finding))
    assert marked("NEAR") <= located | mentioned


def assert_silent(run: Run) -> None:
    assert run.report["findings"] == []
    assert (run.status, run.report["outcome"]) == (0, "finished")
    assert run.report["calls"] > 0
    assert "error[" not in run.stderr


def only_warning(run: Run, expected_id: str | None) -> Json:
    assert [finding["id"] for finding in run.report["findings"]] == [expected_id]
    assert run.status == 0
    assert f"warning[{expected_id}]" in run.stderr
    finding: Json = run.report["findings"][0]
    return finding


def only_error(run: Run, expected_id: str) -> Json:
    """The run's one error: a cause is one finding, and its consequences are none."""
    assert error_ids(run.report) == [expected_id]
    assert run.status == FOUND_ERROR
    assert f"error[{expected_id}]" in run.stderr
    finding = errors(run.report)[0]
    print(json.dumps(finding))
    assert finding["message"]
    assert finding["fix"]
    return finding

"""Drive the parlens command as a user does, and read its JSON report."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.processes import Argument, Process, Result, Shell

Json = dict[str, Any]

RUN_DIRECTORY = "run"

USAGE_ERROR = 2
FOUND_ERROR = 66
TIMED_OUT = 124
PARLENS_FAILED = 125


def errors(report: Json) -> list[Json]:
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def error_ids(report: Json) -> list[str]:
    return [finding["id"] for finding in errors(report)]


def messages(result: Result) -> list[str]:
    """The lines in which Parlens speaks for itself."""
    return [line for line in result.stderr.splitlines() if line.startswith("parlens: ")]


@dataclass(frozen=True)
class Run(Result):
    """What `parlens run` printed, and the report on the directory that it left."""

    report: Json


@dataclass(frozen=True)
class Parlens:
    path: Path
    shell: Shell

    def __call__(self, *arguments: Argument) -> Result:
        return self.shell.run(self.path, *arguments)

    def start(self, *arguments: Argument) -> Process:
        """Start `parlens run -o run ARGUMENTS`, with its standard input open."""
        return self.shell.start(self.path, "run", "-o", RUN_DIRECTORY, *arguments)

    def finish(self, process: Process) -> Run:
        result = process.wait()
        return Run(result.status, result.stdout, result.stderr, self.report())

    def run(self, *arguments: Argument, stdin: str = "") -> Run:
        result = self.shell.run(self.path, "run", "-o", RUN_DIRECTORY, *arguments, stdin=stdin)
        return Run(result.status, result.stdout, result.stderr, self.report())

    def report(self, directory: Argument = RUN_DIRECTORY, *options: Argument) -> Json:
        report: Json = json.loads(
            self.shell.output(self.path, "report", directory, "--format", "json", *options)
        )
        return report

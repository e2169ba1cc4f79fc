"""Colour appears on a terminal, or on request, and changes nothing else."""

import re

from harness.command import FOUND_ERROR, RUN_DIRECTORY, Parlens
from harness.mpis import MPICH, Builder
from harness.processes import on_terminal

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def test_colour_of_run(parlens: Parlens, build: Builder) -> None:
    job = ["-n", "2", str(build("ring.c", MPICH)), "cycle"]
    for command, is_coloured in [
        ([parlens.path, "run", *job], False),
        ([parlens.path, "run", "--color", "always", *job], True),
        (on_terminal(parlens.path, "run", *job), True),
        (on_terminal(parlens.path, "run", "--color", "never", *job), False),
    ]:
        result = parlens.shell.start(*command).wait()
        assert result.status == FOUND_ERROR
        assert bool(COLOUR.search(result.stdout + result.stderr)) == is_coloured


def test_colour_of_report(parlens: Parlens, build: Builder) -> None:
    def report_on_terminal(*options: str) -> str:
        return (
            parlens.shell.start(*on_terminal(parlens.path, "report", RUN_DIRECTORY, *options)).wait().stdout
        )

    parlens.run("-n", 2, build("ring.c", MPICH), "cycle")
    plain = parlens("report", RUN_DIRECTORY).stdout
    coloured = parlens("report", RUN_DIRECTORY, "--color", "always").stdout
    assert "\x1b" not in plain
    assert coloured != plain
    assert COLOUR.sub("", coloured) == plain
    assert report_on_terminal() == coloured
    assert report_on_terminal("--color", "never") == plain
    assert "\x1b" not in report_on_terminal("--format", "json")
    report_on_terminal("-o", "report.txt")
    assert (parlens.shell.folder / "report.txt").read_text() == plain

"""`parlens dap`, driven by Microsoft's test client through the scenarios in dap/."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness.command import PARLENS_FAILED, RUN_DIRECTORY, Parlens
from harness.luna import LUNA_PROGRAMS
from harness.mpis import OPENMPI, PROGRAMS, Builder, Mpi
from harness.processes import Argument, becomes_true

CHECKOUT = Path(__file__).resolve().parents[2]
SCENARIOS = Path(__file__).resolve().parent / "dap"


def play(parlens: Parlens, scenario: str, *arguments: Argument) -> None:
    printed = parlens.shell.output("node", SCENARIOS / f"{scenario}.js", parlens.path, *arguments)
    assert "the scenario is over" in printed


def test_dataflow_breakpoints_variables_and_console(parlens: Parlens) -> None:
    play(parlens, "dataflow", LUNA_PROGRAMS / "editor.fa")


def test_mpi_breakpoints_steps_and_mapped_sources(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    copy = shutil.copy(PROGRAMS / "editor.c", parlens.shell.folder)
    play(parlens, "mpi", build("editor.c", mpi), PROGRAMS, copy)


def test_assertion_stops_and_the_editor_ends_the_job(parlens: Parlens) -> None:
    play(parlens, "ending", LUNA_PROGRAMS / "editor.fa")


def test_the_editor_ends_a_job_that_has_not_come_to_mpi_yet(parlens: Parlens) -> None:
    play(parlens, "early")
    process = Path("/proc", (parlens.shell.folder / "pid").read_text().strip())
    assert becomes_true(lambda: not process.exists())


def test_job_goes_on_when_an_attached_editor_leaves(parlens: Parlens, build: Builder) -> None:
    job = parlens.start("-n", 2, build("editor.c", OPENMPI), "enough")
    job.await_text("begun")
    play(parlens, "attach", RUN_DIRECTORY, ".")
    (parlens.shell.folder / "enough").touch()
    run = parlens.finish(job)
    assert (run.status, run.stdout, run.report["findings"]) == (0, "begun\ndone\n", [])


def test_wrong_requests_are_refused_with_the_cause(parlens: Parlens) -> None:
    play(parlens, "refusals")


@pytest.mark.parametrize(
    ("sent", "status", "words"),
    [
        ('Content-Length: 4\r\n\r\n{"a"', 0, "not a JSON object"),
        ("Content-Length: 99999999999\r\n\r\n", PARLENS_FAILED, "longer than the limit"),
        ("GET / HTTP/1.1\r\n\r\n", PARLENS_FAILED, "no Content-Length"),
    ],
)
def test_malformed_messages_are_named(parlens: Parlens, sent: str, status: int, words: str) -> None:
    result = parlens.shell.run(parlens.path, "dap", stdin=sent)
    assert result.status == status
    assert words in result.stdout + result.stderr


def test_extension_manual_and_adapter_know_the_same_settings() -> None:
    manifest = json.loads((CHECKOUT / "editors/vscode/package.json").read_text())
    [debugger] = manifest["contributes"]["debuggers"]
    offered = {name for kind in debugger["configurationAttributes"].values() for name in kind["properties"]}
    checked = set(re.findall(r'\{"(\w+)", [A-Z_]+\}', (CHECKOUT / "src/debug/dap/settings.c").read_text()))
    rows = re.findall(r"^\| (`.*?) \|", (CHECKOUT / "docs/editors.md").read_text(), re.MULTILINE)
    assert offered == checked == set(re.findall(r"`(\w+)`", " ".join(rows)))

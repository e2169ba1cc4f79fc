"""help, --version, explain and doctor."""

import re

import pytest
from harness.command import USAGE_ERROR, Parlens

OPTIONS = {
    "run": "-n -o --timeout --stall-after --on-deadlock --mpi --fail-on --suppressions --guard --color",
    "report": "--format -o --reanalyse --suppressions --source-root --color",
    "explain": "--format",
    "doctor": "",
    "help": "",
}
SEVERITIES = {
    "deadlock": "error",
    "potential-deadlock": "error",
    "livelock": "error",
    "collective-mismatch": "error",
    "type-mismatch": "error",
    "truncation": "error",
    "unmatched-message": "error",
    "invalid-argument": "error",
    "request-misuse": "error",
    "buffer-overlap": "error",
    "buffer-overrun": "error",
    "buffer-modified": "error",
    "lifecycle": "error",
    "thread-level": "error",
    "rma-sync": "error",
    "rma-race": "error",
    "crash": "error",
    "message-race": "warning",
    "resource-leak": "warning",
    "stall": "warning",
}


def output(parlens: Parlens, *arguments: str) -> str:
    result = parlens(*arguments)
    assert (result.status, result.stderr) == (0, "")
    return result.stdout


def test_help_lists_every_command(parlens: Parlens) -> None:
    text = output(parlens, "--help")
    assert text == output(parlens, "help")
    for command in OPTIONS:
        assert re.search(rf"\b{command}\b", text)


def test_no_command_points_to_help(parlens: Parlens) -> None:
    result = parlens()
    assert result.status == USAGE_ERROR
    assert "help" in result.stderr


@pytest.mark.parametrize("command", OPTIONS)
def test_help_for_a_command(parlens: Parlens, command: str) -> None:
    text = output(parlens, command, "--help")
    assert text == output(parlens, "help", command)
    for part in (f"parlens {command}", *OPTIONS[command].split()):
        assert part in text


def test_version(parlens: Parlens) -> None:
    assert re.match(r"parlens \d+\.\d+\.\d+", output(parlens, "--version"))


@pytest.mark.parametrize("finding_id", SEVERITIES)
def test_explain(parlens: Parlens, finding_id: str) -> None:
    assert finding_id in output(parlens, "explain")
    text = output(parlens, "explain", finding_id)
    assert text.startswith(f"{SEVERITIES[finding_id]}[{finding_id}]: ")
    assert "Example:" in text
    section = output(parlens, "explain", "--format", "markdown", finding_id)
    assert section.startswith(f"## {finding_id}\n")
    assert section in output(parlens, "explain", "--format", "markdown")


def test_doctor_finds_both_mpis(parlens: Parlens) -> None:
    text = output(parlens, "doctor").lower().replace(" ", "")
    assert "openmpi" in text
    assert "mpich" in text


def test_doctor_names_what_the_machine_lacks(parlens: Parlens) -> None:
    parlens.shell.env["PARLENS_RING_DIR"] = str(parlens.shell.folder / "nowhere")
    assert "nowhere" in parlens("doctor").stdout

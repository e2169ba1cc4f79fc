"""The steps and lanes of .ci/run, with stand-ins for its commands."""

import signal
from pathlib import Path

import pytest
from harness.processes import Process, Shell, becomes_true

STEPS = Path(__file__).resolve().parents[2] / "scripts/ci-steps.sh"


def start(shell: Shell, *lines: str) -> Process:
    return shell.start("bash", "-euo", "pipefail", "-c", "\n".join(['source "$0"', *lines]), STEPS)


def test_lanes_run_at_once_and_print_apart(shell: Shell) -> None:
    result = start(
        shell,
        "mkfifo meeting",
        "beside step 2m sh -c 'echo side-$((1 + 1)); cat meeting'",
        "step 2m sh -c 'echo met >meeting; echo main-$((1 + 1))'",
        "finish_stage",
    ).wait()
    printed = [line for line in result.stdout.splitlines() if not line.startswith("===")]
    assert (result.status, printed) == (0, ["main-2", "side-2", "met"])


@pytest.mark.parametrize("lane", ["", "beside"], ids=["main", "side"])
@pytest.mark.parametrize(("step", "status"), [("2m false", 1), ("0.1s sleep 600", 124)])
def test_failure_is_named_last_and_ends_the_run(shell: Shell, lane: str, step: str, status: int) -> None:
    result = start(
        shell, f"{lane} step {step}", "step 2m touch same-stage", "finish_stage", "step 2m touch next-stage"
    ).wait()
    last = result.stdout.splitlines()[-1]
    assert result.status == 1
    assert last.startswith(f"=== FAILED with status {status} ")
    assert last.endswith(step.partition(" ")[2])
    assert [path.name for path in shell.folder.glob("*-stage")] == ["same-stage"]


def test_lane_that_breaks_fails_the_run(shell: Shell) -> None:
    assert start(shell, "beside no_such_function", "finish_stage").wait().status == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["term", "interrupt"])
def test_signal_ends_both_lanes(shell: Shell, number: int) -> None:
    """The fixture fails the test if a step is left running."""
    process = start(
        shell,
        "beside step 9m sh -c 'touch side; sleep 600; true'",
        "step 9m sh -c 'touch main; sleep 600; true'",
        "finish_stage",
    )
    assert becomes_true(lambda: (shell.folder / "side").exists() and (shell.folder / "main").exists())
    process.signal_group(number)
    assert process.wait().status != 0

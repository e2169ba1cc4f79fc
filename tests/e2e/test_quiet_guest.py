"""Programs that do unusual but legal things behave as without Parlens, and their faults are still found."""

import pytest
from harness.cases import Case, assert_silent, clean, deadlock, for_each
from harness.command import Parlens
from harness.mpis import Builder, Mpi

TAGS = ("500", "600")


@for_each(
    clean("handled_errors.c"),
    deadlock("handled_errors.c", "no-retry", 0),
    clean("forks.c"),
    deadlock("forks.c", "tag", 1, says=TAGS),
    clean("own_wrappers.c"),
    deadlock("own_wrappers.c", "tag", 1, says=TAGS),
    clean("own_handler.c"),
    clean("own_handler.c", "installed-late"),
    deadlock("own_handler.c", "tag", 1, says=TAGS),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def test_arguments_and_streams_pass_through(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    arguments = ["-n", "two words", "--timeout", "$HOME;*"]
    run = parlens.run("-n", 2, build("relay.c", mpi), *arguments, stdin="first line\nsecond line\n")
    assert_silent(run)
    assert run.stdout == "".join(f"<{argument}>\n" for argument in arguments) + "first line\nsecond line\n"
    assert "preloaded: " in run.stderr


def test_users_own_preload_is_kept(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    parlens.shell.env["LD_PRELOAD"] = "libm.so.6"
    run = parlens.run("-n", 2, build("relay.c", mpi))
    assert_silent(run)
    assert "libm.so.6" in run.stderr.partition("preloaded: ")[2].splitlines()[0]


@pytest.mark.parametrize("status", [1, 42])
def test_exit_status_passes_through(parlens: Parlens, build: Builder, mpi: Mpi, status: int) -> None:
    parlens.shell.env["RELAY_STATUS"] = str(status)
    run = parlens.run("-n", 2, build("relay.c", mpi))
    assert run.status == run.report["exit_status"] == status
    assert run.report["outcome"] == "finished"
    assert run.report["findings"] == []

"""A hang that cannot be proven is a warning while the job goes on, and is judged when the job is ended."""

import signal

from harness.cases import Case, assert_names_marked_lines, assert_silent, clean, for_each, marked_lines
from harness.command import Parlens
from harness.gate import hold
from harness.mpis import Builder, Mpi


@for_each(
    Case("stalls.c", "spins"),
    Case("stalls.c", "sleeps"),
)
def test_stall_names_the_stuck_line(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    (line,) = marked_lines("HERE", case.program, case.choice)
    process = parlens.start("-n", case.ranks, "--stall-after", 1, *case.command(build, mpi))
    process.await_text(f"{case.program}:{line}")
    process.signal(signal.SIGTERM)
    run = parlens.finish(process)
    (finding,) = run.report["findings"]
    assert (finding["id"], finding["severity"], finding["ranks"][0]) == ("stall", "warning", 1)
    assert_names_marked_lines(finding, case.program, case.choice)
    assert (run.status, run.report["outcome"]) == (128 + signal.SIGTERM, "killed")


@for_each(clean("stalls.c"))
def test_same_program_without_a_stall(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def test_stall_that_passes_is_not_in_the_report(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = hold(parlens, build("gate.c", mpi), options=("--stall-after", 1))
    job.process.await_text("warning[stall]")
    job.release()
    run = parlens.finish(job.process)
    assert_silent(run)
    assert run.stdout.endswith("done\n")

"""MPI before MPI_Init or after MPI_Finalize, and ranks that leave without MPI_Finalize."""

import pytest
from harness.cases import Case, clean, for_each, lifecycle, only_error
from harness.command import Parlens
from harness.mpis import Builder, Mpi


@for_each(
    clean("lifecycle.c"),
    clean("lifecycle.c", "atexit"),
    lifecycle("lifecycle.c", "before-init", says=("MPI_Comm_rank", "MPI_Init")),
    lifecycle("lifecycle.c", "after-finalize", 1, says=("MPI_Barrier", "MPI_Finalize")),
    lifecycle("lifecycle.c", "return", 1, says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "all-return", says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "exit", 1, says=("MPI_Finalize",)),
    lifecycle("lifecycle.c", "quick-exit", 1, says=("MPI_Finalize",)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@pytest.mark.parametrize("keeps_frames", [False, True])
def test_optimised_exit_handler_gets_its_line_or_a_hint(
    parlens: Parlens, build: Builder, mpi: Mpi, keeps_frames: bool
) -> None:
    advice = "-fno-optimize-sibling-calls"
    flags = ("-g", "-O2", advice) if keeps_frames else ("-g", "-O2")
    run = parlens.run("-n", 2, build("lifecycle.c", mpi, flags), "late-handler")
    assert (only_error(run, "lifecycle")["locations"][0]["function"] == "synchronize") == keeps_frames
    assert (advice in " ".join(run.report["hints"])) != keeps_frames

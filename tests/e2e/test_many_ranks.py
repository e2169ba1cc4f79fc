"""Among 64 real ranks, the one that goes astray is named first, and the rest only wait behind it."""

from pathlib import Path

import pytest
from harness.cases import assert_silent, only_error
from harness.command import Parlens
from harness.mpis import MPICH, OPENMPI, Builder, Mpi

PROGRAM = str(Path(__file__).resolve().parents[2] / "bench" / "stray.c")
RANKS = 64
STRAY = 37


@pytest.mark.parametrize(
    ("mpi", "fault", "expected"),
    [(OPENMPI, "tag", "deadlock"), (MPICH, "skip", "deadlock"), (MPICH, "swap", "collective-mismatch")],
    ids=str,
)
def test_stray_rank_comes_first(
    parlens: Parlens, build: Builder, mpi: Mpi, fault: str, expected: str
) -> None:
    run = parlens.run("-n", RANKS, build(PROGRAM, mpi), STRAY, fault)
    finding = only_error(run, expected)
    assert run.report["findings"] == [finding]
    assert (run.report["ranks"], finding["ranks"][0]) == (RANKS, STRAY)
    assert finding["locations"][0]["ranks"] == [STRAY]


def test_no_rank_goes_astray(parlens: Parlens, build: Builder) -> None:
    assert_silent(parlens.run("-n", RANKS, build(PROGRAM, MPICH), STRAY, "none"))

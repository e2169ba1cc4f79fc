"""Among 64 real ranks, the one that goes astray is named first, and the rest only wait behind it."""

from pathlib import Path

import pytest
from harness.cases import assert_silent, only_error
from harness.command import Parlens
from harness.mpis import MPICH, OPENMPI, Builder, Mpi

PROGRAM = str(Path(__file__).resolve().parents[2] / "bench" / "stray.c")
RANKS = 64
# MPICH's waiting ranks spin, so further faults are tried on fewer.
FEWER_RANKS = 12


@pytest.mark.parametrize(
    ("mpi", "ranks", "fault", "expected"),
    [
        (OPENMPI, RANKS, "tag", "deadlock"),
        (MPICH, RANKS, "skip", "deadlock"),
        (MPICH, FEWER_RANKS, "swap", "collective-mismatch"),
    ],
    ids=str,
)
def test_stray_rank_comes_first(
    parlens: Parlens, build: Builder, mpi: Mpi, ranks: int, fault: str, expected: str
) -> None:
    stray = ranks // 2 + 1
    run = parlens.run("-n", ranks, build(PROGRAM, mpi), stray, fault)
    finding = only_error(run, expected)
    assert run.report["findings"] == [finding]
    assert (run.report["ranks"], finding["ranks"][0]) == (ranks, stray)
    assert finding["locations"][0]["ranks"] == [stray]


def test_no_rank_goes_astray(parlens: Parlens, build: Builder) -> None:
    assert_silent(parlens.run("-n", FEWER_RANKS, build(PROGRAM, MPICH), 1, "none"))

"""Debian's LAMMPS and HPC Challenge, both built for Open MPI, give the same results and no finding."""

import re
import shutil
from pathlib import Path

from harness.cases import assert_silent
from harness.command import Parlens
from harness.mpis import OPENMPI, PROGRAMS

RANKS = 2
# What HPC Challenge computes, as opposed to how fast.
HPCC_RESULT = re.compile(
    r"^(?:Success|HPL_(?:Rnorm|Anorm|Xnorm|Bnorm)\w*|PTRANS_residual|\w+_maxErr|\w+_Errors)=.*", re.M
)


def take(path: Path) -> str:
    text = path.read_text()
    path.unlink()
    return text


def test_lammps(parlens: Parlens, tmp_path: Path) -> None:
    command = ["lmp", "-in", str(PROGRAMS / "melt.lammps"), "-log", "none"]
    parlens.shell.output(*OPENMPI.launcher(RANKS), *command)
    expected = take(tmp_path / "atoms.txt")
    assert_silent(parlens.run("-n", RANKS, *command))
    assert take(tmp_path / "atoms.txt") == expected


def test_hpcc(parlens: Parlens, tmp_path: Path) -> None:
    shutil.copy(PROGRAMS / "hpccinf.txt", tmp_path)
    parlens.shell.output(*OPENMPI.launcher(RANKS), "hpcc")
    expected = HPCC_RESULT.findall(take(tmp_path / "hpccoutf.txt"))
    assert "Success=1" in expected
    assert_silent(parlens.run("-n", RANKS, "hpcc"))
    assert HPCC_RESULT.findall(take(tmp_path / "hpccoutf.txt")) == expected

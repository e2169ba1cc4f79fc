"""Debian's LAMMPS, HPC Challenge, GROMACS and parallel HDF5 give the same results and no error."""

import re
import shutil
from pathlib import Path

import pytest
from harness.cases import assert_silent
from harness.command import Parlens, Run, error_ids
from harness.mpis import MPIS, OPENMPI, PROGRAMS, Mpi

RANKS = 2
# What HPC Challenge computes, as opposed to how fast.
HPCC_RESULT = re.compile(
    r"^(?:Success|HPL_(?:Rnorm|Anorm|Xnorm|Bnorm)\w*|PTRANS_residual|\w+_maxErr|\w+_Errors)=.*", re.M
)


def take(path: Path) -> str:
    text = path.read_text()
    path.unlink()
    return text


def assert_no_error(run: Run) -> None:
    assert (run.status, run.report["outcome"], error_ids(run.report)) == (0, "finished", [])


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
    assert_no_error(parlens.run("-n", RANKS, "hpcc"))
    assert HPCC_RESULT.findall(take(tmp_path / "hpccoutf.txt")) == expected


def test_gromacs(parlens: Parlens, tmp_path: Path) -> None:
    shutil.copy(PROGRAMS / "water.top", tmp_path)
    parlens.shell.output(
        "gmx", "solvate", "-cs", "spc216.gro", "-box", "3", "-o", "box.gro", "-p", "water.top"
    )
    parlens.shell.output("gmx", "grompp", "-f", PROGRAMS / "water.mdp", "-c", "box.gro", "-p", "water.top")
    command = ["gmx_mpi", "mdrun", "-ntomp", "1", "-reprod", "-nobackup", "-c", "end.gro"]
    parlens.shell.output(*OPENMPI.launcher(RANKS), *command)
    expected = take(tmp_path / "end.gro")
    assert_no_error(parlens.run("-n", RANKS, *command))
    assert take(tmp_path / "end.gro") == expected


@pytest.mark.parametrize("mpi", MPIS, ids=str)
def test_parallel_hdf5(parlens: Parlens, mpi: Mpi) -> None:
    flags = parlens.shell.output("pkg-config", "--cflags", "--libs", f"hdf5-{mpi}").split()
    parlens.shell.output(f"mpicc.{mpi}", "-g", PROGRAMS / "parallel_hdf5.c", *flags, "-o", "writer")
    assert_silent(parlens.run("-n", RANKS, "./writer"))

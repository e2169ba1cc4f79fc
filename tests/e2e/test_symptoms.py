"""A buffer that is too small takes in the findings that may follow from that."""

from harness.cases import only_error, words
from harness.command import Parlens
from harness.mpis import Builder, Mpi


def test_aliasing_is_a_symptom_of_an_overrun(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build("aliased_overrun.c", mpi), "overrun")
    assert "also shows as invalid-argument" in words(only_error(run, "buffer-overrun"))


def test_aliasing_alone_is_its_own_finding(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 2, build("aliased_overrun.c", mpi), "fits")
    assert "also shows" not in words(only_error(run, "invalid-argument"))

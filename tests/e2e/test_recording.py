"""Every MPI function is intercepted, and every call is counted."""

import re
from pathlib import Path

from harness.cases import assert_silent
from harness.command import Parlens
from harness.mpis import Builder, Mpi
from harness.processes import Shell

RANKS = 2
CALLS_PER_ROUND = 3
# Far more than a ring holds.
ROUNDS = 500_000


def exported_functions(shell: Shell, library: Path) -> set[str]:
    symbols = shell.output("nm", "--dynamic", "--defined-only", library)
    return set(re.findall(r" [TWi] (\w+)", symbols))


def test_loader_exports_every_mpi_function(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    needed = parlens.shell.output("ldd", build("ring.c", mpi))
    (library,) = re.findall(r"libmpi(?:ch)?\.so\S* => (\S+)", needed)
    # Names without a lower-case letter, such as MPI_COMM_DUP_FN, belong to the Fortran bindings.
    wanted = {name for name in exported_functions(parlens.shell, library) if re.match(r"MPI_.*[a-z]", name)}
    assert len(wanted) > 400
    loader = parlens.path.parent.parent / "lib/parlens/libparlens-loader.so"
    assert wanted - exported_functions(parlens.shell, loader) == set()


def test_no_call_is_lost_or_counted_twice(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    program = build("many_calls.c", mpi)
    assert parlens("run", "-o", "idle", "-n", RANKS, program, 0).status == 0
    run = parlens.run("-n", RANKS, program, ROUNDS)
    assert_silent(run)
    assert run.report["gaps"] == []
    assert run.report["calls"] - parlens.report("idle")["calls"] == RANKS * ROUNDS * CALLS_PER_ROUND

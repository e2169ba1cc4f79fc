"""Legal programs that look faulty, each beside a fault that looks the same."""

from harness.cases import Case, clean, crash, deadlock, for_each
from harness.command import Parlens
from harness.mpis import MPICH, Builder, Mpi

FAILING_STATUS = 3


@for_each(
    clean("helpers.c"),
    crash("helpers.c", "abort", 1, outcome="aborted"),
    crash("helpers.c", "restarted", 1, says=("SIGKILL",)),
    clean("late_rescues.c", "alarm"),
    deadlock("late_rescues.c", "no-alarm", 0, 1),
    # It relies on buffering, but it is no deadlock.
    Case("late_rescues.c", "slow-reduction", expect="potential-deadlock"),
    clean("late_rescues.c", "world-callback"),
    clean("many_requests.c"),
    deadlock("many_requests.c", "one-missing", 1, says=("tag 500",)),
    clean("odd_habits.c", "unchosen-handler", mpis=(MPICH,)),
    Case("odd_habits.c", "strict-handler", expect="invalid-argument", outcome="aborted", mpis=(MPICH,)),
    crash("odd_habits.c", "closes-descriptors", 1, says=("SIGKILL",)),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


def test_recovered_fault_is_not_blamed_for_a_failing_status(
    parlens: Parlens, build: Builder, mpi: Mpi
) -> None:
    run = parlens.run("-n", 2, build("odd_habits.c", mpi), "recovers")
    assert run.report["findings"] == []
    assert run.status == FAILING_STATUS

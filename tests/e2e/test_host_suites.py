"""Scripts and test suites whose jobs span hosts, or run wholly on another."""

import shlex

import pytest
from harness.across import AGENT, Across
from harness.cases import assert_silent, only_error
from harness.command import error_ids
from harness.mpis import KILL_PAUSE, MPICH, OPENMPI
from harness.processes import becomes_true, kill

PLACES = ["node1:1,node2:1", "node2:2"]


def job(across: Across, hosts: str, program: str, *arguments: str) -> str:
    option = "-H" if across.mpi == OPENMPI else "-hosts"
    words = [*across.mpi.launcher(2), option, hosts, across.build(program, across.mpi), *arguments]
    return shlex.join(map(str, words))


def write_test(across: Across, command: str, properties: str) -> None:
    # Open MPI's own pause between SIGTERM and SIGKILL, in which a far rank learns who ends it.
    across.parlens.shell.env[KILL_PAUSE] = "1"
    (across.parlens.shell.folder / "CTestTestfile.cmake").write_text(
        f"add_test(job {command})\nset_tests_properties(job PROPERTIES {properties})\n"
    )


@pytest.mark.parametrize("hosts", PLACES)
def test_time_limit_of_a_suite_is_no_crash(across: Across, hosts: str) -> None:
    across.cluster.boot()
    command = job(across, hosts, "stalls.c", "sleeps")
    write_test(across, command, 'TIMEOUT_AFTER_MATCH "2;asleep"')
    run = across.parlens.run("--", "ctest")
    assert error_ids(run.report) == []
    assert any("was killed before it finished" in gap for gap in run.report["gaps"])


@pytest.mark.parametrize("hosts", PLACES)
def test_killed_rank_in_a_suite_is_a_crash(across: Across, hosts: str) -> None:
    across.cluster.boot()
    write_test(across, job(across, hosts, "crashes.c", "sigkill"), "TIMEOUT 600")
    only_error(across.parlens.run("--", "ctest"), "crash")


@pytest.mark.parametrize(("mpi", "transport"), [(OPENMPI, "tcp"), (MPICH, "directory")], ids=str)
def test_deadlock_is_ended_and_stays_proven_while_other_jobs_are_looked_at(
    across: Across, transport: str
) -> None:
    across.cluster.boot()
    hanging = job(across, PLACES[1], "ring.c", "cycle")
    waiting = job(across, PLACES[0], "threads.c", "late-sender")
    run = across.parlens.run(
        "--transport", transport, "--", "sh", "-c", f"{waiting} & {hanging}; wait; {waiting}"
    )
    only_error(run, "deadlock")
    assert "which can never finish; the command goes on" in run.stderr
    across.assert_nothing_left()


@pytest.mark.parametrize("mpi", [OPENMPI], ids=str)
def test_fault_that_a_rank_survived_is_not_its_end_when_its_node_is_lost(across: Across) -> None:
    far = across.cluster.boot()[1]
    held = across.hold("--stall-after", 1, "--transport", "tcp", choice="probes-processor")
    held.process.await_text("Rank 1 only waits behind it")
    far.cut()
    held.process.await_text("node2 does not answer")
    far.mend()
    held.release()
    assert_silent(across.parlens.finish(held.process))


@pytest.mark.parametrize("mpi", [OPENMPI], ids=str)
def test_next_agent_sweeps_up_after_a_killed_one(across: Across) -> None:
    far = across.cluster.boot()[1]
    held = across.hold()
    kill(far.pids(AGENT))
    held.release()
    across.parlens.finish(held.process)
    assert becomes_true(lambda: len(far.leftovers()) == 1)
    across.parlens("run", "-o", "next", "--", "sh", "-c", job(across, PLACES[0], "ring.c"))
    across.assert_nothing_left()

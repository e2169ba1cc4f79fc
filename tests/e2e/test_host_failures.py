"""Hosts, agents and links fail. The report says what was lost, and blames the program for none of it.

It takes long for a node to count as lost, so where the MPI plays no part a test uses only one.
"""

import contextlib
import os
import signal

import pytest
from harness.across import AGENT, Across, assert_whole, node_facts
from harness.cases import assert_silent, only_error, words
from harness.command import FOUND_ERROR, Run
from harness.gate import HeldJob
from harness.mpis import MPICH, OPENMPI
from harness.processes import becomes_true, kill


def hold_until_all_have_reported(
    across: Across, *options: str, program: str = "gate.c", choice: str = ""
) -> HeldJob:
    job = across.hold("--stall-after", 1, *options, program=program, choice=choice)
    job.process.await_text("Rank 1 only waits behind it")
    return job


def assert_only_far_node_is_lost(run: Run) -> None:
    assert node_facts(run, "lost") == {"node1": False, "node2": True}
    assert any("node2 was lost" in gap for gap in run.report["gaps"])


def test_killed_rank_is_told_from_the_launchers_victims_on_other_hosts(across: Across) -> None:
    far = across.cluster.boot()[1]
    job = across.hold()
    kill(far.pids("gate"))
    run = across.parlens.finish(job.process)
    finding = only_error(run, "crash")
    # Hydra kills the rest at once, so an agent that was kept waiting cannot tell.
    is_named = finding["ranks"] == [1] and "Rank 1 ran on node2" in words(finding)
    assert is_named or "Rank 1 on node2 died so soon" in words(finding)
    assert_whole(run)
    across.assert_nothing_left()


def outlive_far_rank(across: Across, job: HeldJob) -> Run:
    """Kill it, and keep its launcher from knowing until the near rank has ended too."""
    near, far = across.cluster.hosts
    (daemon,) = far.pids("orted") + far.pids("hydra_pmi_proxy")
    os.kill(daemon, signal.SIGSTOP)
    kill(far.pids("survivor"))
    job.release()
    assert becomes_true(lambda: not near.pids("survivor"))
    with contextlib.suppress(ProcessLookupError):
        os.kill(daemon, signal.SIGCONT)
    return across.parlens.finish(job.process)


def test_broken_connection_is_a_consequence(across: Across) -> None:
    across.cluster.boot()
    finding = only_error(outlive_far_rank(across, across.hold(program="survivor.c")), "crash")
    assert finding["ranks"] == [1]
    # Open MPI may also hang.
    assert "rank 0 then failed inside MPI" in words(finding) or across.mpi == OPENMPI


@pytest.mark.parametrize(("mpi", "choice", "guilty"), [(MPICH, "", []), (OPENMPI, "segv", [[0]])], ids=str)
def test_beside_a_lost_node_only_a_fault_outside_mpi_counts(
    across: Across, choice: str, guilty: list[list[int]]
) -> None:
    far = across.cluster.boot()[1]
    job = hold_until_all_have_reported(across, program="survivor.c", choice=choice)
    kill(far.pids(AGENT))
    run = outlive_far_rank(across, job)
    assert [finding["ranks"] for finding in run.report["findings"]] == guilty
    assert_only_far_node_is_lost(run)


@pytest.mark.parametrize("mpi", [OPENMPI], ids=str)
def test_host_dies_and_the_launcher_ends_the_job(across: Across) -> None:
    far = across.cluster.boot()[1]
    job = hold_until_all_have_reported(across)
    far.power_off()
    run = across.parlens.finish(job.process)
    assert run.report["findings"] == []
    assert_only_far_node_is_lost(run)
    assert run.report["outcome"] == "killed"
    assert run.status not in (0, FOUND_ERROR)


# Hydra does not notice, so the job hangs.
@pytest.mark.parametrize("mpi", [MPICH], ids=str)
def test_host_dies_without_a_word(across: Across) -> None:
    near, far = across.cluster.boot()
    job = hold_until_all_have_reported(across)
    far.kill()
    job.release()
    job.process.await_text("waiting on a lost node")
    os.kill(near.pids("parlens")[0], signal.SIGTERM)
    run = across.parlens.finish(job.process)
    (finding,) = run.report["findings"]
    assert (finding["id"], finding["ranks"]) == ("stall", [0])
    assert "Rank 1 ran on node2" in words(finding)
    assert_only_far_node_is_lost(run)
    across.assert_nothing_left()


@pytest.mark.parametrize("mpi", [MPICH], ids=str)
def test_agent_dies_and_the_job_goes_on(across: Across) -> None:
    far = across.cluster.boot()[1]
    job = hold_until_all_have_reported(across)
    (agent,) = far.pids(AGENT)
    kill([agent])
    job.release()
    run = across.parlens.finish(job.process)
    assert run.report["findings"] == []
    assert_only_far_node_is_lost(run)
    assert (run.status, run.report["outcome"]) == (0, "finished")
    assert run.stdout.endswith("done\n")


@pytest.mark.parametrize("mpi", [OPENMPI], ids=str)
def test_partition_costs_nothing_once_it_is_mended(across: Across) -> None:
    far = across.cluster.boot()[1]
    job = hold_until_all_have_reported(across, "--transport", "tcp")
    far.cut()
    job.release()
    job.process.await_text("waiting on a lost node")
    far.mend()
    run = across.parlens.finish(job.process)
    assert_silent(run)
    assert_whole(run)
    across.assert_nothing_left()


@pytest.mark.parametrize(("program", "hosts", "verb"), [("gate.c", 2, "has"), ("crossing.c", 3, "may have")])
def test_message_that_is_held_up_in_the_network(across: Across, program: str, hosts: int, verb: str) -> None:
    far = across.cluster.boot(hosts)[-1]
    job = across.hold("--stall-after", 1, "--transport", "directory", program=program)
    far.cut()
    job.release()
    job.process.await_text(f"{verb} made the matching call")
    far.mend()
    run = across.parlens.finish(job.process)
    assert_silent(run)
    assert_whole(run)

"""Ranks that a real Slurm starts, cancels and puts under a time limit."""

import shlex
from contextlib import closing
from pathlib import Path

import pytest
from harness.cases import assert_names_marked_lines, assert_silent, lines_in, marked_lines, only_error
from harness.command import RUN_DIRECTORY, TIMED_OUT, USAGE_ERROR, error_ids
from harness.gate import await_gate
from harness.mpis import MPICH, OPENMPI
from harness.processes import becomes_true, is_alive
from harness.slurm import Slurm, slurm_fixture  # noqa: F401

# As most clusters do through cgroups, this kills all that a batch script has started as soon as it dies.
STRICT_TRACKING = "ProctrackType=proctrack/pgid"


def line(*words):
    return shlex.join(map(str, words))


def run_line(parlens, *words):
    return line(parlens.path, "run", "-o", RUN_DIRECTORY, *words)


def gaps(report):
    return "\n".join(report["gaps"])


def assert_gate_stood(report, cause, outcome="killed"):
    assert (report["outcome"], error_ids(report)) == (outcome, [])
    assert cause in gaps(report)
    assert marked_lines("VICTIM", "gate.c", "held") <= lines_in("gate.c", report["standing"])
    assert sorted(rank for place in report["standing"] for rank in place["ranks"]) == [0, 1, 2]
    assert not [place for place in report["standing"] if "ended" in place["note"]]


@pytest.fixture
def strict_slurm(shell):
    with closing(Slurm(shell, STRICT_TRACKING)) as cluster:
        yield cluster


@pytest.fixture
def impatient_slurm(shell):
    with closing(Slurm(shell, "KillWait=1")) as cluster:
        yield cluster


@pytest.fixture
def two_node_slurm(shell):
    with closing(Slurm(shell, other_nodes=("far",))) as cluster:
        yield cluster


def test_a_deadlock_among_several_programs_ends_the_step(slurm, parlens, tmp_path, build, mpi):
    ocean, air = build("coupled_ocean.c", mpi), build("coupled_air.c", mpi)
    (tmp_path / "tasks").write_text(f"0 {ocean} tag\n1-2 {air} %t\n")
    run = parlens.run("--", *slurm.srun(mpi, 3, "--multi-prog", "tasks"))
    assert_names_marked_lines(only_error(run, "deadlock"), "coupled_air.c", "tag")
    assert becomes_true(lambda: not slurm.jobs())


def test_a_script_goes_on_after_a_hung_step_on_each_node(two_node_slurm, parlens, build):
    slurm = two_node_slurm
    hanging = [
        line(*slurm.srun(MPICH, 2, "-N1", "-w", node), build("coupled_air.c", MPICH)) for node in slurm.nodes
    ]
    script = [f"{step} || echo failed" for step in hanging]
    script.append(line(*slurm.srun(OPENMPI, 2, "-N1"), build("ring.c", OPENMPI)))
    run = parlens.run("--", "salloc", "-N2", "--ntasks-per-node=2", "sh", "-c", "\n".join(script))
    assert set(error_ids(run.report)) == {"deadlock"}
    assert run.stderr.count("which can never finish") == 2
    assert run.stdout == "failed\nfailed\ntoken 2\n"


@pytest.mark.parametrize(("fault", "says"), [("mpi-abort", "MPI_Abort"), ("sigkill", "SIGKILL")])
def test_the_rank_that_failed_is_blamed_and_not_those_that_slurm_killed(slurm, parlens, build, fault, says):
    run = parlens.run("--", *slurm.srun(OPENMPI, 3), build("crashes.c", OPENMPI), fault)
    finding = only_error(run, "crash")
    assert finding["ranks"] == [1]
    assert says in finding["message"]


def test_a_wait_in_the_queue_is_no_stall(slurm, parlens, build):
    program = build("ring.c", MPICH)
    run = parlens.run("--stall-after", "0.5", "--", *slurm.srun(MPICH, 2, "--begin=now+2"), program)
    assert "queued and waiting" in run.stderr
    assert_silent(run)


def test_timeout_ends_the_ranks_and_their_files(slurm, parlens, build):
    job = await_gate(parlens.start("--timeout", 4, "--", *slurm.srun(OPENMPI, 3), build("gate.c", OPENMPI)))
    maps = Path(f"/proc/{job.pids[0]}/maps").read_text().split()
    segments = [Path(word) for word in maps if "vader_segment" in word]
    run = parlens.finish(job.process)
    assert (run.status, run.report["outcome"], error_ids(run.report)) == (TIMED_OUT, "timeout", [])
    assert not any(map(is_alive, job.pids))
    assert segments
    assert not any(segment.exists() for segment in segments)


@pytest.mark.parametrize("option", ["--export=NONE", "--export=ALL,LD_PRELOAD=libm.so.6", "--label"])
def test_ranks_that_get_little_of_the_environment_are_seen_and_get_no_more(slurm, parlens, build, option):
    parlens.shell.env |= {"SLURM_EXPORT_ENV": "NONE", "PRIVATE": "passed"}
    task = ["/bin/sh", "-c", 'echo "$PRIVATE $1"; exec "$0"', build("ring.c", MPICH), "--export=NONE"]
    run = parlens.run("--", *slurm.srun(MPICH, 2, option), *task)
    assert_silent(run)
    assert run.stdout.count(" --export=NONE\n") == 2
    assert ("passed" in run.stdout) == ("ALL" in option)


def test_mistaken_uses_are_explained(slurm, shell, parlens, build):
    program = build("ring.c", MPICH)
    inside_out = shell.run(*slurm.srun(MPICH, 2), parlens.path, "run", program)
    assert inside_out.status == USAGE_ERROR
    assert "parlens run -- srun -n 2" in inside_out.stderr

    submitted = parlens("run", "--", "sbatch", "--wrap", program)
    assert submitted.status == USAGE_ERROR
    assert "into the batch script" in submitted.stderr

    hidden = parlens("run", "--", "sh", "-c", line(*slurm.srun(MPICH, 2, "--export=NONE"), program))
    assert "srun --export=NONE keeps LD_PRELOAD from its ranks" in hidden.stderr


@pytest.mark.parametrize(("step", "cause"), [("", "was cancelled"), (".0", "killed at once")])
def test_scancel_from_a_login_shell(slurm, shell, parlens, build, step, cause):
    job = await_gate(parlens.start("--", *slurm.srun(MPICH, 3), build("gate.c", MPICH)))
    shell.output("scancel", slurm.jobs()[0] + step)
    run = parlens.finish(job.process)
    assert run.status != 0
    assert_gate_stood(run.report, cause)
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


@pytest.mark.parametrize(("mpi", "launcher"), [(MPICH, "srun"), (OPENMPI, "own"), (MPICH, "own")], ids=str)
def test_scancel_of_a_batch_job(strict_slurm, shell, parlens, build, mpi, launcher):
    start = ["--", *strict_slurm.srun(mpi, 3)] if launcher == "srun" else ["-n", 3]
    job = strict_slurm.submit("trap exit TERM\n" + run_line(parlens, *start, build("gate.c", mpi)), "-n", 3)
    strict_slurm.await_text(job, "ready")
    shell.output("scancel", job)
    output = strict_slurm.await_end(job)
    assert "Where the ranks stood" in output
    assert "trap exit TERM" not in output
    assert_gate_stood(parlens.report(), f"Slurm job {job} was cancelled")


def test_a_script_that_takes_parlens_with_it_leaves_a_run_to_report_on(strict_slurm, shell, parlens, build):
    job = strict_slurm.submit(run_line(parlens, build("checkpoints.c", MPICH)) + "\necho after")
    strict_slurm.await_text(job, "working")
    shell.output("scancel", job)
    assert "trap exit TERM" in strict_slurm.await_end(job)
    report = parlens.report()
    assert (report["outcome"], report["findings"]) == ("killed", [])
    assert lines_in("checkpoints.c", report["standing"])


def test_a_cancelled_program_may_save_its_work(strict_slurm, shell, parlens, build):
    job = strict_slurm.submit("exec " + run_line(parlens, build("checkpoints.c", MPICH)))
    strict_slurm.await_text(job, "working")
    shell.output("scancel", job)
    output = strict_slurm.await_end(job)
    assert "saved" in output
    assert parlens.report()["findings"] == []


def test_an_abort_in_a_handler_of_slurms_signal_is_no_crash(impatient_slurm, shell, parlens, build):
    slurm = impatient_slurm
    command = [*slurm.srun(MPICH, 2), build("checkpoints.c", MPICH), "aborts"]
    job = shell.start("salloc", "-n", 2, parlens.path, "run", "-o", RUN_DIRECTORY, "--", *command)
    job.await_text("working")
    shell.output("scancel", *slurm.jobs())
    job.await_text("the run is stored")
    report = parlens.finish(job).report
    assert (report["outcome"], error_ids(report)) == ("killed", [])
    assert "was cancelled" in gaps(report)


def test_a_report_is_stored_before_the_time_limit_and_the_job_may_still_finish(
    slurm, tmp_path, parlens, build
):
    """Slurm enforces a limit only every 30 s, counted from its start, so this job outlives its own."""
    # Newer versions of Slurm set this variable, and it keeps its value when the limit is raised.
    stale_end = "SLURM_JOB_END_TIME=$(($(date +%s) + 6))"
    other = line(parlens.path, "run", build("checkpoints.c", MPICH))
    job_with_more_time = slurm.submit(f"{stale_end} {other}", "--time=5")
    command = run_line(parlens, "--", *slurm.srun(MPICH, 2), build("checkpoints.c", MPICH))
    job = slurm.submit(f"scontrol update job $SLURM_JOB_ID EndTime=now+8\n{command}", "-n", 2, "--time=5")
    assert becomes_true((tmp_path / RUN_DIRECTORY / "findings.json").exists)
    early = parlens.report()
    assert (early["outcome"], early["findings"]) == ("timeout", [])
    assert "s before its time limit" in gaps(early)
    assert "Where the ranks stood" in slurm.output(job)
    assert sorted(rank for place in early["standing"] for rank in place["ranks"]) == [0, 1]

    (tmp_path / "stop").touch()
    assert "saved" in slurm.await_end(job)
    final = parlens.report()
    assert (final["outcome"], final["findings"], final["gaps"]) == ("finished", [], [])
    other_output = slurm.await_end(job_with_more_time)
    assert "outcome: finished" in other_output
    assert "time limit" not in other_output

"""A test suite under Parlens: a job that hangs fails alone, and the report covers every job."""

import os
import re
import shlex
import signal
import time
from collections.abc import Mapping
from pathlib import Path

from harness.cases import assert_silent, only_error
from harness.command import FOUND_ERROR, RUN_DIRECTORY, Json, Parlens, Run, error_ids
from harness.gate import LONG_SECONDS
from harness.mpis import MPICH, Builder, Mpi
from harness.processes import Argument, descendants, name_of

Jobs = Mapping[str, list[Argument]]


def shell_line(command: list[Argument]) -> str:
    return shlex.join(map(str, command))


def run_ctest(parlens: Parlens, jobs: Jobs, properties: str = "") -> Run:
    lines = [
        f"add_test({name} " + " ".join(f'"{word}"' for word in job) + ")\n" for name, job in jobs.items()
    ]
    (parlens.shell.folder / "CTestTestfile.cmake").write_text("".join(lines) + properties)
    return parlens.run("--", "ctest", "-j2")


def passed_tests(run: Run) -> set[str]:
    return set(re.findall(r"Test +#\d+: (\w+) \.+ +Passed", run.stdout))


def job_of(finding: Json) -> str:
    label, command_line = finding["notes"][0].split(": ", 1)
    assert label == "Job"
    return Path(command_line).name


def verdicts(run: Run) -> list[tuple[str, str]]:
    return sorted((job_of(finding), finding["id"]) for finding in run.report["findings"])


def test_ctest_goes_on_after_hangs_and_crashes(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    ring = [*mpi.launcher(2), build("ring.c", mpi)]
    crashes = [*mpi.launcher(2), build("crashes.c", mpi)]
    jobs = {
        "hangs": [*ring, "cycle"],
        "first": ring,
        "aborts": [*crashes, "mpi-abort"],
        "alone_hangs": [build("ring.c", mpi), "cycle", "alone"],
        "alone": [build("lifecycle.c", mpi)],
        "last": ring,
    }
    run = run_ctest(parlens, jobs)
    assert passed_tests(run) == {"first", "alone", "last"}
    assert verdicts(run) == [
        ("crashes mpi-abort", "crash"),
        ("ring cycle", "deadlock"),
        ("ring cycle alone", "deadlock"),
    ]
    assert (run.status, run.report["ranks"], run.report["gaps"]) == (FOUND_ERROR, 10, [])
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


def test_make_check_leaves_nothing_of_a_job_that_hung(
    parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi
) -> None:
    ring = shell_line([*mpi.launcher(2), build("ring.c", mpi)])
    (tmp_path / "Makefile").write_text(f"check: hangs passes\nhangs:\n\t{ring} cycle\npasses:\n\t{ring}\n")
    run = parlens.run("--", "make", "-k", "-j2", "check")
    assert job_of(only_error(run, "deadlock")) == "ring cycle"
    assert "token 2" in run.stdout
    assert re.search(r"\*\*\* \[Makefile:\d+: hangs\]", run.stderr)
    assert run.report["outcome"] == "deadlock"
    assert list(Path(parlens.shell.env["TMPDIR"]).iterdir()) == []


def test_correct_jobs_side_by_side(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = run_ctest(parlens, {name: [*mpi.launcher(2), build("ring.c", mpi)] for name in "abcd"})
    assert_silent(run)
    assert (run.report["ranks"], run.report["gaps"]) == (8, [])


def test_jobs_that_share_a_port_do_not_hide_each_others_failures(parlens: Parlens, build: Builder) -> None:
    parlens.shell.env["MPIEXEC_PORT_RANGE"] = "47310:47390"
    job = shell_line([*MPICH.launcher(2), build("crashes.c", MPICH)])
    run = parlens.run("--", "sh", "-c", f"{job} mpi-abort 1; {job} mpi-abort 2")
    assert verdicts(run) == [("crashes mpi-abort 1", "crash"), ("crashes mpi-abort 2", "crash")]


def test_command_that_waits_after_a_hang_ends_by_timeout(parlens: Parlens, build: Builder) -> None:
    job = shell_line([*MPICH.launcher(2), build("ring.c", MPICH), "cycle"])
    run = parlens.run("--timeout", 4, "--", "sh", "-c", f"{job} || sleep 3600")
    only_error(run, "deadlock")


def assert_cut_short_without_a_crash(run: Run) -> None:
    assert error_ids(run.report) == []
    assert "stalls sleeps was killed before it finished" in run.report["gaps"][0]
    assert run.report["outcome"] == "killed"
    assert run.status not in (0, FOUND_ERROR)


def test_job_killed_by_ctests_time_limit(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    job = [*mpi.launcher(2), build("stalls.c", mpi), "sleeps"]
    limit = 'set_tests_properties(slow PROPERTIES TIMEOUT_AFTER_MATCH "2;asleep")\n'
    run = run_ctest(parlens, {"slow": job}, limit)
    assert_cut_short_without_a_crash(run)
    assert [finding["id"] for finding in run.report["findings"]] == ["stall"]


def test_job_whose_launcher_is_told_to_end(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    process = parlens.start("--", "timeout", 3600, *mpi.launcher(2), build("stalls.c", mpi), "sleeps")
    process.await_text("asleep")
    time.sleep(LONG_SECONDS)
    (timeout,) = [pid for pid in descendants(process.pid) if name_of(pid) == "timeout"]
    os.kill(timeout, signal.SIGALRM)
    assert_cut_short_without_a_crash(parlens.finish(process))


def test_rank_killed_inside_a_suite_is_a_crash(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = run_ctest(parlens, {"killed": [*mpi.launcher(2), build("crashes.c", mpi), "sigkill"]})
    assert only_error(run, "crash")["ranks"] == [1]

"""The ways to start a job: Parlens's own choice of launcher, the user's mpiexec, and shell scripts."""

import shlex
from pathlib import Path

from harness.cases import Case, assert_silent, clean, deadlock, for_each, only_error
from harness.command import Parlens
from harness.mpis import Builder, Mpi
from harness.processes import Argument

RINGS = (clean("ring.c"), deadlock("ring.c", "cycle", 0, 1))


def write_script(path: Path, *commands: list[Argument]) -> Path:
    lines = [shlex.join(map(str, command)) for command in commands]
    path.write_text("\n".join(["#!/bin/sh", "set -e", *lines, ""]))
    path.chmod(0o755)
    return path


@for_each(*RINGS)
def test_users_own_mpiexec(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(parlens.run("--", *mpi.launcher(case.ranks), *case.command(build, mpi)))


@for_each(*RINGS)
def test_script_around_each_rank(
    parlens: Parlens, build: Builder, tmp_path: Path, case: Case, mpi: Mpi
) -> None:
    script = write_script(tmp_path / "rank.sh", ["uname"], case.command(build, mpi), ["uname"])
    case.check(parlens.run("-n", case.ranks, "--mpi", mpi.name, script))


@for_each(*RINGS)
def test_script_around_mpiexec(
    parlens: Parlens, build: Builder, tmp_path: Path, case: Case, mpi: Mpi
) -> None:
    job = [*mpi.launcher(case.ranks), *case.command(build, mpi)]
    case.check(parlens.run(write_script(tmp_path / "job.sh", ["uname"], job, ["uname"])))


def test_script_with_two_correct_jobs(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    jobs = [[*mpi.launcher(ranks), build("ring.c", mpi)] for ranks in (2, 3)]
    run = parlens.run(write_script(tmp_path / "jobs.sh", *jobs))
    assert_silent(run)
    assert run.stdout == "token 2\ntoken 3\n"


def test_script_whose_second_job_hangs(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    job = [*mpi.launcher(2), build("ring.c", mpi)]
    run = parlens.run(write_script(tmp_path / "jobs.sh", job, [*job, "cycle"]))
    assert only_error(run, "deadlock")["locations"][0]["function"] == "pass_token"


def test_two_programs_in_one_job(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    debug, optimised = build("ring.c", mpi), build("ring.c", mpi, ("-g", "-O2"))
    run = parlens.run("--", *mpi.launcher(1), debug, "cycle", ":", "-n", 1, optimised, "cycle")
    deadlock("ring.c", "cycle", 0, 1).check(run)


def test_one_rank(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    deadlock("ring.c", "cycle", 0, ranks=1).check(parlens.run("-n", 1, build("ring.c", mpi), "cycle"))


def test_program_on_the_path_and_spaces_in_names(
    parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi
) -> None:
    folder = tmp_path / "my programs"
    folder.mkdir()
    (folder / "token ring").symlink_to(build("ring.c", mpi))
    parlens.shell.env["PATH"] += f":{folder}"
    result = parlens("run", "-n", 2, "-o", "first run", "token ring")
    assert (result.status, result.stdout) == (0, "token 2\n")
    assert parlens.report("first run")["ranks"] == 2

"""Each kind of bad input gets one clear message, and recording trouble never harms the job."""

import json
from pathlib import Path

import pytest
from harness.command import PARLENS_FAILED, RUN_DIRECTORY, USAGE_ERROR, Parlens, error_ids, messages
from harness.gate import await_gate, hold
from harness.mounts import Mounts, fill
from harness.mpis import OPENMPI, PROGRAMS, Builder, Mpi
from harness.processes import Result

NOT_EXECUTABLE = 126
NOT_FOUND = 127


def assert_refused(result: Result, status: int, *facts: str) -> None:
    assert (result.status, result.stdout) == (status, "")
    assert len(messages(result)) == 1
    for fact in facts:
        assert fact in messages(result)[0]


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def ring(build: Builder) -> Path:
    return build("ring.c", OPENMPI)


@pytest.mark.parametrize("launch", [("-n", "2"), ()], ids=["ranks", "plain"])
@pytest.mark.parametrize("program", ["./missing-program", "missing-program"])
def test_missing_program(parlens: Parlens, tmp_path: Path, launch: tuple[str, ...], program: str) -> None:
    assert_refused(parlens("run", *launch, program), NOT_FOUND, "missing-program")
    assert list(tmp_path.iterdir()) == []


def test_program_that_is_not_executable(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "notes.txt").write_text("not a program\n")
    assert_refused(parlens("run", "-n", 2, "./notes.txt"), NOT_EXECUTABLE, "notes.txt")


def test_folder_as_program(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "folder").mkdir()
    assert_refused(parlens("run", "-n", 2, "./folder"), NOT_EXECUTABLE, "folder")


def test_static_program(parlens: Parlens) -> None:
    parlens.shell.output("cc", "-static", PROGRAMS / "no_mpi.c", "-o", "app")
    assert_refused(parlens("run", "-n", 2, "./app"), PARLENS_FAILED, "static")


@pytest.mark.parametrize("launch", [("-n", "2"), ()], ids=["ranks", "plain"])
def test_program_without_mpi(parlens: Parlens, launch: tuple[str, ...]) -> None:
    parlens.shell.output("cc", PROGRAMS / "no_mpi.c", "-o", "app")
    assert_refused(parlens("run", *launch, "./app"), PARLENS_FAILED, "MPI")


def test_static_program_behind_the_users_mpiexec(parlens: Parlens, mpi: Mpi) -> None:
    parlens.shell.output("cc", "-static", PROGRAMS / "no_mpi.c", "-o", "app")
    assert_refused(parlens("run", "--", *mpi.launcher(2), "./app"), PARLENS_FAILED, "static")


def test_no_launcher_on_the_path(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    program = build("ring.c", mpi)
    parlens.shell.env["PATH"] = str(tmp_path)
    result = parlens("run", "-n", 2, program)
    # Finding the launcher beside the MPI library would be right too.
    if result.status != 0:
        assert_refused(result, PARLENS_FAILED, "mpi")


def test_earlier_run_is_never_overwritten(parlens: Parlens, ring: Path, tmp_path: Path) -> None:
    parlens.run("-n", 2, ring)
    before = contents(tmp_path / RUN_DIRECTORY)
    assert_refused(parlens("run", "-o", RUN_DIRECTORY, "-n", 2, ring), PARLENS_FAILED, RUN_DIRECTORY)
    assert contents(tmp_path / RUN_DIRECTORY) == before


def test_each_run_gets_a_directory_of_its_own(parlens: Parlens, ring: Path, tmp_path: Path) -> None:
    results = [parlens("run", "-n", ranks, ring) for ranks in (2, 3)]
    folders = {parlens.report(folder)["ranks"]: folder.name for folder in tmp_path.iterdir()}
    assert folders.keys() == {2, 3}
    assert folders[2] in results[0].stderr
    assert folders[3] in results[1].stderr


def test_existing_directory_is_used_only_if_empty(parlens: Parlens, ring: Path, tmp_path: Path) -> None:
    (tmp_path / "empty").mkdir()
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/draft").write_text("years of work")
    assert parlens("run", "-o", "empty", "-n", 2, ring).status == 0
    for output in ("thesis", "thesis/draft"):
        assert_refused(parlens("run", "-o", output, "-n", 2, ring), PARLENS_FAILED, output)
    assert contents(tmp_path / "thesis") == {"draft": b"years of work"}


@pytest.mark.parametrize("output", ["disk", "disk/run"])
def test_unwritable_disk(parlens: Parlens, ring: Path, mounts: Mounts, output: str) -> None:
    mounts.tmpfs("disk", "ro")
    assert_refused(parlens("run", "-o", output, "-n", 2, ring), PARLENS_FAILED, output, "Read-only")


def test_disk_that_is_full_at_the_start(parlens: Parlens, ring: Path, mounts: Mounts) -> None:
    fill(mounts.tmpfs("disk", "size=64k"))
    assert_refused(parlens("run", "-o", "disk/run", "-n", 2, ring), PARLENS_FAILED, "disk/run", "space")


def test_disk_that_fills_during_the_run(parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi) -> None:
    disk = mounts.tmpfs("disk", "size=256k")
    command = [parlens.path, "run", "-o", "disk/run", "-n", "2", build("gate.c", mpi), "chatter"]
    job = await_gate(parlens.shell.start(*command))
    fill(disk)
    job.release()
    result = job.process.wait()
    assert result.status == 0
    assert result.stdout.endswith("done\n")
    assert len([line for line in messages(result) if "space" in line or "full" in line]) == 1
    report = parlens.report("disk/run")
    assert report["gaps"]
    assert error_ids(report) == []


def test_ring_memory_that_fills_during_the_run(
    parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi
) -> None:
    rings = mounts.tmpfs("rings", "size=64m")
    parlens.shell.env["PARLENS_RING_DIR"] = str(parlens.shell.folder / "rings")
    job = hold(parlens, build("gate.c", mpi), "chatter")
    fill(rings)
    job.release()
    run = parlens.finish(job.process)
    assert (run.status, error_ids(run.report)) == (0, [])
    assert run.stdout.endswith("done\n")


def test_ring_memory_that_is_too_small(parlens: Parlens, build: Builder, mounts: Mounts, mpi: Mpi) -> None:
    mounts.tmpfs("rings", "size=16k")
    parlens.shell.env["PARLENS_RING_DIR"] = str(parlens.shell.folder / "rings")
    result = parlens("run", "-n", 2, build("ring.c", mpi))
    # Parlens may refuse to start the job, or run it unrecorded. It must not harm it, or call it clean.
    assert (result.status, result.stdout) in [
        (PARLENS_FAILED, ""),
        (PARLENS_FAILED, "token 2\n"),
        (0, "token 2\n"),
    ]
    assert [line for line in messages(result) if "space" in line or "full" in line]


def test_missing_ring_folder(parlens: Parlens, ring: Path) -> None:
    parlens.shell.env["PARLENS_RING_DIR"] = str(parlens.shell.folder / "nowhere")
    assert_refused(parlens("run", "-n", 2, ring), PARLENS_FAILED, "nowhere")


def test_report_on_a_missing_directory(parlens: Parlens) -> None:
    assert_refused(parlens("report", "nowhere"), PARLENS_FAILED, "nowhere")


@pytest.mark.parametrize(
    "files",
    [{}, {"notes.txt": "hello"}, {"run.json": '{"experiment": 7}'}, {"run.json": "[1, 2]"}],
    ids=["empty", "other-files", "other-object", "other-json"],
)
def test_report_on_a_foreign_directory(parlens: Parlens, tmp_path: Path, files: dict[str, str]) -> None:
    (tmp_path / "foreign").mkdir()
    for name, text in files.items():
        (tmp_path / "foreign" / name).write_text(text)
    assert_refused(parlens("report", "foreign"), PARLENS_FAILED, "foreign")


def test_report_on_a_file(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "notes.txt").write_text("hello")
    assert_refused(parlens("report", "notes.txt"), PARLENS_FAILED, "notes.txt")


def test_report_on_a_newer_directory(parlens: Parlens, ring: Path, tmp_path: Path) -> None:
    parlens.run("-n", 2, ring)
    manifest = tmp_path / RUN_DIRECTORY / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    for options in ((), ("--reanalyse",)):
        assert_refused(parlens("report", RUN_DIRECTORY, *options), PARLENS_FAILED, "99", "newer")


def test_report_that_cannot_be_written(parlens: Parlens, ring: Path, mounts: Mounts) -> None:
    parlens.run("-n", 2, ring)
    fill(mounts.tmpfs("full", "size=64k"))
    causes = {"nowhere/report": "No such", "full/report": "space", "full": "Is a directory"}
    for view in ("text", "sarif", "junit"):
        for output, cause in causes.items():
            result = parlens("report", RUN_DIRECTORY, "--format", view, "-o", output)
            assert_refused(result, PARLENS_FAILED, output, cause)


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ("frobnicate", "frobnicate"),
        ("run", "program"),
        ("run -n", "-n"),
        ("run -n 0 true", "-n"),
        ("run -n -3 true", "-n"),
        ("run -n 2x true", "2x"),
        ("run -n 99999999999999999999 true", "-n"),
        ("run --timeout soon true", "soon"),
        ("run --timeout -1 true", "--timeout"),
        ("run --stall-after soon true", "soon"),
        ("run --on-deadlock shrug true", "shrug"),
        ("run --mpi lam true", "lam"),
        ("run --color mauve true", "mauve"),
        ("run --fail-on always true", "always"),
        ("run --guard=yes true", "--guard"),
        ("run --suppressions nowhere.supp true", "nowhere.supp"),
        ("run --suppressions . true", "directory"),
        ("report run --suppressions nowhere.supp", "nowhere.supp"),
        ("explain --format html", "html"),
        ("run --frobnicate true", "--frobnicate"),
        ("report", "dir"),
        ("report one two", "dir"),
        ("report run --format xml", "xml"),
        ("explain frobnicate", "frobnicate"),
        ("help frobnicate", "frobnicate"),
    ],
)
def test_usage_error(parlens: Parlens, tmp_path: Path, arguments: str, culprit: str) -> None:
    result = parlens(*arguments.split())
    assert_refused(result, USAGE_ERROR)
    assert culprit in result.stderr.lower()
    assert list(tmp_path.iterdir()) == []

"""`parlens report`: text and JSON, and a run directory that needs nothing else."""

import json
import shutil
from pathlib import Path

from harness.cases import Case, clean, crash, deadlock, for_each, lifecycle, marked_lines, mismatch, unmatched
from harness.command import RUN_DIRECTORY, Parlens
from harness.mpis import PROGRAMS, Builder, Mpi
from harness.samples import finding, frame, location, stored_run

NEAR_MISS = deadlock("near_miss.c", "tag", 1, ranks=3)
(RECEIVE_LINE,) = marked_lines("HERE", NEAR_MISS.program, NEAR_MISS.choice)
RECEIVE_TEXT = (PROGRAMS / NEAR_MISS.program).read_text().splitlines()[RECEIVE_LINE - 1].strip()


@for_each(NEAR_MISS)
def test_json_and_text(parlens: Parlens, build: Builder, tmp_path: Path, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    report = run.report
    assert (report["format"], report["gaps"], report["hints"]) == (1, [], [])
    assert "near_miss" in str(report["command"])
    assert sorted(rank for place in report["standing"] for rank in place["ranks"]) == [0, 1, 2]
    (found,) = report["findings"]
    assert found["count"] == 1
    place = found["locations"][0]
    assert (place["file"], place["line"]) == (str(PROGRAMS / case.program), RECEIVE_LINE)
    assert (place["function"], place["call"], place["ranks"]) == ("main", "MPI_Recv", [1])
    assert (Path(place["module"]).name, place["text"].strip()) == ("near_miss", RECEIVE_TEXT)
    assert place["stack"][0].keys() >= {"function", "file", "line", "module"}

    text = parlens.shell.output(parlens.path, "report", RUN_DIRECTORY)
    for part in ("error[deadlock]", f"near_miss.c:{RECEIVE_LINE}", RECEIVE_TEXT, "500", "600", "fix:"):
        assert part in text
    assert text in run.stderr
    assert run.stdout == ""

    files = {path.name for path in (tmp_path / RUN_DIRECTORY).iterdir()}
    assert files == {"run.json", "events.log", "sources.json", "findings.json"}
    assert json.loads((tmp_path / RUN_DIRECTORY / "run.json").read_text())["format"] == 1


@for_each(NEAR_MISS)
def test_report_to_a_file(parlens: Parlens, build: Builder, tmp_path: Path, case: Case, mpi: Mpi) -> None:
    case.run(parlens, build, mpi)
    for view in ("text", "json"):
        printed = parlens.shell.output(parlens.path, "report", RUN_DIRECTORY, "--format", view)
        assert parlens.shell.output(parlens.path, "report", RUN_DIRECTORY, "--format", view, "-o", view) == ""
        assert (tmp_path / view).read_text() == printed


def test_report_needs_neither_binary_nor_sources(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    project = tmp_path / "project"
    shutil.copytree(PROGRAMS, project)
    parlens.shell.output(f"mpicc.{mpi}", "-g", "project/near_miss.c", "-o", "project/near_miss")
    run = parlens.run("-n", NEAR_MISS.ranks, "project/near_miss", NEAR_MISS.choice)
    NEAR_MISS.check(run)
    shutil.rmtree(project)
    (tmp_path / RUN_DIRECTORY).rename(tmp_path / "moved")
    parlens.shell.env = {}
    assert parlens.report("moved") == run.report
    assert parlens.report("moved", "--reanalyse") == run.report
    assert RECEIVE_TEXT in parlens("report", "moved").stdout


@for_each(
    clean("communicators.c", ranks=3),
    deadlock("threads.c", "joined"),
    deadlock("ring.c", "bystander", ranks=3),
    mismatch("mismatches.c", "call", ranks=3),
    unmatched("unmatched.c", "every"),
    lifecycle("lifecycle.c", "exit"),
    crash("crashes.c", "segv", ranks=3),
    crash("crashes.c", "sigkill", ranks=3),
)
def test_reanalysis_equals_the_stored_findings(
    parlens: Parlens, build: Builder, case: Case, mpi: Mpi
) -> None:
    run = case.run(parlens, build, mpi)
    case.check(run)
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


def test_reanalysis_starts_from_the_events(
    parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi
) -> None:
    assert parlens("run", "-o", "correct", "-n", 2, build("ring.c", mpi)).status == 0
    run = parlens.run("-n", 2, build("ring.c", mpi), "cycle")
    shutil.copy(tmp_path / "correct/findings.json", tmp_path / RUN_DIRECTORY)
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report


def test_many_warnings_do_not_bury_an_error(parlens: Parlens, tmp_path: Path) -> None:
    leaks = [
        finding("resource-leak", "warning", location(frame("/a.c", line, "f"))) for line in range(1, 201)
    ]
    touch = location(frame("/b.c", 9, "relax"), frame("/b.c", 30, "main"), call=None, text="x[0] = 1;")
    folder = stored_run(tmp_path / "run", *leaks, finding("buffer-modified", "error", touch))
    lines = parlens("report", folder).stdout.splitlines()
    assert lines[:4] == [
        "error[buffer-modified]: something is wrong",
        "  b.c:9  relax()  rank 0",
        "      9 |   x[0] = 1;",
        "       called from main() at b.c:30",
    ]
    assert len(lines) < 50
    assert "1 error, 200 warnings" in lines[-1]
    assert len({each["fingerprint"] for each in parlens.report(folder)["findings"]}) == 201

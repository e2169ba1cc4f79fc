"""What fails a run: --fail-on, suppressions, and the fingerprints that they rest on."""

import json
import shlex
import shutil
import signal
from pathlib import Path

import pytest
from harness.command import FOUND_ERROR, RUN_DIRECTORY, USAGE_ERROR, Json, Parlens, messages
from harness.mpis import MPICH, OPENMPI, PROGRAMS, Builder, Mpi
from harness.samples import SAMPLES, finding, frame, location, stored_run

STRAYS = 4


def rules(parlens: Parlens, text: str | bytes) -> tuple[str, str]:
    (parlens.shell.folder / "my rules").write_bytes(text.encode() if isinstance(text, str) else text)
    return ("--suppressions", "my rules")


def fingerprints(findings: list[Json]) -> list[str]:
    return [each["fingerprint"] for each in sorted(findings, key=lambda each: each["locations"][0]["line"])]


def test_generated_file_accepts_old_findings_but_not_new(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    def check(folder: str, source: str, ranks: int, level: str, *options: str) -> tuple[int, Json]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "strays.c").write_text(source)
        parlens.shell.output(
            f"mpicc.{mpi}", "-g", level, "-I", PROGRAMS, f"{folder}/strays.c", "-o", folder + "/a"
        )
        result = parlens("run", "-o", f"{folder}/run", "-n", ranks, *options, f"{folder}/a")
        return result.status, parlens.report(f"{folder}/run")

    source = (PROGRAMS / "strays.c").read_text()
    status, first = check("first", source, 2, "-O0")
    assert (status, len(set(fingerprints(first["findings"])))) == (FOUND_ERROR, STRAYS)
    accepted = rules(parlens, parlens("report", "first/run", "--format", "suppressions").stdout)

    moved = "\n\n" + source.replace("    ", "\t").replace(", ", ",").replace("\n", "\r\n")
    status, second = check("moved", moved, 3, "-O2", *accepted)
    assert (status, second["findings"], second["unused_suppressions"]) == (0, [], [])
    assert fingerprints(second["suppressed"]) == fingerprints(first["findings"])

    new_line = "MPI_Bsend(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);"
    status, third = check(
        "worse", source.replace("stutter();", f"{new_line} stutter();"), 2, "-O0", *accepted
    )
    assert (status, len(third["suppressed"])) == (FOUND_ERROR, STRAYS)
    assert [new_line in each["locations"][0]["text"] for each in third["findings"]] == [True]


@pytest.mark.parametrize(
    ("program", "choice"), [("mismatches.c", "call"), ("ring.c", "cycle"), ("crashes.c", "segv")]
)
def test_fingerprint_holds_across_mpis_ranks_and_levels(
    parlens: Parlens, build: Builder, program: str, choice: str
) -> None:
    parlens("run", "-o", "one", "-n", 3, build(program, OPENMPI), choice)
    parlens("run", "-o", "other", "-n", 4, build(program, MPICH, ("-g", "-O2")), choice)
    (only,) = fingerprints(parlens.report("one")["findings"])
    assert fingerprints(parlens.report("other")["findings"]) == [only]


@pytest.mark.parametrize(
    ("sample", "released"),
    [("deadlock", "2b4716c5c9c1438d"), ("crash", "c9e22257d3bd4c71"), ("python", "14755b5e7a8bdf44")],
)
def test_fingerprints_in_users_files_stay_valid(parlens: Parlens, sample: str, released: str) -> None:
    for options in ((), ("--reanalyse",)):
        assert fingerprints(parlens.report(SAMPLES / sample, *options)["findings"]) == [released]


def test_report_agrees_with_the_run(parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi) -> None:
    given = rules(parlens, "function=greet  # and what it calls\n\nid=crash\n")
    run = parlens.run("-n", 2, "--fail-on", "warning", *given, build("strays.c", mpi))
    (tmp_path / given[1]).unlink()
    assert run.status == FOUND_ERROR
    assert {each["locations"][0]["function"] for each in run.report["findings"]} == {"stutter"}
    rule = {"file": "my rules", "line": 1, "rule": "function=greet"}
    assert [each["suppressed_by"] for each in run.report["suppressed"]] == [rule, rule]
    assert run.report["unused_suppressions"] == [{"file": "my rules", "line": 3, "rule": "id=crash"}]
    assert "2 errors, 2 suppressed" in run.stderr
    assert "my rules:3: id=crash" in run.stderr
    assert "announce" not in run.stderr

    assert parlens("report", RUN_DIRECTORY).stdout in run.stderr
    assert json.loads((tmp_path / RUN_DIRECTORY / "findings.json").read_text()) == run.report
    assert parlens.report(RUN_DIRECTORY, "--reanalyse") == run.report
    assert len(parlens.report(RUN_DIRECTORY, "--suppressions", "/dev/null")["findings"]) == STRAYS
    regenerated = rules(parlens, parlens("report", RUN_DIRECTORY, "--format", "suppressions").stdout)
    again = parlens.report(RUN_DIRECTORY, *regenerated)
    assert (again["findings"], again["unused_suppressions"]) == ([], [])
    assert "function=greet" in [each["suppressed_by"]["rule"] for each in again["suppressed"]]


@pytest.mark.parametrize("text", ["", '{"format": 1}', '{"format": 1, "suppressions": [{"rule": 7}]}'])
def test_damaged_policy_hides_nothing(parlens: Parlens, tmp_path: Path, text: str) -> None:
    folder = stored_run(tmp_path / "run", suppressed=[finding("crash", "error")])
    (folder / "policy.json").write_text(text)
    report = parlens.report(folder)
    assert [each["id"] for each in report["findings"]] == ["crash"]
    assert "policy.json" in report["gaps"][0]


def test_library_rule(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    library = tmp_path / "libstrays.so.3"
    parlens.shell.output(f"mpicc.{mpi}", "-shared", "-fPIC", PROGRAMS / "strays.c", "-o", library)
    parlens.shell.output(f"mpicc.{mpi}", "-Wl,--no-as-needed", library, "-o", "app")
    run = parlens.run("-n", 2, *rules(parlens, "library=libstrays.so"), "./app")
    assert (run.status, run.report["findings"]) == (0, [])
    assert (
        len({each["fingerprint"] for each in run.report["suppressed"]}) == len(run.report["suppressed"]) > 0
    )


@pytest.mark.parametrize(
    ("rule", "matches"),
    [
        ("id=type-*", True),
        ("id=crash", False),
        ("function=Grid::operator[]", True),
        ("function=Grid::*", True),
        ("function=Grid", False),
        ("function=main", True),
        ("function=receive", True),
        ("function=bystander", False),
        ("function=main file=grid.cpp", True),
        ("function=receive file=grid.cpp", False),
        ("id=crash function=main", False),
        ("file=*.cpp", True),
        ("file=grid", False),
        ("file=tests*", False),
        ('file="thïrd party/*"', True),
        ('file="./thïrd party/mesh/grid.cpp"', True),
        ("file=party/*", False),
        ("file=/tests/main.c", True),
        ("library=libmesh*", True),
        ("library=libmesh.so", True),
        ("library=libmesh.so.1", True),
        ("library=libmesh.so.2", False),
        ("library=/opt/*", True),
        ("# id=type-mismatch", False),
    ],
)
def test_rule(parlens: Parlens, tmp_path: Path, rule: str, matches: bool) -> None:
    inner = frame("/tests/thïrd party/mesh/grid.cpp", 5, "Grid::operator[]", "/opt/libmesh.so.1.4")
    ends = location(inner, frame("/tests/main.c", 9, "main")), location(frame("/tests/io.c", 3, "receive"))
    victims = [location(frame("/tests/io.c", 8, "bystander"))]
    folder = stored_run(tmp_path / "run", finding("type-mismatch", "error", *ends, victims=victims))
    report = parlens.report(folder, *rules(parlens, rule))
    assert (len(report["suppressed"]), len(report["findings"])) == (matches, not matches)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_untidy_file(parlens: Parlens, ending: bytes) -> None:
    lines = [b"\xef\xbb\xbf# caf\xe9", b" \t", b"\tid=deadlock\tfile=halo.c # why"]
    (suppressed,) = parlens.report(SAMPLES / "deadlock", *rules(parlens, ending.join(lines)))["suppressed"]
    assert suppressed["suppressed_by"] == {"file": "my rules", "line": 3, "rule": "id=deadlock file=halo.c"}


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (b"# fine\r\nid=crash\r\ndeadlock\r\n", ("my rules:3:", "'deadlock'", "id=")),
        (b"\nfunktion=main", ("my rules:2:", "funktion")),
        (b"id=deadlok", ("my rules:1:", "deadlok")),
        (b"file=", ("my rules:1:", "no value")),
        (b'file="a b', ("my rules:1:", "quote")),
        (b"file=a b.c", ("my rules:1:", "quotes")),
        (b"fingerprint=12ab", ("my rules:1:", "16")),
        ("id=crash".encode("utf-16"), ("my rules", "UTF-16")),
        (b"#" * (5 << 20), ("my rules", "4 MB")),
    ],
    ids=lambda value: value[-1] if isinstance(value, tuple) else "file",
)
def test_bad_file_is_refused_before_the_program_starts(
    parlens: Parlens, tmp_path: Path, text: bytes, facts: tuple[str, ...]
) -> None:
    given = rules(parlens, text)
    for command in (("run", *given, "touch", "started"), ("report", SAMPLES / "crash", *given)):
        result = parlens(*command)
        assert (result.status, result.stdout) == (USAGE_ERROR, "")
        (message,) = messages(result)
        assert all(fact in message for fact in facts)
    assert [path.name for path in tmp_path.iterdir()] == ["my rules"]


@pytest.mark.parametrize(
    ("program", "choice", "outcome"), [("ring.c", "cycle", "deadlock"), ("crashes.c", "segv", "crashed")]
)
def test_accepted_error_that_ends_the_job_is_no_success(
    parlens: Parlens, build: Builder, tmp_path: Path, mpi: Mpi, program: str, choice: str, outcome: str
) -> None:
    job = [*mpi.launcher(3), build(program, mpi), choice]
    suppressed = parlens.run(*rules(parlens, "id=*"), "--", "sh", "-c", '"$@"; exit 0', "sh", *job)
    assert (suppressed.report["outcome"], suppressed.report["findings"]) == (outcome, [])
    assert suppressed.status != 0
    assert "Where the ranks stood" in suppressed.stderr
    shutil.rmtree(tmp_path / RUN_DIRECTORY)
    assert parlens.run("--fail-on", "never", "--", *job).status != 0


@pytest.mark.parametrize(
    ("threshold", "status"), [("error", FOUND_ERROR), ("advice", FOUND_ERROR), ("never", 0)]
)
def test_fail_on_with_errors(parlens: Parlens, build: Builder, threshold: str, status: int) -> None:
    run = parlens.run("-n", 2, "--fail-on", threshold, build("strays.c", MPICH))
    assert (run.status, run.report["fail_on"], len(run.report["findings"])) == (status, threshold, STRAYS)


@pytest.mark.parametrize(
    ("threshold", "status"),
    [("error", 128 + signal.SIGTERM), ("warning", FOUND_ERROR), ("advice", FOUND_ERROR)],
)
def test_fail_on_with_a_warning(parlens: Parlens, build: Builder, threshold: str, status: int) -> None:
    process = parlens.start(
        "-n", 2, "--stall-after", 0.5, "--fail-on", threshold, build("stalls.c", MPICH), "sleeps"
    )
    process.await_text("warning[stall]")
    process.signal(signal.SIGTERM)
    run = parlens.finish(process)
    assert (run.status, [each["id"] for each in run.report["findings"]]) == (status, ["stall"])
    junit = parlens("report", RUN_DIRECTORY, "--format", "junit")
    assert (junit.status, "<failure" in junit.stdout) == (0, status == FOUND_ERROR)


def test_warning_fails_a_suite_until_it_is_accepted(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    def suite(*sizes: int) -> list[str]:
        jobs = [[*mpi.launcher(ranks), build("strays.c", mpi), "leak"] for ranks in sizes]
        return ["--", "sh", "-c", " && ".join(shlex.join(map(str, job)) for job in jobs)]

    assert parlens("run", "-o", "lenient", *suite(2)).status == 0
    assert parlens("run", "-o", "strict", "--fail-on", "warning", *suite(2)).status == FOUND_ERROR
    accepted = rules(parlens, parlens("report", "lenient", "--format", "suppressions").stdout)
    run = parlens.run("--fail-on", "warning", *accepted, *suite(3, 2, 1))
    assert (run.status, run.report["findings"]) == (0, [])
    assert {each["id"] for each in run.report["suppressed"]} == {"resource-leak"}


def test_one_cause_has_one_fingerprint_in_every_job(parlens: Parlens, build: Builder) -> None:
    jobs = [shlex.join(map(str, [*MPICH.launcher(ranks), build("strays.c", MPICH)])) for ranks in (2, 3)]
    run = parlens.run("--", "sh", "-c", "; ".join(jobs))
    assert run.report["ranks"] == 5
    assert len(set(fingerprints(run.report["findings"]))) == STRAYS


def test_two_faults_of_one_line_have_two_fingerprints(parlens: Parlens, tmp_path: Path) -> None:
    place = location(frame("/a.c", 7, "main"))
    faults = [
        finding("invalid-argument", "error", place, fix=f"mend the {name}.") for name in ("tag", "count")
    ]
    assert len(set(fingerprints(parlens.report(stored_run(tmp_path / "run", *faults))["findings"]))) == 2


@pytest.mark.parametrize(("options", "value"), [(("--guard",), "1"), ((), "unset")])
def test_guard_is_set_by_its_flag_alone(parlens: Parlens, options: tuple[str, ...], value: str) -> None:
    parlens.shell.env["PARLENS_GUARD"] = "inherited"
    assert parlens("run", *options, "sh", "-c", "echo ${PARLENS_GUARD-unset}").stdout == f"{value}\n"

"""SARIF and JUnit reports, read as CI services read them."""

import json
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin

import attr
import junitparser
import pytest
import sarif_om
from harness.command import RUN_DIRECTORY, Json, Parlens
from harness.mpis import PROGRAMS, Builder, Mpi
from harness.processes import Argument
from harness.samples import finding, frame, location, stored_run

AWKWARD = "<a b='c'> & \"]]>\" {0} x[i](1) 100% \\ é \uffff \x1b \n end"
PLACE = location(frame("/src/a.c", 7, "main"))
LONGEST_DESCRIPTION = 1024

# The classes of sarif_om are generated from the standard's schema, but do not say which holds which.
CLASS_OF_MEMBER = {
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "driver": sarif_om.ToolComponent,
    "rules": sarif_om.ReportingDescriptor,
    "shortDescription": sarif_om.MultiformatMessageString,
    "fullDescription": sarif_om.MultiformatMessageString,
    "help": sarif_om.MultiformatMessageString,
    "defaultConfiguration": sarif_om.ReportingConfiguration,
    "invocations": sarif_om.Invocation,
    "toolExecutionNotifications": sarif_om.Notification,
    "toolConfigurationNotifications": sarif_om.Notification,
    "results": sarif_om.Result,
    "message": sarif_om.Message,
    "location": sarif_om.Location,
    "locations": sarif_om.Location,
    "relatedLocations": sarif_om.Location,
    "physicalLocation": sarif_om.PhysicalLocation,
    "logicalLocations": sarif_om.LogicalLocation,
    "artifactLocation": sarif_om.ArtifactLocation,
    "region": sarif_om.Region,
    "snippet": sarif_om.ArtifactContent,
    "stacks": sarif_om.Stack,
    "frames": sarif_om.StackFrame,
    "suppressions": sarif_om.Suppression,
}
FREE_FORM_MEMBERS = {"properties", "partialFingerprints", "originalUriBaseIds"}


def assert_conforms(value: Json, sarif_class: type) -> None:
    fields = {field.metadata["schema_property_name"]: field for field in attr.fields(sarif_class)}
    required = {name for name, field in fields.items() if field.default is attr.NOTHING}
    assert required <= value.keys() <= fields.keys()
    for name, member in value.items():
        assert member not in (None, "")
        for item in member if isinstance(member, list) else [member]:
            if isinstance(item, dict) and name not in FREE_FORM_MEMBERS:
                assert_conforms(item, CLASS_OF_MEMBER[name])


def sarif(parlens: Parlens, *arguments: Argument) -> Json:
    """The log's one run, held to the standard's names and to what GitHub requires."""
    log = json.loads(parlens.shell.output(parlens.path, "report", "--format", "sarif", *arguments))
    assert_conforms(log, sarif_om.SarifLog)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    for result in run["results"]:
        (primary,) = result["locations"]
        for place in (primary, *result["relatedLocations"]):
            assert re.fullmatch(r"(file://)?([\w/.~!*'()@-]|%[0-9A-F]{2})+", uri(place), re.ASCII)
            assert place["physicalLocation"]["region"]["startLine"] >= 1
        links = re.findall(r"(?<!\\)\]\((\d+)\)", result["message"]["text"])
        assert [int(link) for link in links] == [place["id"] for place in result["relatedLocations"]]
        assert all(result["stacks"].count(stack) == 1 for stack in result["stacks"])
    return run


def uri(place: Json) -> str:
    return place["physicalLocation"]["artifactLocation"]["uri"]


def junit(parlens: Parlens, *arguments: Argument) -> list[junitparser.TestCase]:
    parlens.shell.output(parlens.path, "report", "--format", "junit", "-o", "junit.xml", *arguments)
    (suite,) = junitparser.JUnitXml.fromfile(str(parlens.shell.folder / "junit.xml"))
    cases = list(suite)
    kinds = results(cases)
    totals = (len(cases), kinds.count("Failure"), kinds.count("Error"), kinds.count("Skipped"))
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == totals
    assert len({case.name for case in cases}) == len(cases)
    return cases


def results(cases: list[junitparser.TestCase]) -> list[str]:
    return [type(case.result[0]).__name__ if case.result else "Passed" for case in cases]


def test_deadlock_in_a_checkout(parlens: Parlens, tmp_path: Path, mpi: Mpi) -> None:
    source = tmp_path / "søurce #1: 50%/near_miss.c"
    source.parent.mkdir()
    (tmp_path / ".git").mkdir()
    (tmp_path / "build").mkdir()
    shutil.copy(PROGRAMS / source.name, source)
    parlens.shell.output(f"mpicc.{mpi}", "-g", "-I", PROGRAMS, source, "-o", "app")
    (found,) = parlens.run("-n", 3, "./app", "tag").report["findings"]
    parlens.shell.folder = tmp_path / "build"

    run = sarif(parlens, tmp_path / RUN_DIRECTORY)
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "deadlock"
    assert (result["level"], result["suppressions"]) == ("error", [])
    assert list(result["partialFingerprints"].values()) == [found["fingerprint"]]
    places = [place["physicalLocation"] for place in result["locations"] + result["relatedLocations"]]
    expected_lines = [place["line"] for place in found["locations"] + found["victims"]]
    assert [place["region"]["startLine"] for place in places] == expected_lines
    artifact = places[0]["artifactLocation"]
    assert artifact["uri"] == quote(str(source.relative_to(tmp_path)))
    base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
    assert unquote(urljoin(base, artifact["uri"])) == f"file://{source}"
    assert result["stacks"][0]["frames"][0]["location"]["logicalLocations"][0]["fullyQualifiedName"] == "main"

    cases = junit(parlens, tmp_path / RUN_DIRECTORY)
    assert results(cases) == ["Error", "Failure"]
    assert cases[1].result[0].message == found["message"]
    assert cases[1].result[0].text in parlens("report", tmp_path / RUN_DIRECTORY).stdout


def test_clean_run_is_green(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    parlens.run("-n", 2, build("ring.c", mpi))
    run = sarif(parlens, RUN_DIRECTORY)
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], True)
    assert results(junit(parlens, RUN_DIRECTORY)) == ["Passed"]


def test_rules_are_what_explain_prints(parlens: Parlens, tmp_path: Path) -> None:
    rules = sarif(parlens, stored_run(tmp_path / "run"))["tool"]["driver"]["rules"]
    listed = [line.split()[:2] for line in parlens("explain").stdout.splitlines()]
    assert [[rule["id"], rule["defaultConfiguration"]["level"]] for rule in rules] == listed
    for rule in rules:
        # SARIF doubles braces, as single ones are placeholders.
        assert rule["help"]["text"].format() == parlens("explain", rule["id"]).stdout
        assert (
            rule["help"]["markdown"].format() == parlens("explain", "--format", "markdown", rule["id"]).stdout
        )
        assert len(rule["fullDescription"]["text"]) <= LONGEST_DESCRIPTION


@pytest.mark.parametrize("fields", [{"outcome": "timeout"}, {"outcome": "killed"}, {"calls": 0}], ids=str)
def test_run_that_proves_nothing_is_not_green(
    parlens: Parlens, tmp_path: Path, fields: dict[str, Any]
) -> None:
    folder = stored_run(tmp_path / "run", **fields)
    (invocation,) = sarif(parlens, folder)["invocations"]
    assert not invocation["executionSuccessful"]
    assert [note["level"] for note in invocation["toolExecutionNotifications"]] == ["error"]
    assert results(junit(parlens, folder)) == ["Error"]


def test_failed_command_is_not_green(parlens: Parlens, tmp_path: Path) -> None:
    assert results(junit(parlens, stored_run(tmp_path / "run", exit_status=8))) == ["Error"]


def test_severities_suppressions_and_gaps(parlens: Parlens, tmp_path: Path) -> None:
    findings = [
        finding("of-a-newer-release", "advice", PLACE),
        finding("resource-leak", "warning", PLACE),
        finding("truncation", "error", PLACE),
        finding("type-mismatch", "error", PLACE),
    ]
    folder = stored_run(tmp_path / "run", *findings, gaps=["one gap", "another"])
    (tmp_path / "rules").write_text("id=truncation\n")

    run = sarif(parlens, folder, "--suppressions", "rules")
    levels = [(result["level"], len(result["suppressions"])) for result in run["results"]]
    assert levels == [("error", 0), ("warning", 0), ("note", 0), ("error", 1)]
    notifications = run["invocations"][0]["toolExecutionNotifications"]
    assert [note["message"]["text"] for note in notifications] == ["one gap", "another"]
    cases = junit(parlens, folder, "--suppressions", "rules")
    assert results(cases) == ["Passed", "Failure", "Passed", "Passed", "Skipped", "Skipped", "Skipped"]
    assert "warning[resource-leak]" in cases[2].system_out


def test_every_result_has_a_file(parlens: Parlens, tmp_path: Path) -> None:
    in_library = frame("/opt/lib.c", 3, "solve", "/opt/lib.so")
    places = {
        "a.c": [location(in_library, frame("/src/a.c", 7, "main"))],
        "file:///opt/lib.c": [location(in_library), location(in_library)],
        "file:///src-old/a.c": [location(frame("/src-old/a.c", 7, "main"))],
        "mapped/a.c": [location(frame("mapped/a.c", 7, "main"))],
        "app": [location(frame(None, None, None, None)), location(frame(None, None, "main"), text=None)],
        "file:///usr/bin/mpiexec.mpich": [],
    }
    folder = stored_run(tmp_path / "run", *(finding("crash", "error", *each) for each in places.values()))
    run = sarif(parlens, folder, "--source-root", "/src/")
    assert [uri(result["locations"][0]) for result in run["results"]] == list(places)
    assert uri(run["results"][0]["relatedLocations"][0]) == "file:///opt/lib.c"
    assert results(junit(parlens, folder)).count("Failure") == len(places)


def test_users_text_stays_text(parlens: Parlens, tmp_path: Path) -> None:
    place = location(frame(f"/src/{AWKWARD}", 7, AWKWARD, AWKWARD), text=AWKWARD, note=AWKWARD)
    awkward = finding("crash", "error", place, place, message=AWKWARD, fix=AWKWARD, notes=[AWKWARD])
    folder = stored_run(tmp_path / "run", awkward, awkward, command=[AWKWARD], gaps=[AWKWARD])
    printable = re.sub("[\x1b\n]", "\ufffd", AWKWARD)

    result = sarif(parlens, folder, "--source-root", "/src")["results"][0]
    assert unquote(uri(result["locations"][0])) == printable
    assert re.sub(r"\\(.)", r"\1", result["message"]["text"].format()).startswith(printable)
    failure = junit(parlens, folder)[1].result[0]
    assert failure.message == printable.replace("\uffff", "\ufffd")
    assert failure.message in failure.text
    parlens.shell.output(parlens.path, "report", folder, "--format", "suppressions", "-o", "rules")
    assert parlens.report(folder, "--suppressions", "rules")["findings"] == []

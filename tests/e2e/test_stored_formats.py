"""Runs that earlier releases stored must open whole and stay unchanged. Never record these samples again."""

import json
import shutil
from pathlib import Path

import pytest
from harness.command import Json, Parlens

SAMPLES = Path(__file__).resolve().parents[1] / "fixtures"


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def essence(report: Json) -> Json:
    """All but the wording, which a release may improve."""
    fields = ("file", "line", "function", "text", "call", "ranks", "stack")
    findings = [
        (
            finding["id"],
            finding["ranks"],
            [[place[field] for field in fields] for place in finding["locations"]],
        )
        for finding in report["findings"]
    ]
    return {"findings": findings} | {
        key: report[key] for key in ("outcome", "ranks", "calls", "command", "gaps")
    }


@pytest.mark.parametrize(
    ("sample", "finding_id"),
    [("format-1/deadlock", "deadlock"), ("format-1/crash", "crash"), ("format-1/python", "deadlock")],
)
def test_sample_opens_whole(parlens: Parlens, tmp_path: Path, sample: str, finding_id: str) -> None:
    folder = tmp_path / "sample"
    shutil.copytree(SAMPLES / sample, folder)
    stored = json.loads((folder / "findings.json").read_text())
    assert [finding["id"] for finding in stored["findings"]] == [finding_id]
    assert stored["findings"][0]["locations"][0]["text"]

    report = parlens.report(folder)
    for finding in report["findings"]:
        assert finding.pop("fingerprint")  # These samples are older than the field.
    assert stored.items() <= report.items()
    assert essence(parlens.report(folder, "--reanalyse")) == essence(stored)
    assert contents(folder) == contents(SAMPLES / sample)

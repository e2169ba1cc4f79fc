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


EXPECTED_IDS = {
    "format-1/deadlock": {"deadlock"},
    "format-1/crash": {"crash"},
    "format-1/python": {"deadlock"},
    "format-1/collectives": set(),
    "format-1/checks": {"type-mismatch", "rma-race", "potential-deadlock", "message-race", "resource-leak"},
    "format-2/trimmed": {"deadlock", "type-mismatch", "message-race"},
    "format-3/dataflow": {
        "unset-fragment",
        "use-after-delete",
        "deadlock",
        "double-assignment",
        "crash",
        "runaway",
        "unused-fragment",
    },
    "format-3/linted": {"unset-fragment", "unused-name"},
    "format-3/asserted": {"assertion"},
}


@pytest.mark.parametrize("sample", EXPECTED_IDS)
def test_sample_opens_whole(parlens: Parlens, tmp_path: Path, sample: str) -> None:
    folder = tmp_path / "sample"
    shutil.copytree(SAMPLES / sample, folder)
    stored = json.loads((folder / "findings.json").read_text())
    assert {finding["id"] for finding in stored["findings"]} == EXPECTED_IDS[sample]
    assert all(finding["locations"][0]["text"] for finding in stored["findings"])

    report = parlens.report(folder)
    for finding, stored_finding in zip(report["findings"], stored["findings"], strict=True):
        # The first samples are older than the field.
        assert stored_finding.setdefault("fingerprint", finding["fingerprint"])
    assert stored.items() <= report.items()
    assert essence(parlens.report(folder, "--reanalyse")) == essence(stored)
    assert contents(folder) == contents(SAMPLES / sample)

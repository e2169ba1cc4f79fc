"""Stored runs with whatever findings a test of the reports needs."""

import json
import shutil
from pathlib import Path
from typing import Any

from harness.command import Json

SAMPLES = Path(__file__).resolve().parents[2] / "fixtures/format-1"


def frame(file: str | None, line: int | None, function: str | None, module: str | None = "/src/app") -> Json:
    return {"file": file, "line": line, "function": function, "module": module}


def location(*stack: Json, **fields: Any) -> Json:
    usual = {"ranks": [0], "call": "MPI_Send", "text": "MPI_Send(x);", "note": None, "stack": list(stack)}
    return stack[0] | usual | fields


def finding(finding_id: str, severity: str, *locations: Json, **fields: Any) -> Json:
    words = {"message": "something is wrong", "fix": "mend it.", "notes": []}
    return {"id": finding_id, "severity": severity, "count": 1, "locations": list(locations)} | words | fields


def stored_run(folder: Path, *findings: Json, **fields: Any) -> Path:
    """A run that finished with these findings."""
    shutil.copytree(SAMPLES / "deadlock", folder)
    stored = folder / "findings.json"
    finished = {"outcome": "finished", "exit_status": 0, "standing": [], "findings": findings}
    stored.write_text(json.dumps(json.loads(stored.read_text()) | finished | fields))
    return folder

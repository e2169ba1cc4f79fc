"""Finds the peak memory of a job's processes by sampling /proc while it runs."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.jobs import check_status, start

SAMPLE_SECONDS = 0.005
BYTES_PER_KILOBYTE = 1024


@dataclass
class Peak:
    resident: int = 0
    without_shared_memory: int = 0


def family_of(pid: int) -> Iterator[int]:
    """The process and its descendants, less those that end meanwhile."""
    yield pid
    try:
        children = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return
    for child in " ".join(children).split():
        yield from family_of(int(child))


def sample(pid: int, peaks: dict[tuple[Path, int], Peak]) -> None:
    try:
        program = Path(f"/proc/{pid}/exe").readlink()
        status = Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return
    fields = re.findall(r"(\w+):\s+(\d+) kB", status)
    sizes = {name: int(kilobytes) * BYTES_PER_KILOBYTE for name, kilobytes in fields}
    # A process that is exiting has no sizes.
    if "VmHWM" in sizes:
        peak = peaks[program, pid]
        peak.resident = sizes["VmHWM"]
        peak.without_shared_memory = max(peak.without_shared_memory, sizes["RssAnon"] + sizes["RssFile"])


def peaks_by_program(command: list[str], folder: Path) -> dict[Path, list[Peak]]:
    """Run the command and return, for each executable that it used, the peak of each process, in bytes."""
    peaks: dict[tuple[Path, int], Peak] = defaultdict(Peak)
    output = None
    with start(command, folder) as process:
        while output is None:
            for pid in family_of(process.pid):
                sample(pid, peaks)
            try:
                output, _ = process.communicate(timeout=SAMPLE_SECONDS)
            except subprocess.TimeoutExpired:
                continue
    check_status(command, process.returncode, output)

    by_program: dict[Path, list[Peak]] = defaultdict(list)
    for (program, _), peak in peaks.items():
        by_program[program].append(peak)
    return dict(by_program)

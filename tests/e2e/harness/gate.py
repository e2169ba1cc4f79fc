"""Hold programs/gate.c still at a known point, so that a test can act on a running job without racing it."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.command import Parlens
from harness.processes import Argument, Process

# Twice the time in which a deadlock is reported. A test waits this long to see that nothing happens.
LONG_SECONDS = 2


@dataclass(frozen=True)
class HeldJob:
    process: Process
    # Indexed by rank.
    pids: list[int]

    def release(self) -> None:
        self.process.send("go\n")


def await_gate(process: Process) -> HeldJob:
    process.await_text("ready")
    return HeldJob(process, [int(pid) for pid in re.findall(r"^pid (\d+)", process.stdout, re.MULTILINE)])


def hold(
    parlens: Parlens, gate: Path, *arguments: str, ranks: int = 2, options: tuple[Argument, ...] = ()
) -> HeldJob:
    return await_gate(parlens.start("-n", ranks, *options, "--", gate, *arguments))

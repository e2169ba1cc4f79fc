"""The table of results, in Markdown, ready for the documentation."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from bench.jobs import RANKS, Tool

# From here up, decimals are noise.
WHOLE_NUMBERS_FROM = 100
MILLION = 1e6


class Peer(Enum):
    """Another way to write a dataflow program."""

    BY_HAND = "MPI by hand"
    LIBGOMP = "libgomp"
    STARPU = "StarPU"


class Session(Enum):
    """A way to run a program under the debugger. It has rows, and no column."""

    IDLE = "an idle debugger"
    BREAKPOINT = "a breakpoint on a computation"
    DATA_BREAKPOINT = "a breakpoint on data"
    CONDITION = "a breakpoint with a condition"
    SPY = "a spy"


Column = Tool | Peer | Session
COLUMNS: tuple[Column, ...] = (*Tool, *Peer)


@dataclass(frozen=True)
class Row:
    measure: str
    mpi: str
    figures: Mapping[Tool, float] | Mapping[Column, float] = field(default_factory=dict[Column, float])
    result: str = ""
    target: str = ""
    met: bool | None = None


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else "unknown processor"
    load, _, _ = os.getloadavg()
    return f"{processor}, {os.cpu_count()} cores, load {load:.1f} at the start; {RANKS} ranks unless stated"


def format_figure(figure: float | None) -> str:
    if figure is None:
        return ""
    return f"{figure:,.0f}" if figure >= WHOLE_NUMBERS_FROM else f"{figure:.2f}"


def cells_of(row: Row, columns: list[Column]) -> list[str]:
    taken: dict[Column, float] = dict(row.figures.items())
    figures = [format_figure(taken.get(column)) for column in columns]
    verdict = {True: "yes", False: "NO", None: ""}[row.met]
    return [row.measure, row.mpi, *figures, row.result, row.target, verdict]


def render(rows: list[Row]) -> str:
    columns = [column for column in COLUMNS if any(column in row.figures for row in rows)]
    headings = ["measure", "MPI", *(column.value for column in columns), "result", "target", "met"]
    lines = [headings, *(cells_of(row, columns) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)

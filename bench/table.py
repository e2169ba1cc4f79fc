"""The table of results, in Markdown, ready for the documentation."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from bench.jobs import RANKS, Tool

HEADINGS = ["measure", "MPI", *(tool.value for tool in Tool), "result", "target", "met"]
# From here up, decimals are noise.
WHOLE_NUMBERS_FROM = 100
MILLION = 1e6


@dataclass(frozen=True)
class Row:
    measure: str
    mpi: str
    figures: dict[Tool, float] = field(default_factory=dict)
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


def cells_of(row: Row) -> list[str]:
    figures = [format_figure(row.figures.get(tool)) for tool in Tool]
    verdict = {True: "yes", False: "NO", None: ""}[row.met]
    return [row.measure, row.mpi, *figures, row.result, row.target, verdict]


def render(rows: list[Row]) -> str:
    lines = [HEADINGS, *map(cells_of, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)

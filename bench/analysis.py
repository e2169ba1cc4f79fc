"""The parts that measure the analysis: on long logs, on a real job of many ranks, and on generated logs."""

import json
import resource
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

from bench import jobs
from bench.jobs import JobError, Setup, Tool
from bench.memory import BYTES_PER_KILOBYTE, peaks_by_program
from bench.table import MILLION, Row

LEAST_MILLION_CALLS_PER_SECOND = 3
MOST_MEMORY_GROWTH = 1.5

LOOPS = ("halo", "varying", "collectives", "wildcards")
SHORT_ITERATIONS = 40_000
LENGTH_FACTOR = 10
MOST_REANALYSES = 3

STRAY_JOB_RANKS = 64
STRAY_RANK = 37
STRAY_FAULTS = {"openmpi": "tag", "mpich": "skip"}

FEW_RANKS = 1024
MANY_RANKS = 10240
STEPS = 8
SMALL_RUNS_ON_EACH_SIDE = 2
ENDINGS = ("clean", "deadlock", "crash")
GENERATED_JOBS = {
    "halo": (*ENDINGS, "all-tags", "all-roots"),
    "wildcards": ENDINGS,
    "grid": ENDINGS,
    "farm": ENDINGS,
    "fences": ENDINGS,
}
ERRORS_OF_ENDING = {
    "clean": [],
    "deadlock": ["deadlock"],
    "crash": ["crash"],
    "all-tags": ["deadlock"],
    "all-roots": ["collective-mismatch"],
}
MILLISECONDS_PER_SECOND = 1000


@dataclass(frozen=True)
class Reanalysis:
    report: dict[str, Any]
    seconds: float  # of the processor
    megabytes: float

    @property
    def errors(self) -> list[str]:
        return [finding["id"] for finding in self.report["findings"] if finding["severity"] == "error"]


def children_processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reanalyse(setup: Setup, folder: Path) -> Reanalysis:
    """An analysis that left something out did less work than it should, and is refused."""
    before = children_processor_seconds()
    peaks = peaks_by_program([*jobs.report_command(setup), "--reanalyse", "-o", "report.json"], folder)
    seconds = children_processor_seconds() - before
    report = json.loads((folder / "report.json").read_text())
    if report["gaps"]:
        raise JobError(f"the analysis has gaps: {report['gaps']}")
    if setup.parlens not in peaks:
        raise JobError("the analysis was not seen in /proc, so its memory is unknown")
    megabytes = max(peak.resident for peak in peaks[setup.parlens]) / MILLION
    return Reanalysis(report, seconds, megabytes)


def reanalyse_loop(setup: Setup, loop: str, iterations: int) -> list[Reanalysis]:
    program = [jobs.compile_workload(setup, "chatter"), loop, str(iterations)]
    with jobs.scratch_folder(setup) as folder:
        jobs.run(jobs.job_command(setup, Tool.PARLENS, program), folder)
        return [reanalyse(setup, folder) for _ in range(min(setup.repeats, MOST_REANALYSES))]


def measure_reanalyse(setup: Setup) -> Iterator[Row]:
    for loop in LOOPS:
        short = reanalyse_loop(setup, loop, SHORT_ITERATIONS)
        long = reanalyse_loop(setup, loop, LENGTH_FACTOR * SHORT_ITERATIONS)
        speed = median(each.report["calls"] / each.seconds / MILLION for each in long)
        yield Row(
            f"reanalyse {loop}, million calls per s",
            setup.mpi,
            {Tool.PARLENS: speed},
            target=f">= {LEAST_MILLION_CALLS_PER_SECOND}",
            met=speed >= LEAST_MILLION_CALLS_PER_SECOND,
        )
        before, after = (median(each.megabytes for each in taken) for taken in (short, long))
        yield Row(
            f"reanalyse {loop}, memory for {LENGTH_FACTOR} x the calls",
            setup.mpi,
            {Tool.PARLENS: after / before},
            result=f"{before:.1f} to {after:.1f} MB",
            target=f"< {MOST_MEMORY_GROWTH}",
            met=after / before < MOST_MEMORY_GROWTH,
        )


def measure_stray(setup: Setup) -> Iterator[Row]:
    fault = STRAY_FAULTS[setup.mpi]
    program = [jobs.compile_workload(setup, "stray"), str(STRAY_RANK), fault]
    launch = [str(setup.parlens), "run", "-o", jobs.RUN_DIRECTORY, "-n", str(STRAY_JOB_RANKS), *program]
    with jobs.scratch_folder(setup) as folder:
        finished = jobs.run(["env", "OMPI_MCA_mpi_yield_when_idle=1", *launch], folder, jobs.ERROR_FOUND)
        findings = json.loads(jobs.run(jobs.report_command(setup), folder).output)["findings"]
    yield Row(
        f"{STRAY_JOB_RANKS} ranks, rank {STRAY_RANK} astray ({fault}), s",
        setup.mpi,
        {Tool.PARLENS: finished.seconds},
        result="; ".join(f"{finding['id']}, rank {finding['ranks'][0]} first" for finding in findings),
        target="one finding, that rank first",
        met=[finding["ranks"][0] for finding in findings] == [STRAY_RANK],
    )


def log_tool(setup: Setup, name: str) -> str:
    tool = setup.parlens.parent.parent / "bench" / "logs" / name
    if not tool.is_file():
        raise JobError(f"{tool} does not exist: this part needs the parlens of a build folder")
    return str(tool)


def generate(setup: Setup, folder: Path, pattern: str, ending: str, ranks: int) -> None:
    generator = log_tool(setup, "generate-run")
    jobs.run([generator, jobs.RUN_DIRECTORY, pattern, ending, str(ranks), str(STEPS)], folder)


@dataclass(frozen=True)
class Growth:
    few: float
    many: float

    @property
    def factor(self) -> float:
        return self.many / self.few


@dataclass(frozen=True)
class Comparison:
    """The machine's speed drifts, so a large job is compared with small ones just before and after it."""

    few: list[Reanalysis]
    many: Reanalysis


def compare_generated(setup: Setup, pattern: str, ending: str) -> Iterator[Comparison]:
    with jobs.scratch_folder(setup) as small, jobs.scratch_folder(setup) as large:
        generate(setup, small, pattern, ending, FEW_RANKS)
        generate(setup, large, pattern, ending, MANY_RANKS)
        for _ in range(min(setup.repeats, MOST_REANALYSES)):
            few = [reanalyse(setup, small) for _ in range(SMALL_RUNS_ON_EACH_SIDE)]
            many = reanalyse(setup, large)
            few += [reanalyse(setup, small) for _ in range(SMALL_RUNS_ON_EACH_SIDE)]
            for each in (*few, many):
                if each.errors != ERRORS_OF_ENDING[ending]:
                    raise JobError(f"{pattern} with the ending {ending} gave {each.errors}")
            yield Comparison(few, many)


def growth_over(
    endings: Sequence[Comparison],
    measure: Callable[[Reanalysis], float],
    combine: Callable[[list[float]], float],
) -> Growth:
    few = [mean(map(measure, ending.few)) for ending in endings]
    return Growth(combine(few), combine([measure(ending.many) for ending in endings]))


def growth_row(name: str, repeats: list[Growth], calls: Growth) -> Row:
    ordered = sorted(repeats, key=lambda growth: growth.factor)
    middle = ordered[len(ordered) // 2]
    return Row(
        name,
        "",
        {Tool.PARLENS: middle.factor},
        result=f"{middle.few:,.2f} to {middle.many:,.2f} ({ordered[0].factor:.1f}-{ordered[-1].factor:.1f})",
        target=f"<= {calls.factor:.1f}, as the calls",
        met=middle.factor <= calls.factor,
    )


def measure_root(setup: Setup, ranks: int) -> dict[str, float]:
    with jobs.scratch_folder(setup) as folder:
        generate(setup, folder, "halo", "deadlock", ranks)
        command = [log_tool(setup, "time-root"), f"{jobs.RUN_DIRECTORY}/events.log"]
        samples = [json.loads(jobs.run(command, folder).output) for _ in range(setup.repeats)]
    return {name: median(sample[name] for sample in samples) for name in samples[0]}


def measure_scale(setup: Setup) -> Iterator[Row]:
    """Times are means over a pattern's endings, and memories the largest. The median repeat counts."""
    step = f"{FEW_RANKS:,} to {MANY_RANKS:,} ranks"
    for pattern, endings in GENERATED_JOBS.items():
        by_ending = [list(compare_generated(setup, pattern, ending)) for ending in endings]
        repeats = list(zip(*by_ending, strict=True))
        calls = growth_over(repeats[0], lambda each: float(each.report["calls"]), mean)
        times = [growth_over(repeat, lambda each: each.seconds, mean) for repeat in repeats]
        peaks = [growth_over(repeat, lambda each: each.megabytes, max) for repeat in repeats]
        yield growth_row(f"reanalyse {pattern}, {step}, s", times, calls)
        yield growth_row(f"reanalyse {pattern}, {step}, MB", peaks, calls)

    small, large = (measure_root(setup, ranks) for ranks in (FEW_RANKS, MANY_RANKS))
    for measure, name, factor in (
        ("live replay of halo, {}, ms", "replay_seconds", MILLISECONDS_PER_SECOND),
        ("one check for a hang, {}, ms", "check_seconds", MILLISECONDS_PER_SECOND),
        ("live model, {}, MB", "peak_kilobytes", BYTES_PER_KILOBYTE / MILLION),
    ):
        yield Row(
            measure.format(step), "", result=f"{factor * small[name]:,.1f} to {factor * large[name]:,.1f}"
        )

"""The measurements and their targets. Each part yields the rows of one MPI."""

import functools
import re
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import jobs
from bench.analysis import measure_reanalyse, measure_scale, measure_stray
from bench.debugger import measure_agents
from bench.flow.applications import measure_cholesky, measure_jacobi, measure_threads
from bench.flow.debugger import measure_debug_wavefront
from bench.flow.overheads import measure_relay, measure_start, measure_wavefront
from bench.jobs import ERROR_FOUND, JobError, Setup, Tool
from bench.memory import peaks_by_program
from bench.table import MILLION, Row
from bench.turns import loop_nanoseconds, time_commands, time_rounds

MOST_SHARE_OF_EZTRACE = 1 / 3
AIMED_SLOWDOWN = 1.2
MOST_SLOWDOWN_BY_IDLE_DEBUGGER = 1.05
MOST_BYTES_PER_CALL = 4
MOST_MEGABYTES_PER_RANK = 16
MOST_SECONDS_TO_REPORT = 1
MOST_SECONDS_ADDED_TO_HELLO = 0.2

PATTERNS = ("pingpong", "allreduce", "halo")
BUSIEST_PATTERN = "halo"
CALIBRATION_ITERATIONS = 200_000
TURN_SECONDS = 0.1
# The chatty phase before a deadlock is this many times as long as a chatter loop.
CHATTY_PHASE_LOOPS = 5
LIBRARY_OF = {"openmpi": "libmpi.so", "mpich": "libmpich.so"}
BILLION = 1e9


@dataclass(frozen=True)
class Sample:
    finished: jobs.Finished
    bytes_written: int
    calls: int  # 0 unless Parlens counted them


Samples = dict[Tool, list[Sample]]


def run_once(setup: Setup, tool: Tool, program: list[str]) -> Sample:
    with jobs.scratch_folder(setup) as folder:
        finished = jobs.run(jobs.job_command(setup, tool, program), folder)
        written = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        calls = jobs.recorded_calls(setup, folder) if tool is Tool.PARLENS else 0
    return Sample(finished, written, calls)


def run_in_turns(setup: Setup, program: list[str]) -> Samples:
    """The tools take turns, so that a change in the machine's load touches them all."""
    samples: Samples = {tool: [] for tool in jobs.installed_tools()}
    for _ in range(setup.repeats):
        for tool, taken in samples.items():
            taken.append(run_once(setup, tool, program))
    return samples


def medians(samples: Samples, figure: Callable[[Sample], float]) -> dict[Tool, float]:
    return {tool: median(map(figure, taken)) for tool, taken in samples.items()}


def wall_seconds(sample: Sample) -> float:
    return sample.finished.seconds


def bytes_per_call(samples: Samples) -> dict[Tool, float]:
    calls = median(sample.calls for sample in samples[Tool.PARLENS])
    written = medians(samples, lambda sample: sample.bytes_written)
    return {tool: size / calls for tool, size in written.items() if tool is not Tool.PLAIN}


@functools.cache
def chatter_program(setup: Setup, pattern: str, seconds: float) -> list[str]:
    """The command for a loop that takes the wanted time without a tool."""
    program = [jobs.compile_workload(setup, "chatter"), pattern]
    trial = run_once(setup, Tool.PLAIN, [*program, str(CALIBRATION_ITERATIONS)])
    iterations = round(seconds * BILLION / loop_nanoseconds(trial.finished.output))
    return [*program, str(max(iterations, 1))]


def overhead_rows(setup: Setup, pattern: str, rounds: list[dict[Tool, float]]) -> Iterator[Row]:
    """Ratios are taken within each round, as the machine's speed changes from one second to the next."""
    times = {tool: median(times[tool] for times in rounds) for tool in rounds[0]}
    slowdown = median(times[Tool.PARLENS] / times[Tool.PLAIN] for times in rounds)
    yield Row(
        f"{pattern}, ns per iteration",
        setup.mpi,
        times,
        result=f"{slowdown:.2f} x plain",
        target=f"aim: {AIMED_SLOWDOWN} x",
        met=slowdown <= AIMED_SLOWDOWN,
    )
    measure = f"{pattern}, ns added"
    if Tool.EZTRACE not in times:
        yield Row(measure, setup.mpi, result="not compared: no eztrace on PATH")
        return
    added = {
        tool: median(times[tool] - times[Tool.PLAIN] for times in rounds)
        for tool in (Tool.PARLENS, Tool.EZTRACE)
    }
    if added[Tool.EZTRACE] <= 0:
        yield Row(measure, setup.mpi, added, result="not compared: too noisy")
        return
    share = added[Tool.PARLENS] / added[Tool.EZTRACE]
    yield Row(
        measure,
        setup.mpi,
        added,
        result=f"{share:.2f} of EZTrace",
        target=f"<= {MOST_SHARE_OF_EZTRACE:.2f}",
        met=share <= MOST_SHARE_OF_EZTRACE,
    )


def measure_chatter(setup: Setup) -> Iterator[Row]:
    for pattern in PATTERNS:
        program = chatter_program(setup, pattern, TURN_SECONDS)
        rounds = []
        for _ in range(setup.repeats):
            rounds += time_rounds(setup, program, max(1, round(setup.loop_seconds / TURN_SECONDS)))
        yield from overhead_rows(setup, pattern, rounds)
        sizes = bytes_per_call({tool: [run_once(setup, tool, program)] for tool in jobs.installed_tools()})
        yield Row(
            f"{pattern}, bytes per call on disk",
            setup.mpi,
            sizes,
            target=f"<= {MOST_BYTES_PER_CALL}",
            met=sizes[Tool.PARLENS] <= MOST_BYTES_PER_CALL,
        )


def under_debugger(setup: Setup, run_command: list[str], name: str, script: str) -> list[str]:
    """The same job as `parlens run` would start, with a client that stays to its end."""
    path = setup.folder / f"{name}.commands"
    path.write_text(script)
    return [run_command[0], "debug", "--batch", str(path), *run_command[2:]]


def measure_debug_chatter(setup: Setup) -> Iterator[Row]:
    for pattern in PATTERNS:
        run = jobs.job_command(setup, Tool.PARLENS, chatter_program(setup, pattern, TURN_SECONDS))
        idle = under_debugger(setup, run, "idle", "start\n")
        armed = under_debugger(setup, run, "armed", "break MPI_Abort\nstart\n")
        rounds = []
        for _ in range(setup.repeats):
            rounds += time_commands(
                setup, [run, idle, armed], max(1, round(setup.loop_seconds / TURN_SECONDS))
            )
        idle_ratio, armed_ratio = (median(times[job] / times[0] for times in rounds) for job in (1, 2))
        yield Row(
            f"{pattern}, idle debugger",
            setup.mpi,
            result=f"{idle_ratio:.2f} x run",
            target=f"< {MOST_SLOWDOWN_BY_IDLE_DEBUGGER} x",
            met=idle_ratio < MOST_SLOWDOWN_BY_IDLE_DEBUGGER,
        )
        yield Row(f"{pattern}, a breakpoint that is not hit", setup.mpi, result=f"{armed_ratio:.2f} x run")


def megabytes_per_rank(setup: Setup, tool: Tool, program: list[str]) -> tuple[float, float]:
    """The largest rank's peak, and one rank's share of the peaks of Parlens's own processes."""
    with jobs.scratch_folder(setup) as folder:
        peaks = peaks_by_program(jobs.job_command(setup, tool, program), folder)
    ranks = peaks.get(Path(program[0]).resolve())
    if not ranks:
        raise JobError("no rank was seen in /proc, so its memory is unknown")
    # The agent maps the same rings as the ranks, where they are already counted.
    agent = sum(peak.without_shared_memory for peak in peaks.get(setup.parlens, []))
    return max(peak.resident for peak in ranks) / MILLION, agent / jobs.RANKS / MILLION


def measure_memory(setup: Setup) -> Iterator[Row]:
    program = chatter_program(setup, BUSIEST_PATTERN, setup.loop_seconds)
    in_rank: dict[Tool, list[float]] = {tool: [] for tool in jobs.installed_tools()}
    agent_shares = []
    for _ in range(setup.repeats):
        for tool, taken in in_rank.items():
            rank, agent_share = megabytes_per_rank(setup, tool, program)
            taken.append(rank)
            if tool is Tool.PARLENS:
                agent_shares.append(agent_share)
    peaks = {tool: median(taken) for tool, taken in in_rank.items()}
    added = peaks[Tool.PARLENS] - peaks[Tool.PLAIN]
    agent_share = median(agent_shares)
    yield Row("peak memory of a rank, MB", setup.mpi, peaks)
    yield Row(
        "memory added per rank, MB",
        setup.mpi,
        {Tool.PARLENS: added + agent_share},
        result=f"rank {added:.1f} + agent {agent_share:.1f}",
        target=f"<= {MOST_MEGABYTES_PER_RANK}",
        met=added + agent_share <= MOST_MEGABYTES_PER_RANK,
    )


def seconds_to_report(setup: Setup, chatty_seconds: float) -> float:
    """From the moment when the last rank blocks to the first line of the finding."""
    program = [jobs.compile_workload(setup, "deadlock"), str(chatty_seconds)]
    command = jobs.job_command(setup, Tool.PARLENS, program)
    with jobs.scratch_folder(setup) as folder, jobs.start(command, folder) as process:
        # time.monotonic is the clock that the ranks print.
        arrivals = [(time.monotonic(), line) for line in process.stdout or ()]
    output = "".join(line for _, line in arrivals)
    jobs.check_status(command, process.returncode, output, expected=ERROR_FOUND)
    blocked = [float(moment) for moment in re.findall(r"blocked at ([\d.]+)", output)]
    reported = [moment for moment, line in arrivals if "error[deadlock]" in line]
    if len(blocked) != jobs.RANKS or not reported:
        raise JobError(f"the deadlock did not form, or was not reported:\n{output}")
    return reported[0] - max(blocked)


def measure_deadlock(setup: Setup) -> Iterator[Row]:
    for chatty_seconds in (0, CHATTY_PHASE_LOOPS * setup.loop_seconds):
        delay = median(seconds_to_report(setup, chatty_seconds) for _ in range(setup.repeats))
        when = f"after {chatty_seconds:g} s of messages" if chatty_seconds else "at the start"
        yield Row(
            f"deadlock {when}, s to report",
            setup.mpi,
            {Tool.PARLENS: delay},
            target=f"<= {MOST_SECONDS_TO_REPORT}",
            met=delay <= MOST_SECONDS_TO_REPORT,
        )


def measure_hello(setup: Setup) -> Iterator[Row]:
    times = medians(run_in_turns(setup, [jobs.compile_workload(setup, "hello")]), wall_seconds)
    added = times[Tool.PARLENS] - times[Tool.PLAIN]
    yield Row(
        "hello world, s",
        setup.mpi,
        times,
        result=f"{added:+.3f} s",
        target=f"<= +{MOST_SECONDS_ADDED_TO_HELLO} s",
        met=added <= MOST_SECONDS_ADDED_TO_HELLO,
    )


def measure_lammps(setup: Setup) -> Iterator[Row]:
    lammps = shutil.which("lmp")
    if not lammps or LIBRARY_OF[setup.mpi] not in jobs.run(["ldd", lammps], setup.folder).output:
        yield Row("LAMMPS, s", setup.mpi, result="not run: no lmp for this MPI")
        return
    samples = run_in_turns(setup, [lammps, "-in", str(jobs.WORKLOADS / "lj.in"), "-log", "none"])
    times = medians(samples, wall_seconds)
    yield Row("LAMMPS, s", setup.mpi, times, result=f"{times[Tool.PARLENS] / times[Tool.PLAIN]:.2f} x plain")
    yield Row("LAMMPS, bytes per call on disk", setup.mpi, bytes_per_call(samples))


Parts = dict[str, Callable[[Setup], Iterator[Row]]]

DATAFLOW_PARTS: Parts = {
    "start": measure_start,
    "wavefront": measure_wavefront,
    "debug-wavefront": measure_debug_wavefront,
    "threads": measure_threads,
    "relay": measure_relay,
    "cholesky": measure_cholesky,
    "jacobi": measure_jacobi,
}
PARTS: Parts = {
    "chatter": measure_chatter,
    "debug-chatter": measure_debug_chatter,
    "memory": measure_memory,
    "deadlock": measure_deadlock,
    "hello": measure_hello,
    "lammps": measure_lammps,
    "reanalyse": measure_reanalyse,
    "stray": measure_stray,
    "scale": measure_scale,
    "agents": measure_agents,
    **DATAFLOW_PARTS,
}
PARTS_WITHOUT_MPI = ("scale", "start", "wavefront", "debug-wavefront", "threads")

"""The parts that measure the dataflow runtime alone, on programs whose fragments do next to nothing."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from bench import jobs
from bench.flow import programs
from bench.flow.contest import answer_of, hold_contest, run_afresh, whole_seconds
from bench.jobs import RANKS, JobError, Setup, Tool
from bench.memory import peaks_by_program
from bench.table import MILLION, Column, Peer, Row
from bench.turns import loop_nanoseconds

MOST_BYTES_PER_FRAGMENT = 150
MOST_MICROSECONDS_PER_HOP = 5
MOST_MEMORY_GROWTH = 1.2
MOST_MILLISECONDS_TO_START = 50

WAVEFRONT_SIDE = 1500
SMALL_WAVEFRONT_SIDE = 500
FEW_HOPS = 50_000
MANY_HOPS = 500_000
STARTS_PER_REPEAT = 10
THOUSAND = 1000
RANK_PROCESS = "a rank"
# The benchmark's own, in front of each command.
WRAPPERS = ("timeout", "env")


def peak_bytes(setup: Setup, command: list[str]) -> dict[str, list[int]]:
    """The peak of each process of the command, by the name of its program."""
    with programs.working_folder(setup) as folder:
        peaks = peaks_by_program(command, folder)
    by_name: dict[str, list[int]] = defaultdict(list)
    for program, processes in peaks.items():
        name = RANK_PROCESS if program.is_relative_to(setup.folder.resolve()) else program.name
        if name not in WRAPPERS:
            by_name[name] += [peak.resident for peak in processes]
    if RANK_PROCESS not in by_name:
        raise JobError("no rank was seen in /proc, so its memory is unknown")
    return by_name


def wavefront_commands(setup: Setup, side: int, threads: int) -> dict[Column, list[str]]:
    return {
        Tool.PARLENS: programs.luna(setup, "wavefront", [side], threads=threads),
        Peer.LIBGOMP: programs.openmp(setup, "wavefront", [side], threads),
    }


def measure_wavefront(setup: Setup) -> Iterator[Row]:
    programs.warm_up(setup, programs.luna(setup, "wavefront", [1]))
    for threads in (RANKS, 1):
        contest = hold_contest(setup, wavefront_commands(setup, WAVEFRONT_SIDE, threads), setup.repeats)
        ratio = contest.ratio(whole_seconds, Tool.PARLENS, Peer.LIBGOMP)
        has_target = threads == RANKS
        yield Row(
            f"wavefront on {threads} of {RANKS} cores, whole command, s",
            "",
            contest.medians(whole_seconds),
            result=f"{ratio:.2f} x libgomp",
            target="<= 1 x" if has_target else "",
            met=ratio <= 1 if has_target else None,
        )
    yield memory_row(setup)


def live_fragments(side: int) -> int:
    """No cell is ever freed, so all are live at the end."""
    return side * (side + 2)


def memory_row(setup: Setup) -> Row:
    """The difference of two sizes leaves out the libraries and rings, which each process's peak holds."""

    def totals(side: int) -> dict[Column, int]:
        return {
            way: sum(sum(peaks) for peaks in peak_bytes(setup, command).values())
            for way, command in wavefront_commands(setup, side, RANKS).items()
        }

    small, large = totals(SMALL_WAVEFRONT_SIDE), totals(WAVEFRONT_SIDE)
    added_fragments = live_fragments(WAVEFRONT_SIDE) - live_fragments(SMALL_WAVEFRONT_SIDE)
    sizes = {way: (large[way] - small[way]) / added_fragments for way in large}
    return Row(
        "wavefront, bytes per live fragment",
        "",
        sizes,
        result=f"{large[Tool.PARLENS] / live_fragments(WAVEFRONT_SIDE):.0f} with the fixed costs",
        target=f"<= {MOST_BYTES_PER_FRAGMENT}",
        met=sizes[Tool.PARLENS] <= MOST_BYTES_PER_FRAGMENT,
    )


def relay_command(setup: Setup, hops: int) -> list[str]:
    return programs.luna(setup, "relay", [hops], ranks=RANKS)


def relay_seconds(setup: Setup, hops: int) -> float:
    finished = run_afresh(setup, relay_command(setup, hops))
    if answer_of(finished) != hops:
        raise JobError(f"the relay did not count {hops} hops:\n{finished.output}")
    return finished.seconds


def microseconds_per_hop(setup: Setup) -> dict[Column, float]:
    """The difference of two lengths leaves out the start and the end. A ping-pong is two hops."""
    added_seconds = relay_seconds(setup, MANY_HOPS) - relay_seconds(setup, FEW_HOPS)
    pingpong = [jobs.compile_workload(setup, "chatter"), "pingpong", str(FEW_HOPS)]
    plain = run_afresh(setup, jobs.job_command(setup, Tool.PLAIN, pingpong))
    return {
        Tool.PARLENS: added_seconds / (MANY_HOPS - FEW_HOPS) * MILLION,
        Peer.BY_HAND: loop_nanoseconds(plain.output) / 2 / THOUSAND,
    }


def measure_relay(setup: Setup) -> Iterator[Row]:
    programs.warm_up(setup, relay_command(setup, 1))
    rounds = [microseconds_per_hop(setup) for _ in range(setup.repeats)]
    times = {way: median(times[way] for times in rounds) for way in rounds[0]}
    yield Row(
        "relay, microseconds per hop",
        setup.mpi,
        times,
        target=f"<= {MOST_MICROSECONDS_PER_HOP}",
        met=times[Tool.PARLENS] <= MOST_MICROSECONDS_PER_HOP,
    )
    short, long = (peak_bytes(setup, relay_command(setup, hops)) for hops in (FEW_HOPS, MANY_HOPS))
    for name in (RANK_PROCESS, setup.parlens.name):
        growth = max(long[name]) / max(short[name])
        yield Row(
            f"relay, peak memory of {name}, MB",
            setup.mpi,
            {Tool.PARLENS: max(long[name]) / MILLION},
            result=f"{growth:.2f} x for {MANY_HOPS // FEW_HOPS} x the hops",
            target=f"<= {MOST_MEMORY_GROWTH} x",
            met=growth <= MOST_MEMORY_GROWTH,
        )


def measure_start(setup: Setup) -> Iterator[Row]:
    """A wavefront of one cell, from the command's start to its exit."""
    commands = wavefront_commands(setup, 1, RANKS)
    programs.warm_up(setup, commands[Tool.PARLENS])
    contest = hold_contest(setup, commands, STARTS_PER_REPEAT * setup.repeats)
    times = contest.medians(lambda finished: finished.seconds * THOUSAND)
    yield Row(
        "a cached program, whole command, ms",
        "",
        times,
        target=f"<= {MOST_MILLISECONDS_TO_START}",
        met=times[Tool.PARLENS] <= MOST_MILLISECONDS_TO_START,
    )

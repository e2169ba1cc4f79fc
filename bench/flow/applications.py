"""The parts that run a Cholesky factorisation and a Jacobi stencil in LuNA, by hand in MPI and in StarPU."""

from collections.abc import Iterator
from dataclasses import dataclass

from bench.flow import programs, starpu
from bench.flow.contest import Contest, compute_seconds, hold_contest, whole_seconds
from bench.jobs import RANKS, Setup, Tool
from bench.table import Column, Peer, Row

MOST_TIMES_PEER = {Peer.BY_HAND: 1.1, Peer.STARPU: 1.0}


@dataclass(frozen=True)
class Application:
    name: str
    sizes: list[int]
    # For the runs that fill the cache and tune StarPU.
    small_sizes: list[int]
    # What only the LuNA program is told, for its locators.
    placement: list[int]


CHOLESKY = Application("cholesky", sizes=[26], small_sizes=[16], placement=[])
JACOBI = Application("jacobi", sizes=[8, 300], small_sizes=[8, 60], placement=[RANKS])


def cached_luna(setup: Setup, application: Application, ranks: int) -> list[str]:
    def command(sizes: list[int]) -> list[str]:
        return programs.luna(setup, application.name, sizes + application.placement, ranks, RANKS // ranks)

    programs.warm_up(setup, command(application.small_sizes))
    return command(application.sizes)


def rows_of(contest: Contest, title: str, mpi: str, tuning: starpu.Tuning | None) -> Iterator[Row]:
    """The targets are for the compute phase, as a whole command this short is much of it MPI's start."""
    for phase, figure in (("compute", compute_seconds), ("whole command", whole_seconds)):
        times = contest.medians(figure)
        for peer in (peer for peer in MOST_TIMES_PEER if peer in times):
            ratio = contest.ratio(figure, Tool.PARLENS, peer)
            pair: dict[Column, float] = {Tool.PARLENS: times[Tool.PARLENS], peer: times[peer]}
            has_target = figure is compute_seconds
            yield Row(
                f"{title}, {phase}, s",
                mpi,
                pair,
                result=f"{ratio:.2f} x {peer.value}" + (f" ({tuning})" if peer is Peer.STARPU else ""),
                target=f"<= {MOST_TIMES_PEER[peer]:g} x" if has_target else "",
                met=ratio <= MOST_TIMES_PEER[peer] if has_target else None,
            )


def measure(setup: Setup, application: Application, ranks: int) -> Iterator[Row]:
    mpi = setup.mpi if ranks > 1 else ""
    title = f"{application.name} on {RANKS} {'ranks' if mpi else 'threads'}"
    commands: dict[Column, list[str]] = {Tool.PARLENS: cached_luna(setup, application, ranks)}
    if mpi:
        commands[Peer.BY_HAND] = programs.by_hand(setup, application.name, application.sizes)
    tuning = None
    if not starpu.is_installed():
        yield Row(title, mpi, result="not compared: no StarPU 1.3")
    elif mpi in ("", starpu.MPI):
        tuning = starpu.tune(setup, application.name, application.small_sizes, ranks)
        commands[Peer.STARPU] = starpu.command(setup, application.name, application.sizes, ranks, tuning)
    yield from rows_of(hold_contest(setup, commands, setup.repeats), title, mpi, tuning)


def measure_cholesky(setup: Setup) -> Iterator[Row]:
    return measure(setup, CHOLESKY, RANKS)


def measure_jacobi(setup: Setup) -> Iterator[Row]:
    return measure(setup, JACOBI, RANKS)


def measure_threads(setup: Setup) -> Iterator[Row]:
    for application in (CHOLESKY, JACOBI):
        yield from measure(setup, application, ranks=1)

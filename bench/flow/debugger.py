"""What a debugger that never stops the job costs, on a program whose fragments do next to nothing."""

from collections.abc import Iterator

from bench.flow import programs
from bench.flow.contest import hold_contest, whole_seconds
from bench.flow.overheads import WAVEFRONT_SIDE
from bench.jobs import RANKS, Setup, Tool
from bench.table import Column, Row, Session

MOST_SLOWDOWNS = {
    Session.IDLE: 1.05,
    Session.BREAKPOINT: 1.2,
    Session.DATA_BREAKPOINT: 1.2,
    Session.CONDITION: 1.2,
    Session.SPY: 1.2,
}
# Each is tested at every step of the wavefront. A stop would end the job without its answer.
COMMANDS = {
    Session.IDLE: "status",
    Session.BREAKPOINT: "break step[0][0]",
    Session.DATA_BREAKPOINT: "break cell[0][0]",
    Session.CONDITION: "break step if up < 0",
    Session.SPY: "spy step[0][0] under main",
}


def debugged_wavefront(setup: Setup, session: Session) -> list[str]:
    script = setup.folder / f"{session.name.lower()}.script"
    script.write_text(f"{COMMANDS[session]}\nstart\n")
    return programs.luna(setup, "wavefront", [WAVEFRONT_SIDE], threads=RANKS, script=script)


def measure_debug_wavefront(setup: Setup) -> Iterator[Row]:
    programs.warm_up(setup, programs.luna(setup, "wavefront", [1]))
    commands: dict[Column, list[str]] = {
        Tool.PARLENS: programs.luna(setup, "wavefront", [WAVEFRONT_SIDE], threads=RANKS)
    }
    for session in Session:
        commands[session] = debugged_wavefront(setup, session)
    contest = hold_contest(setup, commands, setup.repeats)
    times = contest.medians(whole_seconds)
    for session, limit in MOST_SLOWDOWNS.items():
        ratio = contest.ratio(whole_seconds, session, Tool.PARLENS)
        yield Row(
            f"wavefront with {session.value}, whole command, s",
            "",
            {Tool.PARLENS: times[session]},
            result=f"{ratio:.2f} x {times[Tool.PARLENS]:.2f} s without a debugger",
            target=f"< {limit} x",
            met=ratio < limit,
        )

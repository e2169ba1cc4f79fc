"""Runs one chatter job for each tool, and lets them take short turns, so that all meet the same machine."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bench import jobs
from bench.jobs import JobError, Setup, Tool

# What a tool has left to do after a turn must not fall into the next tool's.
PAUSE_SECONDS = 0.015
LOOP_TIME = re.compile(r"ns/iteration ([\d.]+)")


@dataclass(frozen=True)
class WaitingJob:
    process: subprocess.Popen[str]
    pipe: int


def loop_nanoseconds(output: str) -> float:
    printed = LOOP_TIME.search(output)
    if not printed:
        raise JobError(f"chatter printed no time:\n{output}")
    return float(printed[1])


@contextmanager
def waiting_job(setup: Setup, command: list[str]) -> Iterator[WaitingJob]:
    with jobs.scratch_folder(setup) as folder:
        os.mkfifo(folder / "turns")
        pipe = os.open(folder / "turns", os.O_RDWR)
        with jobs.start([*command, "turns"], folder) as process:
            try:
                yield WaitingJob(process, pipe)
            finally:
                os.close(pipe)
            output, _ = process.communicate()
        jobs.check_status(command, process.returncode, output)


def take_turn(job: WaitingJob) -> float:
    time.sleep(PAUSE_SECONDS)
    os.write(job.pipe, bytes(jobs.RANKS))
    output = ""
    for line in job.process.stdout or ():
        output += line
        if LOOP_TIME.search(line):
            break
    return loop_nanoseconds(output)


def time_commands(setup: Setup, commands: list[list[str]], count: int) -> list[list[float]]:
    """Nanoseconds per iteration, by round and job. A first round, in which jobs still start, is left out."""
    with ExitStack() as stack:
        waiting = [stack.enter_context(waiting_job(setup, command)) for command in commands]
        rounds = [[take_turn(job) for job in waiting] for _ in range(count + 1)]
    return rounds[1:]


def time_rounds(setup: Setup, program: list[str], count: int) -> list[dict[Tool, float]]:
    tools = jobs.installed_tools()
    rounds = time_commands(setup, [jobs.job_command(setup, tool, program) for tool in tools], count)
    return [dict(zip(tools, times, strict=True)) for times in rounds]

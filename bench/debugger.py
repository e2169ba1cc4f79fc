"""The part that measures commands of the debugger over many agents.

Each rank gets a host name of its own, which is all that makes a node, and the tree runs on loopback. The
kernel counts the root's traffic.
"""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench import jobs
from bench.jobs import JobError, Setup, Tool
from bench.table import Row

FEW_AGENTS = 16
MANY_AGENTS = 64
STEP = f"{FEW_AGENTS} to {MANY_AGENTS} agents"
FAN_OUT = 4
COMMANDS_PER_REPEAT = 40
IDLE_SECONDS = 1
MOST_MILLISECONDS = 100
# What the subtraction of the idle traffic may be off by.
MOST_TRAFFIC_GROWTH = 1.1
MILLISECONDS_PER_SECOND = 1000
RANK_VARIABLES = {"openmpi": "OMPI_COMM_WORLD_RANK", "mpich": "PMI_RANK"}
CROWDING_OPTIONS: dict[str, list[str]] = {"openmpi": ["--oversubscribe", "--bind-to", "none"], "mpich": []}


@dataclass(frozen=True)
class Traffic:
    seconds: float
    size: int


@dataclass(frozen=True)
class Cost:
    milliseconds: list[float]
    bytes_per_command: float
    idle_bytes_per_second: float
    where_milliseconds: float


class Client:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self._requests = process.stdin
        self._packets = process.stdout

    def await_packet(self, key: str, value: str) -> dict[str, Any]:
        for line in self._packets:
            packet: dict[str, Any] = json.loads(line)
            if packet[key] == value:
                return packet
        raise JobError(f"the debugger ended before a packet with the {key} {value}")

    def ask(self, command: str) -> dict[str, Any]:
        print(command, file=self._requests, flush=True)
        response = self.await_packet("type", "response")
        if response["code"] != "ok":
            raise JobError(f"{command}: {response['text']}")
        return response


def debug_command(setup: Setup, agents: int) -> list[str]:
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = f'hostname "host${RANK_VARIABLES[setup.mpi]}"; exec "$@"'
    # Ranks that spin in MPI_Init would starve the root, which on a cluster has cores to itself.
    on_own_host = ["nice", "unshare", "--uts", *as_root, "sh", "-c", script, "sh"]
    options = ["--json", "-o", jobs.RUN_DIRECTORY, "--transport", "tcp", "--fan-out", str(FAN_OUT)]
    launcher = [f"mpiexec.{setup.mpi}", *CROWDING_OPTIONS[setup.mpi], "-n", str(agents)]
    program = jobs.compile_workload(setup, "hello")
    return [str(setup.parlens), "debug", *options, "--", *launcher, *on_own_host, program]


def port_of_root(rank_pid: int) -> str:
    contact = re.search(rb"\0PARLENS_CONTACT=\w+:(\d+):", Path(f"/proc/{rank_pid}/environ").read_bytes())
    if not contact:
        raise JobError("the ranks were not told the root's port")
    return contact[1].decode()


def traffic_so_far(port: str, folder: Path) -> Traffic:
    sockets = jobs.run(["ss", "--no-header", "-tin", "sport", "=", f":{port}"], folder).output
    return Traffic(time.monotonic(), sum(map(int, re.findall(r"bytes_(?:sent|received):(\d+)", sockets))))


def time_command(client: Client, command: str, agents: int) -> float:
    started = time.monotonic()
    data = client.ask(command)["data"]
    milliseconds = (time.monotonic() - started) * MILLISECONDS_PER_SECOND
    answered = data["stacks"][0]["ranks"] if command == "where" else data["activity"]["answered"]
    if answered != [[0, agents - 1]]:
        raise JobError(f"not all {agents} ranks gave one answer to {command}: {data}")
    return milliseconds


def measure_cost(setup: Setup, client: Client, agents: int) -> Cost:
    """The agents' signs of life go on all the time, so their rate is taken off."""
    client.await_packet("code", "hello")
    port = port_of_root(client.ask("process 0")["data"]["pid"])
    time_command(client, "status", agents)
    milliseconds, sizes, idle_rates = [], [], []
    for _ in range(setup.repeats):
        start = traffic_so_far(port, setup.folder)
        time.sleep(IDLE_SECONDS)
        rested = traffic_so_far(port, setup.folder)
        milliseconds += [time_command(client, "status", agents) for _ in range(COMMANDS_PER_REPEAT)]
        end = traffic_so_far(port, setup.folder)
        idle_rates.append((rested.size - start.size) / (rested.seconds - start.seconds))
        sizes.append(end.size - rested.size - idle_rates[-1] * (end.seconds - rested.seconds))
    where = median(time_command(client, "where", agents) for _ in range(setup.repeats))
    return Cost(milliseconds, median(sizes) / COMMANDS_PER_REPEAT, median(idle_rates), where)


def cost_over(setup: Setup, agents: int) -> Cost:
    environment = jobs.job_environment() | {"PARLENS_INTERFACE": "lo", "OMPI_MCA_mpi_yield_when_idle": "1"}
    with (
        jobs.scratch_folder(setup) as folder,
        subprocess.Popen(
            [*jobs.TIME_LIMIT, *debug_command(setup, agents)],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            return measure_cost(setup, Client(process), agents)
        finally:
            process.communicate("quit\n")


def measure_agents(setup: Setup) -> Iterator[Row]:
    few, many = cost_over(setup, FEW_AGENTS), cost_over(setup, MANY_AGENTS)
    yield Row(
        f"`status` over {MANY_AGENTS} agents, ms",
        setup.mpi,
        {Tool.PARLENS: median(many.milliseconds)},
        result=f"{min(many.milliseconds):.1f} to {max(many.milliseconds):.1f}",
        target=f"< {MOST_MILLISECONDS}",
        met=median(many.milliseconds) < MOST_MILLISECONDS,
    )
    growth = many.bytes_per_command / few.bytes_per_command
    yield Row(
        f"the root's traffic for it, {STEP}",
        setup.mpi,
        {Tool.PARLENS: growth},
        result=f"{few.bytes_per_command:,.0f} to {many.bytes_per_command:,.0f} bytes",
        target=f"<= {MOST_TRAFFIC_GROWTH}",
        met=growth <= MOST_TRAFFIC_GROWTH,
    )
    yield Row(
        f"the root's traffic without a command, {STEP}",
        setup.mpi,
        result=f"{few.idle_bytes_per_second:,.0f} to {many.idle_bytes_per_second:,.0f} bytes per s",
    )
    yield Row(
        f"`where`, {STEP}, ms",
        setup.mpi,
        {Tool.PARLENS: many.where_milliseconds},
        result=f"{few.where_milliseconds:.0f} to {many.where_milliseconds:.0f}",
        target=f"< {MOST_MILLISECONDS}",
        met=many.where_milliseconds < MOST_MILLISECONDS,
    )

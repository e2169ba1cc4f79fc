"""Run jobs under Parlens on the hosts of a cluster."""

from dataclasses import dataclass

from harness.cases import Case
from harness.command import Json, Parlens, Run
from harness.gate import HeldJob, await_gate
from harness.hosts import Cluster
from harness.mpis import Builder, Mpi
from harness.processes import Argument, becomes_true

AGENT = "parlens-agent"


@dataclass(frozen=True)
class Across:
    parlens: Parlens
    cluster: Cluster
    build: Builder
    mpi: Mpi

    def command(self, case: Case) -> list[Argument]:
        launcher = self.cluster.launcher(self.mpi, case.ranks // len(self.cluster.hosts))
        return [*launcher, *case.command(self.build, self.mpi)]

    def check(self, case: Case, *options: Argument) -> Run:
        """Run the case, and check its verdict and that the record is whole."""
        run = self.parlens.run(*options, "--", *self.command(case))
        case.check(run)
        assert_whole(run)
        self.assert_nothing_left()
        return run

    def hold(
        self, *options: Argument, program: str = "gate.c", choice: str = "", ranks_per_host: int = 1
    ) -> HeldJob:
        case = Case(program, choice, ranks=ranks_per_host * len(self.cluster.hosts))
        return await_gate(self.parlens.start(*options, "--", *self.command(case)))

    def assert_nothing_left(self) -> None:
        def leftovers() -> list[str]:
            names = [name for host in self.cluster.hosts for name in host.leftovers()]
            return [name for name in names if name != "sshd"]

        assert becomes_true(lambda: not leftovers()), leftovers()


def node_facts(run: Run, field: str) -> Json:
    return {node["host"]: node[field] for node in run.report["nodes"]}


def assert_whole(run: Run) -> None:
    assert run.report["gaps"] == []
    assert not any(node_facts(run, "lost").values())

"""A tree of many agents. Each rank gets a host name of its own, which is all that makes a node."""

import re
from pathlib import Path

import pytest
from harness.cases import deadlock
from harness.command import Parlens
from harness.hosts import Cluster
from harness.mpis import OPENMPI, Builder
from harness.processes import becomes_true

AGENTS = 64
ON_OWN_HOST = ["unshare", "--uts", "sh", "-c", 'hostname "host$OMPI_COMM_WORLD_RANK"; exec "$@"', "sh"]


def test_64_agents_prove_one_deadlock(parlens: Parlens, cluster: Cluster, build: Builder) -> None:
    (machine,) = cluster.boot(1)
    case = deadlock("ring.c", "cycle", *range(AGENTS), ranks=AGENTS)
    command = [*OPENMPI.launcher(AGENTS), *ON_OWN_HOST, build(case.program, OPENMPI), case.choice]
    run = parlens.run("--transport", "tcp", "--fan-out", "4", "--stall-after", "600", "--", *command)
    case.check(run)
    assert run.report["gaps"] == []
    assert re.search(r"Rank 0 is process \d+ on host0;", run.stderr)
    far_nodes = run.report["nodes"][1:]
    assert {node["host"]: node["ranks"] for node in far_nodes} == {f"host{n}": [n] for n in range(AGENTS)}
    assert becomes_true(lambda: machine.leftovers() == [])


@pytest.mark.parametrize(
    ("option", "value"),
    [("--fan-out", "0"), ("--fan-out", "many"), ("--fan-out", "1025"), ("--transport", "udp")],
)
def test_bad_setting_is_refused(parlens: Parlens, tmp_path: Path, option: str, value: str) -> None:
    result = parlens("run", option, value, "-o", "run", "true")
    assert result.status == 2
    assert option in result.stderr
    assert not (tmp_path / "run").exists()


def test_unknown_interface_is_named(parlens: Parlens, tmp_path: Path) -> None:
    parlens.shell.env["PARLENS_INTERFACE"] = "nowhere0"
    result = parlens("run", "--transport", "tcp", "-o", "run", "true")
    assert result.status == 125
    assert "cannot open an encrypted port on nowhere0" in result.stderr
    assert not (tmp_path / "run").exists()

"""A real Slurm for one test, in a network namespace of its own. It needs root.

A test file imports `slurm_fixture`, and its tests ask for `slurm`.
"""

import os
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.mpis import MPICH, OPENMPI, Mpi
from harness.processes import Argument, Process, Shell, becomes_true

# With the other plugin Open MPI fails, and MPICH starts a separate job for each rank.
PMI_PLUGINS = {OPENMPI: "pmix", MPICH: "pmi2"}

CPUS_PER_NODE = 8
FIRST_NODE_PORT = 16818
# Open MPI names its files in /dev/shm after the job, so clusters that run at once number their jobs apart.
JOB_IDS_PER_CLUSTER = 15

# Slurm cannot resolve 127.0.0.1 on a host that has no other address.
NETWORK = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo entered && exec cat"

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
FirstJobId={first_job}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
PartitionName=debug Nodes=ALL Default=YES State=UP
"""


class Slurm:
    """Starts the daemons, and moves the shell's later commands into their network.

    The first node is this host. Each of `other_nodes` differs from it only in its host name. `settings` are
    more lines for slurm.conf.
    """

    def __init__(self, shell: Shell, settings: str = "", other_nodes: tuple[str, ...] = ()) -> None:
        assert os.geteuid() == 0, "the tests with Slurm need root"
        self._shell = shell
        # Not in the test's folder, whose path is too long for a socket.
        self._state = tempfile.TemporaryDirectory(prefix="slurm-")
        self._folder = Path(self._state.name)
        self._daemons: list[Process] = []
        self.nodes = (socket.gethostname().partition(".")[0], *other_nodes)

        keeper = self._start_daemon("unshare", "--net", "sh", "-c", NETWORK)
        keeper.await_text("entered")
        shell.prefix = [*shell.prefix, "nsenter", f"--net=/proc/{keeper.pid}/ns/net"]
        self._configure(settings, first_job=keeper.pid * JOB_IDS_PER_CLUSTER)
        self._start_munge()
        self._start_daemon("/usr/sbin/slurmctld", "-D", "-i").await_text("Running as primary controller")
        for node in self.nodes:
            rename = [] if node == self.nodes[0] else self._as_other_host(node)
            self._start_daemon(*rename, "/usr/sbin/slurmd", "-D", "-N", node)
        assert becomes_true(self._nodes_are_idle), "\n".join(daemon.stderr for daemon in self._daemons)

    def _start_daemon(self, *command: Argument) -> Process:
        self._daemons.append(self._shell.start(*command))
        return self._daemons[-1]

    def _configure(self, settings: str, first_job: int) -> None:
        text = CONFIGURATION.format(host=self.nodes[0], folder=self._folder, first_job=first_job)
        for port, node in enumerate(self.nodes, FIRST_NODE_PORT):
            (self._folder / node).mkdir()
            text += f"NodeName={node} NodeAddr=127.0.0.1 Port={port} CPUs={CPUS_PER_NODE}\n"
        (self._folder / "slurm.conf").write_text(f"{text}{settings}\n")
        (self._folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        inherited = {name: value for name, value in self._shell.env.items() if not name.startswith("SLURM_")}
        self._shell.env = inherited | {"SLURM_CONF": str(self._folder / "slurm.conf")}

    def _start_munge(self) -> None:
        key = self._folder / "munge.key"
        self._shell.output("/usr/sbin/mungekey", "--create", f"--keyfile={key}")
        self._start_daemon(
            "/usr/sbin/munged",
            "--foreground",
            "--force",
            f"--key-file={key}",
            f"--socket={self._folder}/munge.sock",
            f"--pid-file={self._folder}/munge.pid",
            f"--seed-file={self._folder}/munge.seed",
        ).await_text("Created 2 work threads")

    def _as_other_host(self, name: str) -> list[Argument]:
        hosts = self._folder / name / "hosts"
        hosts.write_text(f"127.0.0.1 localhost {' '.join(self.nodes)}\n")
        script = 'hostname "$0" && mount --bind "$1" /etc/hosts && shift && exec "$@"'
        return ["unshare", "--uts", "--mount", "sh", "-c", script, name, hosts]

    def _nodes_are_idle(self) -> bool:
        return self._shell.run("sinfo", "--noheader", "--format=%T").stdout.split() == ["idle"]

    def srun(self, mpi: Mpi, ranks: int, *options: Argument) -> list[Argument]:
        """The start of a command line that runs a program of that MPI."""
        return ["srun", f"--mpi={PMI_PLUGINS[mpi]}", "-n", ranks, *options]

    def submit(self, script: str, *options: Argument) -> str:
        """Submit the lines as a batch job, and return its id."""
        result = self._shell.run("sbatch", "--parsable", *options, stdin=f"#!/bin/bash\n{script}\n")
        assert result.status == 0, result.stderr
        return result.stdout.strip()

    def output(self, job: str) -> str:
        """What a batch job has printed so far, on both streams."""
        path = self._shell.folder / f"slurm-{job}.out"
        return path.read_text(errors="replace") if path.exists() else ""

    def await_text(self, job: str, text: str) -> None:
        assert becomes_true(lambda: text in self.output(job)), f"never printed {text!r}:\n{self.output(job)}"

    def jobs(self) -> list[str]:
        """The ids of the jobs that wait, run or are being cleared away."""
        _reap_orphans()
        return self._shell.output("squeue", "--noheader", "--format=%A").split()

    def await_end(self, job: str) -> str:
        """Wait until the job has left the queue, and return its output."""
        assert becomes_true(lambda: job not in self.jobs()), f"job {job} goes on:\n{self.output(job)}"
        return self.output(job)

    def close(self) -> None:
        """Steps detach from their slurmd, so only Slurm itself can end them."""
        try:
            if jobs := self.jobs():
                self._shell.run("scancel", "--signal=KILL", "--full", *jobs)
                self._shell.run("scancel", *jobs)
                becomes_true(lambda: not self.jobs())
        finally:
            for daemon in reversed(self._daemons):
                daemon.kill_with_descendants()
            self._state.cleanup()


def _reap_orphans() -> None:
    """Slurm waits for a job's zombies too, and this process adopts them. Its own commands lead sessions."""
    for pid in map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()):
        if os.getsid(pid) != pid:
            os.waitpid(pid, os.WNOHANG)


@pytest.fixture(name="slurm")
def slurm_fixture(shell: Shell) -> Iterator[Slurm]:
    cluster = Slurm(shell)
    yield cluster
    cluster.close()

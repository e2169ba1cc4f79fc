"""Real hosts on one machine, joined by a switch that only one test sees.

Each host has its own network, name, process ids, /dev/shm and $TMPDIR. All other files are shared, as on a
cluster. The shell's later commands run on the first host, and reach the others through a remote shell:

    near, far = cluster.boot(2)
    parlens.run("--", *cluster.launcher(mpi), build("ring.c", mpi))

A command's own process is then nsenter, which passes on no signal: signal what
`Host.pids` finds.
"""

import contextlib
import dataclasses
import os
import shlex
import sys
import uuid
from collections.abc import Sequence
from pathlib import Path

from harness.mpis import OPENMPI, PROGRAMS, SETTINGS, Mpi
from harness.processes import Argument, Process, Shell, becomes_true, descendants, is_alive, kill, name_of

REMOTE_SHELL = (sys.executable, "-IS", str(Path(__file__).with_name("remote_shell.py")))
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
NETWORK = "10.77.0"
LINK = "e0"

ACROSS_HOSTS = {
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_tcp_if_include": LINK,
    "OMPI_MCA_oob_tcp_if_include": LINK,
    "HYDRA_IFACE": LINK,
    "HYDRA_LAUNCHER": "rsh",
    "UCX_TLS": "self,sm,tcp",
    "UCX_NET_DEVICES": LINK,
}

# Below the ports that the kernel hands out.
OPEN_PORTS = "20000-20999"
MPI_ON_OPEN_PORTS = {
    # Open MPI's launcher takes every port of its range.
    "OMPI_MCA_oob_tcp_dynamic_ipv4_ports": "20000-20003",
    "OMPI_MCA_btl_tcp_port_min_v4": "20100",
    "OMPI_MCA_btl_tcp_port_range_v4": "900",
    "MPIEXEC_PORT_RANGE": "20000:20099",
    "UCX_TCP_PORT_RANGE": "20100-20999",
}

# Other TCP goes to a gateway that does not exist, so it vanishes as in a firewall that drops.
FIREWALL = f"""
    ip neighbour add {NETWORK}.254 lladdr 02:00:00:00:00:fe dev {LINK} nud permanent
    ip route add default via {NETWORK}.254 table 7
    ip rule add priority 1 ipproto tcp dport {OPEN_PORTS} lookup main
    ip rule add priority 2 ipproto tcp sport {OPEN_PORTS} lookup main
    ip rule add priority 3 ipproto tcp lookup 7
"""

# $1 is the host's name and $2 the cluster's folder. The rest is the first process.
BOOT = """
    echo "$1" >/proc/sys/kernel/hostname
    mount --bind "$2/hosts" /etc/hosts
    mount --bind "$2/$1.boot" /proc/sys/kernel/random/boot_id
    mount -t sysfs sysfs /sys
    mount -t tmpfs tmpfs /dev/shm
    mount -t tmpfs tmpfs "$TMPDIR"
    ip link set lo up
    # Since Linux 6.15 a mended link can be made to resume within a second.
    if [ -e /proc/sys/net/ipv4/tcp_rto_max_ms ]; then
        echo 1000 >/proc/sys/net/ipv4/tcp_rto_max_ms
        echo 200 >/proc/sys/net/ipv4/tcp_retries2
    fi
    shift 2
    exec "$@"
"""


def entering(pid: int, *namespaces: str) -> list[str]:
    as_user = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
    return ["nsenter", f"--target={pid}", *as_user, *namespaces]


def adopted_from_hosts() -> list[int]:
    """This process's children, living or dead, that have a second id on a host."""

    def ids(process: str) -> list[str]:
        return Path(f"/proc/{process}/status").read_text().partition("NSpid:")[2].splitlines()[0].split()

    lists = Path("/proc/self/task").glob("*/children")
    children = [child for path in lists for child in path.read_text().split()]
    return [int(child) for child in children if len(ids(child)) > len(ids("self"))]


class Host:
    def __init__(self, name: str, address: str, first_pid: int, switch: Shell) -> None:
        self.name = name
        self.address = address
        self._first_pid = first_pid
        self._switch = switch
        namespaces = entering(first_pid, "--net", "--uts", "--ipc", "--mount", "--pid", "--time")
        # The folder is entered from inside, or relative paths would miss the host's mounts.
        self.prefix = [*namespaces, "env", f"--chdir={switch.folder}"]

    def start(self, *command: Argument) -> Process:
        return self._switch.start(*self.prefix, *command)

    def script(self, text: str, *arguments: Argument) -> str:
        """The output of shell commands, which must succeed."""
        return self._switch.output(*self.prefix, "sh", "-ec", text, "sh", *arguments)

    def path(self, path: Argument) -> Path:
        """Where the test can see the file that the host knows by this absolute path."""
        return Path(f"/proc/{self._first_pid}/root{path}")

    def pids(self, name: str | None = None) -> list[int]:
        """The host's living processes, or those with this name, as the test numbers them."""

        def namespace(pid: int) -> str | None:
            try:
                return str(Path(f"/proc/{pid}/ns/pid").readlink())
            except OSError:
                return None

        own = namespace(self._first_pid)
        here = [pid for pid in descendants(os.getpid()) if own and namespace(pid) == own]
        return [pid for pid in here if pid != self._first_pid and name in (None, name_of(pid))]

    def leftovers(self) -> list[str]:
        """The names of the host's processes, and of its files in /dev/shm."""
        return [*map(name_of, self.pids()), *(file.name for file in self.path("/dev").glob("shm/*"))]

    def listeners(self) -> list[tuple[str, int]]:
        """The process's name and the port of each listening TCP socket."""
        rows = [line.split() for line in self.script("ss --no-header -ltnp").splitlines()]
        return [(row[-1].partition('"')[2].partition('"')[0], int(row[3].rpartition(":")[2])) for row in rows]

    def hide(self, folder: Path) -> None:
        """Give the host an empty folder of its own in place of a shared one."""
        self.script('mount -t tmpfs tmpfs "$1"', folder)

    def cut(self) -> None:
        """From now on the host's packets vanish, in both directions."""
        self._switch.output("ip", "link", "set", "dev", self.name, "nomaster")

    def mend(self) -> None:
        self._switch.output("ip", "link", "set", "dev", self.name, "master", "switch")

    def kill(self) -> None:
        """Pull the plug. No peer gets a word over the network, but a quick remote shell to the host fails."""
        self.cut()
        self.power_off()

    def power_off(self) -> None:
        """The first process lingers until all others are reaped, also those that the test has adopted."""

        def is_off() -> bool:
            for pid in adopted_from_hosts():
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, os.WNOHANG)
            return not is_alive(self._first_pid)

        if not is_off():
            kill([self._first_pid])
        assert becomes_true(is_off)


class Cluster:
    def __init__(self, shell: Shell, folder: Path) -> None:
        self.hosts: list[Host] = []
        self._shell = shell
        self._folder = folder
        shell.env["PATH"] += f":{SYSTEM_PATH}"
        shell.env |= ACROSS_HOSTS
        self._login = {"PATH": SYSTEM_PATH, "HOME": str(folder), "TMPDIR": shell.env["TMPDIR"]}
        self._login["HWLOC_COMPONENTS"] = SETTINGS["HWLOC_COMPONENTS"]
        shell.output("cc", "-shared", "-fPIC", PROGRAMS / "ucx_shim.c", "-o", folder / "ucx_shim.so")
        shell.env["LD_PRELOAD"] = str(folder / "ucx_shim.so")
        self._use_remote_shell(*REMOTE_SHELL, "run", folder)
        become_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        script = "ip link add name switch up type bridge; echo switching; exec cat"
        keeper = shell.start("unshare", "--net", *become_root, "sh", "-ec", script)
        keeper.await_text("switching")
        # The copy shares the shell's environment and its list of processes to end.
        self._switch = dataclasses.replace(shell, prefix=entering(keeper.pid, "--net"))

    def boot(self, count: int = 2, clock_offsets: Sequence[int] = ()) -> list[Host]:
        """Start node1, node2 and so on, with their monotonic clocks ahead by the given seconds."""
        addresses = {f"node{number}": f"{NETWORK}.{number}" for number in range(1, count + 1)}
        table = "".join(f"{address} {name}\n" for name, address in addresses.items())
        (self._folder / "hosts").write_text(f"127.0.0.1 localhost\n{table}")
        offsets = dict(zip(addresses, clock_offsets, strict=False))
        keepers = {name: self._power_on(name, offsets.get(name, 0)) for name in addresses}
        self.hosts = [self._plug_in(name, addresses[name], keeper) for name, keeper in keepers.items()]
        self._shell.prefix = self.hosts[0].prefix
        return self.hosts

    def launcher(self, mpi: Mpi, ranks_per_host: int = 1) -> list[Argument]:
        """The command that starts ranks on all hosts, numbered host by host."""
        slots = ",".join(f"{host.name}:{ranks_per_host}" for host in self.hosts)
        return [*mpi.launcher(ranks_per_host * len(self.hosts)), "-H" if mpi == OPENMPI else "-hosts", slots]

    def block_tcp_but_for_mpi(self) -> None:
        self._shell.env |= MPI_ON_OPEN_PORTS
        for host in self.hosts:
            host.script(FIREWALL)

    def use_ssh(self) -> None:
        """Reach the other hosts through real ssh, which crosses their links. Only root can do this."""
        key = self._folder / "key"
        self._shell.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        (self._folder / "known").write_text(f"* {key.with_suffix('.pub').read_text()}")
        login = " ".join(f"{name}={value}" for name, value in self._login.items())
        server = [f"HostKey {key}", f"AuthorizedKeysFile {key}.pub", f"SetEnv {login}", "StrictModes no"]
        server += ["PidFile none", "AuthenticationMethods publickey", "KexAlgorithms curve25519-sha256"]
        (self._folder / "sshd_config").write_text("\n".join(server))
        client = [f"IdentityFile {key}", f"UserKnownHostsFile {self._folder}/known", "BatchMode yes"]
        (self._folder / "ssh_config").write_text("\n".join(client))
        for host in self.hosts[1:]:
            host.script("mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd")
            host.start("/usr/sbin/sshd", "-De", "-f", self._folder / "sshd_config").await_text("listening")
        self._use_remote_shell("ssh", "-F", self._folder / "ssh_config")

    def close(self) -> None:
        for host in self.hosts:
            host.power_off()

    def _use_remote_shell(self, *command: Argument) -> None:
        script = self._folder / "rsh"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        script.chmod(0o755)
        variables = ("OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent", "HYDRA_LAUNCHER_EXEC")
        self._shell.env |= dict.fromkeys(variables, str(script))

    def _power_on(self, name: str, clock_offset: int) -> Process:
        (self._folder / f"{name}.boot").write_text(f"{uuid.uuid4()}\n")
        login = ["env", "-i", *(f"{variable}={value}" for variable, value in self._login.items())]
        unshare = ["unshare", "--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child", "--time"]
        clocks = [f"--monotonic={clock_offset}", f"--boottime={clock_offset}"]
        boot: list[Argument] = ["sh", "-ec", BOOT, "sh", name, self._folder]
        return self._switch.start(*login, *unshare, *clocks, *boot, *REMOTE_SHELL, "serve", self._folder)

    def _plug_in(self, name: str, address: str, keeper: Process) -> Host:
        keeper.await_text("booted")
        first_pid = descendants(keeper.pid)[0]
        cable = f"name {name} up master switch type veth peer name {LINK} netns {first_pid}"
        self._switch.output("ip", "link", "add", *cable.split())
        host = Host(name, address, first_pid, self._switch)
        host.script(f"ip address add {address}/24 dev {LINK}; ip link set dev {LINK} addrgenmode none up")
        return host

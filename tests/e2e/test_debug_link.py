"""The ways to a job: attaching, being dialled, ssh and other hosts; and clients that die or talk nonsense."""

import contextlib
import json
import random
import shlex
import signal
import stat
from pathlib import Path

import pytest
from harness.command import PARLENS_FAILED, RUN_DIRECTORY, Parlens
from harness.debugger import Debugger, batch, reasons
from harness.hosts import Cluster, entering
from harness.mpis import MPICH, SETTINGS, Builder
from harness.processes import Argument, Shell, becomes_true, descendants, kill, name_of
from harness.raw_client import RawClient
from harness.slurm import Slurm

OWNER_ONLY = 0o600
GDB_OPTIONS = "-nx -batch -readnever -ex 'info inferiors'"


@pytest.fixture
def patient(build: Builder) -> Path:
    return build("patient.c", MPICH)


def await_kept_output(run: Path) -> str:
    """What a job printed after its client had gone."""
    log = run / "output.log"
    assert becomes_true(lambda: log.exists() and "is stored in" in log.read_text(errors="replace"))
    return log.read_text()


def tcp_sockets(shell: Shell, pid: int) -> list[str]:
    return [row for row in shell.output("ss", "--no-header", "-tanp").splitlines() if f"pid={pid}," in row]


def test_job_outlives_a_killed_client(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    with Debugger(parlens, "-n", 2, patient, "chatty") as debugger:
        assert tcp_sockets(parlens.shell, debugger.process.pid) == []
        debugger.ask("break MPI_Allreduce")
        assert reasons(debugger.run("start"))[0] == "breakpoint"
        debugger.process.signal_group(signal.SIGKILL)
        assert debugger.process.wait().status == -signal.SIGKILL
    (tmp_path / "go").touch()

    assert "line 20000 €\ndone\n" in await_kept_output(tmp_path / RUN_DIRECTORY)
    assert (parlens.report()["outcome"], parlens.report()["findings"]) == ("finished", [])


def test_output_is_kept_if_the_client_dies_before_hello(parlens: Parlens, tmp_path: Path) -> None:
    script = "echo booting; until test -e go; do sleep 0.05; done; echo booted"
    client = parlens.shell.start(parlens.path, "debug", "-o", RUN_DIRECTORY, "sh", "-c", script)
    client.await_text("booting")
    client.signal_group(signal.SIGKILL)
    client.wait()
    (tmp_path / "go").touch()
    log = tmp_path / RUN_DIRECTORY / "output.log"
    assert becomes_true(lambda: log.exists() and "nothing was checked" in log.read_text())
    assert log.read_text().startswith("booted\n")


def test_detach_and_attach(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    result = batch(parlens, "detach\nquit\n", "-n", 2, patient)
    assert result.status == 0
    assert f"parlens attach {tmp_path / RUN_DIRECTORY}\n" in result.stdout

    with Debugger.attach(parlens) as first, Debugger.attach(parlens) as second:
        assert tcp_sockets(parlens.shell, first.process.pid) == []
        assert first.hello["state"] == "running"
        assert reasons(first.run("pause")) == reasons(second.await_stop()) == ["pause"]
        assert first.detach().status == 0
        (tmp_path / "go").touch()
        assert second.run("resume")["code"] == "exited"

    assert "waiting\ndone\n" in await_kept_output(tmp_path / RUN_DIRECTORY)
    assert not list((tmp_path / RUN_DIRECTORY).glob("invitation*"))
    late = parlens("attach", RUN_DIRECTORY)
    assert late.status == PARLENS_FAILED
    assert "has ended" in late.stderr


def test_job_dials_a_waiting_client(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    def refusal(contact: str) -> str:
        result = parlens("run", "--dial", contact, "-o", "refused", patient)
        assert (result.status, result.stdout) == (PARLENS_FAILED, "")
        return result.stderr

    (tmp_path / "go").write_text("precious")
    contact = tmp_path / "con tact"
    debugger = Debugger.listen(parlens, contact)
    assert stat.S_IMODE(contact.stat().st_mode) == OWNER_ONLY
    copy = tmp_path / "copy"
    copy.write_bytes(contact.read_bytes())
    copy.chmod(0o644)
    assert "open to other users" in refusal("copy")
    assert "not a contact file" in refusal("go")
    assert "No such file" in refusal("none")
    assert "name a new file" in parlens("debug", "--listen", "go").stderr

    job = parlens.start("--dial", contact, "-n", 2, patient)
    with debugger:
        assert debugger.hello["state"] == "not-started"
        assert not contact.exists()
        assert debugger.run("start")["code"] == "exited"
    assert parlens.finish(job).stdout == "waiting\ndone\n"
    copy.chmod(OWNER_ONLY)
    assert "does not answer" in refusal("copy")


def test_bad_packets_do_no_harm(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    def request(text: str) -> bytes:
        return json.dumps({"type": "request", "id": 7, "code": "command", "text": text}).encode()

    job = parlens.start("-n", 2, patient)
    job.await_text("waiting")
    run = tmp_path / RUN_DIRECTORY
    (run / "invitation.junk").write_text("[")
    chance = random.Random(1)
    frames = [b"null", b"{}", b"[" * 60000, request("x" * 70000), request("status")[:-1], b'{"\xff": 1}']
    frames += [chance.randbytes(chance.randint(1, 300)) for _ in range(200)]

    with contextlib.closing(RawClient(run)) as client:
        assert client.receive("event")["code"] == "hello"
        for frame in frames:
            client.send(frame)
        assert {client.receive("response")["code"] for _ in frames} == {"bad-packet"}
        client.send(request("pause"))
        assert client.receive("response")["code"] == "ok"
        # This cuts the client off, which lets the paused job go on.
        client.send(b"x" * 2_000_000)
        (tmp_path / "go").touch()
        result = parlens.finish(job)

    assert (result.status, result.stdout, result.report["findings"]) == (0, "waiting\ndone\n", [])


def start_sshd(parlens: Parlens, folder: Path) -> list[Argument]:
    """Moves the shell to a network with only a loopback, and returns the options that reach an sshd there."""
    shell = parlens.shell
    key = folder / "key"
    shell.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    (folder / "known").write_text(f"* {key.with_suffix('.pub').read_text()}")
    login = SETTINGS | {"HOME": str(folder), "TMPDIR": shell.env["TMPDIR"]}
    server = [f"HostKey {key}", f"AuthorizedKeysFile {key}.pub", "StrictModes no", "PidFile none"]
    server += [
        "ListenAddress 127.0.0.1",
        "AuthenticationMethods publickey",
        "KexAlgorithms curve25519-sha256",
    ]
    server += ["SetEnv " + " ".join(f"{name}={value}" for name, value in login.items())]
    (folder / "sshd_config").write_text("\n".join(server))
    boot = 'ip link set lo up; mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd; exec "$@"'
    daemon: list[Argument] = ["/usr/sbin/sshd", "-De", "-f", folder / "sshd_config"]
    sshd = shell.start("unshare", "--net", "--mount", "sh", "-ec", boot, "sh", *daemon)
    sshd.await_text("listening")
    shell.prefix = entering(sshd.pid, "--net")
    ssh = f"ssh -F none -i {key} -o UserKnownHostsFile={folder}/known -o BatchMode=yes"
    return ["--ssh", "127.0.0.1", "--ssh-command", ssh, "--remote-parlens", parlens.path]


def test_through_ssh(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    through_ssh = start_sshd(parlens, tmp_path)
    work = tmp_path / "it's $HOME"
    work.mkdir()
    words = ["a b", "$(touch x); `y` \\ \"z\" 'é'", "", "*", "two\nlines"]
    missing = parlens("debug", *through_ssh[:-1], tmp_path / "none", patient)
    assert missing.status == PARLENS_FAILED
    assert "--remote-parlens" in missing.stderr

    with Debugger(parlens, *through_ssh, "--chdir", work, "-n", 2, patient, *words) as debugger:
        debugger.ask("start")
        debugger.await_output("".join(f"argument <{word}>\n" for word in words) + "waiting")
        pid = debugger.ask("process 1")["data"]["pid"]
        assert f"process {pid}" in debugger.ask(f"gdb 1 {GDB_OPTIONS}")["text"]
        kill([each for each in descendants(debugger.process.pid) if name_of(each) == "ssh"])
        assert debugger.process.wait().status == PARLENS_FAILED
        assert "is lost" in debugger.events("notice")[-1]["text"]

    with Debugger.attach(parlens, *through_ssh, run=work / RUN_DIRECTORY) as debugger:
        assert debugger.hello["state"] == "running"
        (work / "go").touch()
        assert debugger.await_stop()["data"]["status"] == 0
    assert "done\n" in await_kept_output(work / RUN_DIRECTORY)


def test_attach_and_gdb_across_hosts(
    parlens: Parlens, cluster: Cluster, patient: Path, tmp_path: Path
) -> None:
    near, far = cluster.boot(2)
    job = parlens.start("--transport", "tcp", "--", *cluster.launcher(MPICH), patient)
    job.await_text("waiting")

    parlens.shell.prefix = far.prefix
    with Debugger.attach(parlens) as debugger:
        assert reasons(debugger.run("pause")) == ["pause"]
        said = debugger.ask(f"gdb 0 {GDB_OPTIONS} -ex 'shell uname -n'")["text"]
        assert f"process {debugger.ask('process 0')['data']['pid']}" in said
        assert near.name in said
        debugger.process.kill_with_descendants()
    (tmp_path / "go").touch()

    result = parlens.finish(job)
    assert (result.status, result.stdout) == (0, "waiting\ndone\n")


def test_batch_job_dials_and_gdb_goes_through_srun(parlens: Parlens, patient: Path, tmp_path: Path) -> None:
    with contextlib.closing(Slurm(parlens.shell, other_nodes=("far",))) as slurm:
        debugger = Debugger.listen(parlens, "contact")
        command = [parlens.path, "run", "--dial", "contact", "--", *slurm.srun(MPICH, 2), patient]
        job = slurm.submit(shlex.join(map(str, command)), "--nodes=2")
        with debugger:
            [rank] = [each for each in (0, 1) if debugger.ask(f"process {each}")["data"]["host"] == "far"]
            said = debugger.ask(f"gdb {rank} {GDB_OPTIONS} -ex 'shell uname -n'")["text"]
            assert f"process {debugger.ask(f'process {rank}')['data']['pid']}" in said
            assert said.count("far\n") == 1
            (tmp_path / "go").touch()
            assert debugger.run("start")["data"]["status"] == 0
        assert "done\n" in slurm.await_end(job)

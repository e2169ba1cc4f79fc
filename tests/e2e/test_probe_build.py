"""`parlens probe`: its errors, and what it does with its folder. test_site_mpis.py compiles real probes."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from harness.cases import deadlock
from harness.command import PARLENS_FAILED, USAGE_ERROR, Parlens, messages
from harness.hosts import Cluster
from harness.mpis import MPICH, Builder
from harness.processes import Shell

OLD_RECORD = Path(__file__).resolve().parents[1] / "fixtures/probe-record-1.json"
MPICC = "mpicc.mpich"


def script(path: Path, body: str) -> Path:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def folder(shell: Shell) -> Path:
    path = shell.folder / "ana's probes"
    shell.env["PARLENS_PROBE_DIR"] = path.name
    return path


def compiler_that(shell: Shell, action: str) -> Path:
    """gcc, except that it does this instead of compiling the probe into $out."""
    body = f"""
        case "$*" in *-shared*) ;; *) exec gcc "$@" ;; esac
        while [ "$1" != -o ]; do shift; done
        out=$2
        {action}
    """
    return script(shell.folder / f"cc-{len(list(shell.folder.iterdir()))}", body)


def copying(parlens: Parlens, family: str) -> str:
    return f'cp "{parlens.path.parents[1]}/lib/parlens/libparlens-{family}.so" "$out"'


def build_quickly(parlens: Parlens, mpicc: str | Path = MPICC) -> None:
    compiler = compiler_that(parlens.shell, copying(parlens, "mpich"))
    parlens.shell.output(parlens.path, "probe", "build", "--mpicc", mpicc, "--cc", compiler)


def site_probes(parlens: Parlens) -> list[str]:
    lines = parlens.shell.output(parlens.path, "probe", "list").splitlines()
    assert lines[:2] == ["built-in  Open MPI", "built-in  MPICH"]
    return lines[2:]


def assert_fails(parlens: Parlens, folder: Path, says: str, *options: str | Path) -> str:
    result = parlens("probe", "build", *options)
    assert result.status == PARLENS_FAILED
    assert says in messages(result)[-1]
    assert not folder.exists() or list(folder.iterdir()) == []
    return result.stderr


def wrapper(shell: Shell, command: str) -> Path:
    return script(shell.folder / "mpicc", f"cat <<'END'\nWelcome!\n{command}\r\n\nEND")


def options_of_mpich(shell: Shell, which: str) -> str:
    return shell.output("pkg-config", which, "mpich").strip()


@pytest.mark.parametrize("words", [[], ["biuld"], ["build", "/opt/mpicc"]])
def test_usage(parlens: Parlens, words: list[str]) -> None:
    assert parlens("probe", *words).status == USAGE_ERROR


@pytest.mark.parametrize("option", ["--mpicc", "--cc"])
def test_empty_name_of_a_tool(parlens: Parlens, option: str) -> None:
    result = parlens("probe", "build", option, "")
    assert result.status == USAGE_ERROR
    assert f"{option} takes the path or the name of a compiler" in result.stderr


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--mpicc", "/nowhere/mpicc"], "/nowhere/mpicc: no such file"),
        (["--mpicc", "mpicc.none"], "mpicc.none: command not found"),
        (["--mpicc", "/usr/bin"], "not an executable file"),
        (["--mpicc", "gcc"], "is not an MPI's compiler wrapper"),
        (["--mpicc", MPICC, "--cc", "no-cc"], "no-cc: command not found"),
    ],
)
def test_wrong_tool(parlens: Parlens, folder: Path, options: list[str], says: str) -> None:
    assert_fails(parlens, folder, says, *options)


def test_no_compiler_at_all(parlens: Parlens, shell: Shell, folder: Path) -> None:
    mpicc = script(shell.folder / "mpicc", "echo site-cc -lmpi")
    shell.env["PATH"] = str(shell.folder)
    assert_fails(parlens, folder, "site-cc, which is not installed", "--mpicc", mpicc)


def test_unfit_compiler_gives_way_to_gcc(parlens: Parlens, shell: Shell, folder: Path) -> None:
    vendors = script(shell.folder / "vendor-cc", "echo unknown switch -flto; exit 1")
    gcc = compiler_that(shell, copying(parlens, "mpich")).rename(shell.folder / "gcc")
    gcc.write_text(gcc.read_text().replace("exec gcc", f"exec {shutil.which('gcc')}"))
    mpicc = wrapper(shell, f"{vendors} -tp=zen {options_of_mpich(shell, '--cflags')} -lmpich")
    shell.env["PATH"] = f"{shell.folder}:{shell.env['PATH']}"

    result = parlens("probe", "build")

    assert result.status == 0
    assert f"with the options of {mpicc}; trying {gcc} instead" in result.stderr
    assert len(list(folder.glob("*.so"))) == 1


def test_wrapper_without_mpi_header(parlens: Parlens, shell: Shell, folder: Path) -> None:
    output = assert_fails(parlens, folder, "a small MPI program", "--mpicc", wrapper(shell, "gcc -lm"))
    assert "mpi.h: No such file" in output


def test_header_of_another_mpi(parlens: Parlens, shell: Shell, folder: Path) -> None:
    mpicc = wrapper(
        shell, f"gcc {options_of_mpich(shell, '--cflags')} {shell.output('pkg-config', '--libs', 'ompi-c')}"
    )
    assert "MPIR_Dup_fn" in assert_fails(parlens, folder, "a small MPI program", "--mpicc", mpicc)


def test_static_mpi(parlens: Parlens, shell: Shell, folder: Path) -> None:
    (shell.folder / "my lib").mkdir()
    (shell.folder / "init.c").write_text("int PMPI_Init(void) { return 0; }\n")
    shell.output("gcc", "-c", "init.c")
    shell.output("ar", "rc", "my lib/libsite.a", "init.o")
    mpicc = wrapper(shell, f'gcc {options_of_mpich(shell, "--cflags")} -L"{shell.folder}/my lib" -lsite')
    assert_fails(parlens, folder, f"statically, from {shell.folder}/my lib/libsite.a,", "--mpicc", mpicc)


def test_compile_error_is_shown(parlens: Parlens, shell: Shell, folder: Path) -> None:
    compiler = compiler_that(shell, "echo 'call.c:7: error: no MPI_Count' >&2; exit 1")
    output = assert_fails(parlens, folder, "cannot compile the probe", "--mpicc", MPICC, "--cc", compiler)
    assert "call.c:7: error: no MPI_Count" in output


def test_probe_that_does_not_load_is_not_kept(parlens: Parlens, shell: Shell, folder: Path) -> None:
    compiler = compiler_that(shell, copying(parlens, "openmpi"))
    output = assert_fails(parlens, folder, "does not load", "--mpicc", MPICC, "--cc", compiler)
    assert "undefined symbol: ompi_" in output


def test_folder_that_cannot_be_made(parlens: Parlens, shell: Shell, folder: Path) -> None:
    shell.env["PARLENS_PROBE_DIR"] = "/dev/null/probes"
    assert_fails(parlens, folder, "cannot write to /dev/null/probes", "--mpicc", MPICC)


def test_command_without_its_sources(parlens: Parlens, shell: Shell, folder: Path) -> None:
    copy = Parlens(Path(shutil.copytree(parlens.path.parent, shell.folder / "bin")) / "parlens", shell)
    assert_fails(copy, folder, "share/parlens/probe are missing", "--mpicc", MPICC)


def test_folder_follows_xdg(parlens: Parlens, shell: Shell) -> None:
    shell.env |= {"PARLENS_PROBE_DIR": "", "XDG_DATA_HOME": str(shell.folder / "data")}
    build_quickly(parlens)
    assert len(list(shell.folder.glob("data/parlens/probes/*.so"))) == 1


def test_interrupted_build_harms_no_other(parlens: Parlens, shell: Shell, folder: Path) -> None:
    stuck = compiler_that(shell, 'echo half >"$out"; exec sleep 600')
    process = shell.start(parlens.path, "probe", "build", "--mpicc", MPICC, "--cc", stuck)
    process.await_text("compiling")
    [bench] = folder.iterdir()
    assert site_probes(parlens) == []
    build_quickly(parlens)
    process.signal_group(signal.SIGKILL)
    process.wait()
    assert bench.exists()

    os.utime(bench, (0, 0))
    build_quickly(parlens)

    assert [line.split()[:2] for line in site_probes(parlens)] == [["ready", "MPICH"]]
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".so"]


def test_own_probe_comes_first_and_a_damaged_one_is_named(
    parlens: Parlens, build: Builder, folder: Path
) -> None:
    build_quickly(parlens)
    deadlock("ring.c", "cycle", 0, 1).check(parlens.run("-n", 2, build("ring.c", MPICH), "cycle"))
    [probe] = folder.glob("*.so")
    probe.write_text("damaged")

    result = parlens("run", "-n", 2, build("ring.c", MPICH))

    assert (result.status, result.stdout) == (PARLENS_FAILED, "token 2\n")
    assert str(probe) in result.stderr
    assert "parlens probe build --mpicc /usr/bin/mpicc.mpich" in result.stderr


def test_ranks_on_another_host_find_it(
    parlens: Parlens, build: Builder, cluster: Cluster, folder: Path
) -> None:
    build_quickly(parlens)
    assert list(folder.glob("*.so"))
    prefix = parlens.shell.folder / "prefix"
    parlens.shell.output("cmake", "--install", parlens.path.parents[1], "--prefix", prefix)
    (prefix / "lib/parlens/libparlens-mpich.so").unlink()
    ring = build("ring.c", MPICH)
    cluster.boot(2)

    run = Parlens(prefix / "bin/parlens", parlens.shell).run("--", *cluster.launcher(MPICH), ring, "cycle")

    deadlock("ring.c", "cycle", 0, 1).check(run)
    assert len(run.report["nodes"]) == 2


def test_probe_of_another_parlens_is_not_used(parlens: Parlens, build: Builder, folder: Path) -> None:
    build_quickly(parlens)
    [probe] = folder.glob("*.so")
    other = probe.with_name(f"libparlens-site-{'0' * 16}-{probe.name.rpartition('-')[2]}")
    probe.rename(other).write_text("would not load")
    Path(f"{probe}.json").rename(f"{other}.json")

    assert parlens("run", "-n", 2, build("ring.c", MPICH)).status == 0
    [line] = site_probes(parlens)
    assert line.startswith("stale")
    assert line.endswith(
        f"made its probe; build a new one with: parlens probe build --mpicc /usr/bin/{MPICC}"
    )


def test_list_tells_of_a_replaced_library(parlens: Parlens, shell: Shell, folder: Path) -> None:
    library = shell.folder / "libsite.so"
    (shell.folder / "site.c").write_text(
        "int PMPI_Init, MPIR_Dup_fn; void MPI_Get_library_version(void) {}\n"
    )
    shell.output("gcc", "-shared", "-fPIC", "site.c", "-o", library)
    build_quickly(parlens, wrapper(shell, f"gcc {options_of_mpich(shell, '--cflags')} {library}"))
    assert site_probes(parlens) == [f"ready     MPI, {library}"]

    shell.output("gcc", "-shared", "-fPIC", "-O2", "site.c", "-o", library)

    [line] = site_probes(parlens)
    assert line.startswith("stale")
    assert "the library has changed" in line
    assert "the library has changed" in parlens("doctor").stdout


def test_list_reads_a_stored_record_and_survives_a_damaged_one(parlens: Parlens, folder: Path) -> None:
    folder.mkdir()
    for name, record in (("a", OLD_RECORD.read_text()), ("b", "{")):
        (folder / f"libparlens-site-{name}.so").touch()
        (folder / f"libparlens-site-{name}.so.json").write_text(record)
    stored, damaged = site_probes(parlens)
    assert "MPICH 5.0.2, /opt/mpich/lib/libmpi_abi.so.1.0.0: the library is not on this machine" in stored
    assert damaged.endswith("libparlens-site-b.so has no record that can be read")

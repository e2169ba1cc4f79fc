"""A C program that uses libparlens-flow, built against an installed tree."""

import re
from pathlib import Path

import pytest
from harness.cases import assert_silent
from harness.command import Parlens
from harness.luna import on_ranks, write_files
from harness.mpis import Mpi, environment
from harness.processes import Shell

CHECKOUT = Path(__file__).resolve().parents[2]
TUTORIAL = (CHECKOUT / "docs/flow-library.md").read_text()
EXAMPLE = "share/doc/parlens/examples/flow/primes.c"
ANSWER = "78498 primes\n"


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", TUTORIAL, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def prefix(parlens_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A tree that was moved after its installation."""
    folder = tmp_path_factory.mktemp("flow")
    shell = Shell(folder, environment(folder))
    shell.output("cmake", "--install", parlens_path.parents[1], "--prefix", "first")
    shell.close()
    return (folder / "first").rename(folder / "second")


def test_pkg_config(prefix: Path, shell: Shell, mpi: Mpi) -> None:
    shell.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    options = shell.output("pkg-config", "--cflags", "--libs", "parlens-flow").split()
    shell.output(
        "cc", "-std=c99", "-Wall", "-Wpedantic", "-Werror", prefix / EXAMPLE, *options, "-o", "primes"
    )
    run = Parlens(prefix / "bin/parlens", shell).run(*on_ranks(2, mpi), "./primes")
    assert (run.stdout, run.report["ranks"]) == (ANSWER, 2)
    assert_silent(run)
    assert shell.output(*mpi.launcher(2), "./primes") == ANSWER


def test_cmake(prefix: Path, shell: Shell) -> None:
    [project] = blocks("cmake")
    write_files(shell.folder, {"CMakeLists.txt": project, "primes.c": (prefix / EXAMPLE).read_text()})
    shell.output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell.output("cmake", "--build", "build")
    assert shell.output("build/primes") == ANSWER
    assert "mpi" not in shell.output("ldd", "build/primes")


def test_installed_tree_builds_luna_programs(prefix: Path, shell: Shell) -> None:
    write_files(shell.folder, {"p.fa": 'import puts(string);\nsub main() { puts("installed"); }\n'})
    executable = shell.output(prefix / "bin/parlens", "run", "--build-only", "p.fa").strip()
    assert shell.output(executable) == "installed\n"
    assert shell.output("ldd", executable).count(str(prefix)) == 2


def test_tutorial_quotes_the_example() -> None:
    example = " ".join((CHECKOUT / "examples/flow/primes.c").read_text().split())
    assert blocks("c")
    assert [block for block in blocks("c") if " ".join(block.split()) not in example] == []
    assert ANSWER.strip() in TUTORIAL

"""The installed tree, the packages, the man page, the completions, and the set-up that the Makefile does."""

import ast
import re
import shutil
from pathlib import Path

import pytest
from harness.command import FOUND_ERROR, PARLENS_FAILED, Parlens, error_ids
from harness.mpis import Mpi, environment
from harness.processes import Shell

CHECKOUT = Path(__file__).resolve().parents[2]
# A goal may have to build first.
MAKE_SECONDS = 300
EXAMPLE = "share/doc/parlens/examples/halo.c"
PROBE_SOURCES = "share/parlens/probe"
MAN_PAGE = "share/man/man1/parlens.1"
BASH_COMPLETION = "share/bash-completion/completions/parlens"
ZSH_COMPLETION = "share/zsh/site-functions/_parlens"
FISH_COMPLETION = "share/fish/vendor_completions.d/parlens.fish"
OPTION = re.compile(r"(?<![\w-])(--[a-z][a-z-]*|-[a-z])(?![\w-])")


def make(folder: Path, build_folder: Path, *arguments: str) -> None:
    shell = Shell(folder, environment(folder))
    try:
        shell.output("make", "-C", CHECKOUT, f"BUILD={build_folder}", *arguments, limit=MAKE_SECONDS)
    finally:
        shell.close()


@pytest.fixture(scope="module")
def build_folder(parlens_path: Path) -> Path:
    folder = parlens_path.parents[1]
    assert (folder / "CMakeCache.txt").exists(), "these tests need $PARLENS to be in a build folder"
    return folder


@pytest.fixture(scope="module")
def installed(build_folder: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A tree that was installed in one place and then moved, both with a space in their names."""
    folder = tmp_path_factory.mktemp("install")
    prefix = folder / "first place"
    make(folder, build_folder, "install", f"PREFIX={prefix}")
    return prefix.rename(folder / "second place")


@pytest.fixture(scope="module")
def packages(build_folder: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    make(folder, build_folder, "package", f"PACKAGE_DIR={folder}")
    return folder


def assert_diagnoses_example(prefix: Path, mpi: Mpi, shell: Shell) -> None:
    source = prefix / EXAMPLE
    lines = source.read_text().splitlines()
    [faulty_line] = [number + 1 for number, line in enumerate(lines, 1) if "The fault:" in line]
    shell.output(f"mpicc.{mpi}", "-g", source, "-o", "halo")

    shell.env["PARLENS_PROBE_DIR"] = "probes"
    run = Parlens(prefix / "bin/parlens", shell).run("-n", 4, "./halo")

    assert run.status == FOUND_ERROR
    assert error_ids(run.report) == ["deadlock"]
    culprit = run.report["findings"][0]["locations"][0]
    assert (Path(culprit["file"]).name, culprit["line"], culprit["ranks"]) == ("halo.c", faulty_line, [3])


def test_moved_tree_diagnoses_the_example(installed: Path, mpi: Mpi, shell: Shell) -> None:
    assert_diagnoses_example(installed, mpi, shell)


def test_installed_command_does_not_fall_back_on_the_build_folder(installed: Path, shell: Shell) -> None:
    shutil.copytree(installed / "bin", shell.folder / "bin")
    shell.output("mpicc.openmpi", installed / EXAMPLE, "-o", "halo")

    result = shell.run(shell.folder / "bin/parlens", "run", "-n", 2, "./halo")

    assert result.status == PARLENS_FAILED
    assert "no probe fits" in result.stderr


def test_install_honours_destdir(build_folder: Path, installed: Path, tmp_path: Path) -> None:
    prefix = tmp_path / "final"
    stage = tmp_path / "staging area"

    make(tmp_path, build_folder, "install", f"PREFIX={prefix}", f"DESTDIR={stage}")

    def contents(tree: Path) -> set[Path]:
        return {path.relative_to(tree) for path in tree.rglob("*")}

    assert not prefix.exists()
    assert contents(stage / prefix.relative_to("/")) == contents(installed)


def test_tarball_diagnoses_the_example(packages: Path, mpi: Mpi, shell: Shell) -> None:
    [tarball] = packages.glob("*.tar.gz")
    shell.output("tar", "--extract", "--file", tarball)
    assert_diagnoses_example(shell.folder / tarball.name.removesuffix(".tar.gz"), mpi, shell)


def test_deb_diagnoses_the_example(packages: Path, mpi: Mpi, shell: Shell) -> None:
    [deb] = packages.glob("*.deb")
    shell.output("dpkg-deb", "--extract", deb, "root")
    assert_diagnoses_example(shell.folder / "root/usr", mpi, shell)


def test_deb_depends_on_its_libraries_and_only_recommends_mpi(packages: Path, shell: Shell) -> None:
    [deb] = packages.glob("*.deb")
    depends = shell.output("dpkg-deb", "--field", deb, "Depends")
    for library in ("libc6", "libdw1", "libjansson4", "libunwind8", "libxml2", "libzstd1"):
        assert library in depends
    assert "mpi" not in depends
    assert "./debian" not in shell.output("dpkg-deb", "--contents", deb)
    assert shell.output("dpkg-deb", "--field", deb, "Recommends").strip() == "openmpi-bin | mpich"


def test_deb_holds_all_that_a_probe_is_built_from(packages: Path, installed: Path, shell: Shell) -> None:
    [deb] = packages.glob("*.deb")
    shell.output("dpkg-deb", "--extract", deb, "root")
    assert (installed / PROBE_SOURCES / "include/libunwind.h").exists()
    shell.output("diff", "--recursive", installed / PROBE_SOURCES, f"root/usr/{PROBE_SOURCES}")


@pytest.mark.parametrize("is_linked", [False, True], ids=["in-place", "linked"])
def test_module_finds_the_moved_tree(installed: Path, shell: Shell, is_linked: bool) -> None:
    modules = installed / "share/modulefiles"
    if is_linked:
        [modulefile] = modules.glob("parlens/*")
        modules = shell.folder / "modules"
        (modules / "parlens").mkdir(parents=True)
        (modules / "parlens" / modulefile.name).symlink_to(modulefile)
    shell.env |= {"MODULEPATH": str(modules), "MANPATH": "/pages", "PATH": "/usr/bin:/bin"}
    script = """
        for action in load unload; do
            eval "$(modulecmd sh $action parlens)"
            echo "$PATH $MANPATH"
        done
    """
    assert shell.output("sh", "-e", "-c", script).splitlines() == [
        f"{installed}/bin:/usr/bin:/bin {installed}/share/man:/pages",
        "/usr/bin:/bin /pages",
    ]


def test_spack_recipe_has_this_version_and_every_library(parlens: Parlens) -> None:
    recipe = (CHECKOUT / "packaging/spack/spack_repo/parlens/packages/parlens/package.py").read_text()
    calls = [node for node in ast.walk(ast.parse(recipe)) if isinstance(node, ast.Call)]

    def named_by(directive: str) -> set[str]:
        specs = [ast.literal_eval(call.args[0]) for call in calls if ast.unparse(call.func) == directive]
        return {re.split("[ @+]", spec)[0] for spec in specs}

    table = (CHECKOUT / "scripts/packages.txt").read_text()
    libraries = re.findall(r"^build +library +(\S+)", table, re.MULTILINE)
    spack_names = {"libdw": "elfutils", "libzstd": "zstd", "libxxhash": "xxhash", "libxml-2.0": "libxml2"}
    assert named_by("version") == {parlens("--version").stdout.split()[-1]}
    assert named_by("depends_on") >= {spack_names.get(name, name) for name in libraries} > {"libunwind"}


def test_man_page_renders_without_warnings(installed: Path, parlens: Parlens, shell: Shell) -> None:
    # Not man: the minimal images of Ubuntu replace it with a stub.
    result = shell.run("groff", "-man", "-ww", "-Tutf8", installed / MAN_PAGE)
    assert (result.status, result.stderr) == (0, "")
    assert parlens("--version").stdout.split()[-1] in result.stdout


def listed_names(listing: str) -> set[str]:
    """The first words of the lines of a table."""
    return set(re.findall(r"^ *([a-z][a-z-]+)  ", listing, re.MULTILINE))


def options_in_help(parlens: Parlens, *command: str) -> set[str]:
    """The options that a help text defines, as opposed to those of other programs in its examples."""
    definitions = re.findall(r"^ +(-.*?)(?:  |$)", parlens(*command, "--help").stdout, re.MULTILINE)
    return set(OPTION.findall(" ".join(definitions)))


@pytest.fixture
def vocabulary(parlens: Parlens) -> set[str]:
    """Every subcommand, option and finding id that the command itself lists."""
    commands = listed_names(parlens("--help").stdout)
    words = commands | options_in_help(parlens) | listed_names(parlens("explain").stdout)
    for command in commands:
        words |= options_in_help(parlens, command)
    assert words >= {"run", "doctor", "-n", "--timeout", "--reanalyse", "deadlock"}, "the help was misread"
    return words


def in_usual_spelling(file: str, text: str) -> str:
    if file == MAN_PAGE:
        return text.replace("\\-", "-")
    if file == FISH_COMPLETION:
        return text.replace(" -l ", " --").replace(" -s ", " -")
    return text


@pytest.mark.parametrize("file", [MAN_PAGE, BASH_COMPLETION, ZSH_COMPLETION, FISH_COMPLETION])
def test_file_names_all_that_the_help_does(installed: Path, vocabulary: set[str], file: str) -> None:
    text = in_usual_spelling(file, (installed / file).read_text())
    assert vocabulary - set(re.findall(r"[\w-]+", text)) == set()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", ["report"]),
        ("run -n 4 --o", ["--output", "--on-deadlock"]),
        ("run --on-deadlock h", ["hold"]),
        ("run --timeout = 5 --mpi = o", ["openmpi"]),
        ("run -n 4 ./app --o", []),
        ("run -- mpiexec --o", []),
        ("report run --format j", ["json", "junit"]),
        ("run --guard --fail-on w", ["warning"]),
        ("run --guard ./app --o", []),
        ("run --d", ["--define", "--dial"]),
        ("debug --json -n 4 --ss", ["--ssh", "--ssh-command"]),
        ("debug --json ./app --o", []),
        ("attach --b", ["--batch"]),
        ("explain --format m", ["markdown"]),
        ("probe b", ["build"]),
        ("explain dead", ["deadlock"]),
    ],
)
def test_bash_completes(installed: Path, shell: Shell, typed: str, offered: list[str]) -> None:
    script = """
        source "$0"
        COMP_WORDS=(parlens "$@")
        COMP_CWORD=$#
        _parlens
        echo "${COMPREPLY[@]}"
    """
    assert shell.output("bash", "-c", script, installed / BASH_COMPLETION, *typed.split()).split() == offered


@pytest.fixture
def apt_log(shell: Shell) -> Path:
    """Replaces the package tools with stand-ins that know of no package and only log what apt is asked."""
    tools = shell.folder / "tools"
    log = shell.folder / "apt.log"
    stand_ins = {"apt-get": f'echo "$@" >>"{log}"', "dpkg-query": "exit 1", "sudo": 'exec "$@"'}
    tools.mkdir()
    for name, body in stand_ins.items():
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)
    shell.env["PATH"] = f"{tools}:{shell.env['PATH']}"
    return log


def hide_libraries(shell: Shell) -> None:
    shell.env |= {"PKG_CONFIG_LIBDIR": str(shell.folder), "PKG_CONFIG_PATH": ""}


def test_set_up_does_nothing_when_nothing_is_missing(shell: Shell, apt_log: Path) -> None:
    assert shell.output(CHECKOUT / "scripts/packages.sh", "install", "build", "both-mpis", "test") == ""
    assert not apt_log.exists()


def test_set_up_installs_only_what_the_goal_lacks(shell: Shell, apt_log: Path) -> None:
    hide_libraries(shell)
    shell.output(CHECKOUT / "scripts/packages.sh", "install", "one-mpi", "package")
    _update, install = apt_log.read_text().splitlines()
    assert [word for word in install.partition(" install ")[2].split() if word[0] != "-"] == [
        "libopenmpi-dev"
    ]


def test_plain_make_lists_what_is_missing_and_installs_nothing(shell: Shell, apt_log: Path) -> None:
    hide_libraries(shell)
    result = shell.run("make", "-C", CHECKOUT, f"BUILD={shell.folder / 'build'}")
    assert result.status != 0
    assert "libdw-dev" in result.stderr
    assert "libjansson-dev" in result.stderr
    assert not apt_log.exists()

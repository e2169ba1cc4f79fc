"""Probes that a user builds for conda-forge's Open MPI 5, its MPICH 5 and the standard ABI."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness.cases import Case, clean, crash, deadlock, unmatched
from harness.command import FOUND_ERROR, PARLENS_FAILED, Parlens, messages
from harness.processes import Result
from harness.sites import MPICH_5, OPENMPI_5, SITE_MPIS, SLOW_SECONDS, STANDARD_ABI, Site, SiteMpi

RING = clean("ring.c")
CYCLE = deadlock("ring.c", "cycle", 0, 1)
CASES = [
    RING,
    # More ranks than cores.
    deadlock("ring.c", "cycle", 0, 1, ranks=5),
    clean("crashes.c", ranks=3),
    crash("crashes.c", "segv", 1, ranks=3, says=("SIGSEGV",)),
    clean("signatures.c"),
    Case("signatures.c", "struct", expect="type-mismatch", says=("element 6",)),
    Case("handled_errors.c", "fatal", expect="invalid-argument", outcome="aborted", says=("MPI_Send",)),
    # MPICH 5 ends the job for it.
    unmatched("unmatched.c", "last", outcome=None),
]


@pytest.fixture(scope="module")
def site(parlens_path: Path) -> Iterator[Site]:
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="parlens-site-") as name:
        Path(name).chmod(0o755)
        made = Site(Path(name), parlens_path.parents[1])
        yield made
        made.close()


@pytest.fixture(scope="module")
def builds(site: Site) -> dict[SiteMpi, Result]:
    """Types the commands that the first runs ask for, all at once."""
    started = {}
    for mpi in SITE_MPIS:
        user = site.log_in()
        refusal = user("run", "-n", 2, site.program("ring.c", mpi))
        assert (refusal.status, refusal.stdout) == (PARLENS_FAILED, "")
        started[mpi] = user.shell.start("sh", "-c", refusal.stderr.partition("build one with: ")[2])
    return {mpi: process.wait(SLOW_SECONDS) for mpi, process in started.items()}


@pytest.fixture
def user(site: Site, builds: dict[SiteMpi, Result]) -> Parlens:
    assert [result.stderr for result in builds.values() if result.status != 0] == []
    return site.log_in()


def check(case: Case, site: Site, parlens: Parlens, mpi: SiteMpi) -> None:
    run = parlens.run("-n", case.ranks, site.program(case.program, mpi), *case.choice.split())
    case.check(run)
    assert run.report["command"][0] == str(site.prefix(mpi) / "bin/mpiexec")


@pytest.mark.parametrize("mpi", SITE_MPIS, ids=str)
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.program}-{case.choice or 'correct'}")
def test_verdict(site: Site, user: Parlens, case: Case, mpi: SiteMpi) -> None:
    check(case, site, user, mpi)


@pytest.mark.parametrize(
    ("case", "mpi"),
    [
        (clean("mpi5.c"), STANDARD_ABI),
        (unmatched("sessions.c", "extra", 0, outcome="aborted"), STANDARD_ABI),
        (clean("rare_arguments.c", "no-status", ranks=1), STANDARD_ABI),
        (Case("rare_arguments.c", "no-status", ranks=1, expect="invalid-argument", outcome=None), MPICH_5),
    ],
    ids=["new-calls", "freed-with-a-message", "null-is-status-ignore", "null-is-no-status"],
)
def test_what_differs_between_libraries(site: Site, user: Parlens, case: Case, mpi: SiteMpi) -> None:
    check(case, site, user, mpi)


@pytest.mark.parametrize(
    ("case", "mpi"),
    [
        (clean("sessions.c"), OPENMPI_5),
        (deadlock("sessions.c", "tag", 1), OPENMPI_5),
        (clean("mpi5.c"), MPICH_5),
        (CYCLE, MPICH_5),
    ],
    ids=["sessions", "sessions-deadlock", "new-calls", "deadlock"],
)
def test_built_in_probe_serves_a_newer_version(site: Site, case: Case, mpi: SiteMpi) -> None:
    parlens = site.log_in()
    parlens.shell.env["PARLENS_PROBE_DIR"] = "nowhere"
    check(case, site, Parlens(site.whole_parlens / "bin/parlens", parlens.shell), mpi)


def test_threads_as_ranks_are_a_gap(site: Site, user: Parlens) -> None:
    run = user.run("-n", 2, site.program("mpi5.c", MPICH_5), "threads")
    assert (run.status, run.report["findings"]) == (0, [])
    assert any("MPIX_Threadcomm_init" in gap for gap in run.report["gaps"])


def test_probes_are_the_users_own_and_link_no_mpi(
    site: Site, user: Parlens, builds: dict[SiteMpi, Result]
) -> None:
    folder = site.home / ".local/share/parlens/probes"
    probes = list(folder.glob("*.so"))
    assert len(probes) == len(SITE_MPIS)
    assert len([entry for entry in folder.iterdir() if entry.name != "links"]) == 2 * len(probes)
    for probe in probes:
        assert probe.stat().st_uid == int(user.shell.output("id", "-u")) != 0
        needed = re.findall(r"NEEDED.*\[(.*)\]", user.shell.output("readelf", "--dynamic", probe))
        assert "libunwind.so.8" in needed
        assert [name for name in needed if "mpi" in name] == []
    assert "conda-linux-gnu-cc, which is not installed" in builds[MPICH_5].stderr


def test_list_and_doctor_show_them(site: Site, user: Parlens) -> None:
    listed = user.shell.output(user.path, "probe", "list")
    examined = user.shell.output(user.path, "doctor")
    assert [line.split()[0] for line in listed.splitlines()] == ["ready"] * len(SITE_MPIS)
    for mpi in SITE_MPIS:
        library = re.escape(f"{site.prefix(mpi)}/lib/{mpi.library}")
        assert re.search(rf"(Open MPI v|MPICH )5\.[\d.]+, {library}", listed)
        assert re.search(
            rf"^ok .*{library}.* launcher {site.prefix(mpi)}/bin/mpiexec$", examined, re.MULTILINE
        )


def test_ranks_need_no_home_to_find_the_probe(site: Site, user: Parlens) -> None:
    launcher = [site.prefix(STANDARD_ABI) / "bin/mpiexec", "-n", 2]
    CYCLE.check(user.run(*launcher, "env", "-u", "HOME", site.program("ring.c", STANDARD_ABI), "cycle"))


def test_copy_of_the_library_fits_but_a_changed_one_does_not(site: Site, user: Parlens) -> None:
    libraries = site.prefix(STANDARD_ABI) / "lib"
    copy = Path(shutil.copy(libraries / STANDARD_ABI.library, user.shell.folder))
    job = [site.prefix(STANDARD_ABI) / "bin/mpiexec", "-n", 2, site.program("ring.c", STANDARD_ABI)]
    user.shell.env["LD_LIBRARY_PATH"] = f"{copy.parent}:{libraries}"
    RING.check(user.run(*job))

    with copy.open("ab") as library:
        library.write(b"patched")
    result = user("run", *job)

    assert (result.status, result.stdout) == (PARLENS_FAILED, "token 2\n")
    assert f"no probe fits {copy}; build one with: parlens probe build --mpicc" in messages(result)[-1]


@pytest.mark.parametrize("mpi", [OPENMPI_5, MPICH_5], ids=str)
def test_ended_job_leaves_no_files(site: Site, user: Parlens, mpi: SiteMpi) -> None:
    script = 'parlens run -o run -n 2 "$0" cycle; echo $?; find /dev/shm "$TMPDIR" -mindepth 1'
    assert user.shell.output("sh", "-c", script, site.program("ring.c", mpi)) == f"{FOUND_ERROR}\n"

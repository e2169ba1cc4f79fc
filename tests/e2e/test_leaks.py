"""Objects that are alive at MPI_Finalize are a warning at the line that made them."""

from harness.cases import Case, assert_names_marked_lines, clean, for_each, lines_in, marked_lines, words
from harness.command import Parlens
from harness.mpis import OPENMPI, Builder, Mpi


@for_each(clean("leaks.c"), clean("leaks.py", mpis=(OPENMPI,)))
def test_freed_objects_are_no_finding(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    Case("leaks.c", "each-step", says=("100 datatypes", "none was freed"), fix="MPI_Type_free"),
    Case("leaks.c", "some-steps", says=("50 datatypes", "made 100", "50 of them were freed")),
    Case("leaks.c", "group", says=("a group from MPI_Comm_group",), fix="MPI_Group_free"),
    Case("leaks.c", "comms", says=("2 communicators",), fix="MPI_Comm_free"),
    Case("leaks.c", "file", says=("never closed",), fix="MPI_File_close"),
    Case("leaks.c", "info", says=("an info object",), fix="MPI_Info_free"),
    Case("leaks.py", "copies", says=("5 communicators",), mpis=(OPENMPI,)),
)
def test_leak_is_one_warning(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    run = case.run(parlens, build, mpi)
    [finding] = run.report["findings"]
    assert (run.status, finding["id"], finding["severity"]) == (0, "resource-leak", "warning")
    assert finding["ranks"] == [0, 1]
    assert all(fact in words(finding) for fact in case.says)
    assert case.fix in finding["fix"]
    assert lines_in(case.program, finding["locations"]) == marked_lines("HERE", case.program, case.choice)
    assert_names_marked_lines(finding, case.program, case.choice)

"""An invalid argument is named with its value. Each program's correct run makes the same calls."""

from typing import Any

import pytest
from harness.cases import Case, clean, for_each, lines_in, marked_lines, only_error
from harness.command import Parlens
from harness.mpis import DEBUG_BUILD, MPICH, OPENMPI, Builder, Mpi

TRANSFERS = "transfer_arguments.c"
COLLECTIVES = "collective_arguments.c"
OBJECTS = "object_arguments.c"
RARE = "rare_arguments.c"
FILES = "file_arguments.c"


def invalid(program: str, choice: str, *says: str, expect: str = "invalid-argument", **rest: Any) -> Case:
    ranks = 2 if program == COLLECTIVES else 1
    return Case(program, choice, ranks=ranks, expect=expect, outcome=None, says=says, **rest)


def rare(choice: str, fact: str) -> Case:
    """To save time, these run only with the library that starts faster."""
    return invalid(RARE, choice, fact, mpis=(MPICH,))


def overlap(program: str, choice: str, *says: str, **rest: Any) -> Case:
    return invalid(program, choice, *says, expect="buffer-overlap", **rest)


@for_each(
    clean(TRANSFERS),
    invalid(TRANSFERS, "count", "MPI_Send is given count = -1"),
    invalid(TRANSFERS, "no-count", "which is MPI_UNDEFINED", fix="MPI_Get_count"),
    invalid(TRANSFERS, "dest", "dest = 1", "only rank 0", fix="MPI_PROC_NULL"),
    invalid(TRANSFERS, "any-dest", "MPI_ANY_SOURCE"),
    invalid(TRANSFERS, "source", "source = 1"),
    invalid(TRANSFERS, "any-tag", "MPI_ANY_TAG"),
    invalid(TRANSFERS, "large-tag", "MPI_TAG_UB"),
    invalid(TRANSFERS, "null-comm", "MPI_COMM_NULL for comm"),
    invalid(TRANSFERS, "buffer", "a null pointer for buf", "16 bytes"),
    invalid(TRANSFERS, "request", "a null pointer for request"),
    invalid(TRANSFERS, "status", "MPI_STATUS_IGNORE"),
    invalid(TRANSFERS, "raw", "sendtype", "MPI_Type_vector", fix="MPI_Type_commit"),
    invalid(TRANSFERS, "freed", "sendtype", "freed here"),
    invalid(TRANSFERS, "pack", "outsize = 16", "position 1"),
    overlap(TRANSFERS, "crossing", "sendbuf and recvbuf", fix="MPI_Sendrecv_replace"),
    overlap(TRANSFERS, "twice", "recvbuf twice"),
    clean(COLLECTIVES),
    invalid(COLLECTIVES, "in-place", "not the root", guilty=(1,)),
    invalid(COLLECTIVES, "replace", "MPI_REPLACE"),
    invalid(COLLECTIVES, "alias", "the same memory for sendbuf and recvbuf", fix="MPI_IN_PLACE"),
    invalid(COLLECTIVES, "own-slot", "the same memory", fix="MPI_IN_PLACE", guilty=(1,)),
    # MPICH may end the job before both ranks have made the call.
    invalid(COLLECTIVES, "shifted", "sendbuf and recvbuf", guilty=(0, 1), mpis=(OPENMPI,)),
    invalid(COLLECTIVES, "bits", "MPI_BOR with MPI_DOUBLE"),
    invalid(COLLECTIVES, "derived", "MPI_SUM with a derived datatype"),
    invalid(COLLECTIVES, "root", "root = 2", "ranks 0 to 1"),
    invalid(COLLECTIVES, "remote-root", "root = 1", "remote group", guilty=(1,)),
    invalid(COLLECTIVES, "target", "target_rank = 2", "window"),
    invalid(COLLECTIVES, "origin", "a null pointer for origin_addr"),
    overlap(COLLECTIVES, "displacements", "byte 4 twice", guilty=(0,)),
    overlap(COLLECTIVES, "own-block", "sendbuf and recvbuf", fix="MPI_IN_PLACE", guilty=(1,)),
    overlap(COLLECTIVES, "target-twice", "the window twice"),
    clean(OBJECTS, ranks=1),
    invalid(OBJECTS, "block", "array_of_blocklengths[1] = -1"),
    invalid(OBJECTS, "subarray", "array_of_starts[1] = 3", "array_of_sizes[1] = 4"),
    invalid(OBJECTS, "darray", "array_of_dargs[0] = 1"),
    invalid(OBJECTS, "predefined", "MPI_INT, which is predefined"),
    invalid(OBJECTS, "member", "ranks[0] = 1"),
    invalid(OBJECTS, "range", "ranges[0] = {0, 1, 1}"),
    invalid(OBJECTS, "colour", "color = -1", fix="MPI_UNDEFINED"),
    invalid(OBJECTS, "result", "a null pointer for size"),
    invalid(OBJECTS, "left-out", "MPI_COMM_NULL"),
    invalid(OBJECTS, "factors", "dims[1] = 2", "nnodes = 1"),
    invalid(OBJECTS, "grid", "a grid of 2 ranks"),
    invalid(OBJECTS, "no-grid", "MPI_COMM_WORLD", "no Cartesian topology"),
    invalid(OBJECTS, "coordinate", "coords[1] = -1"),
    invalid(OBJECTS, "no-neighbours", "no topology"),
    invalid(OBJECTS, "edge", "edges[0] = 1"),
    invalid(OBJECTS, "to", "destinations[0] = 1"),
    clean(FILES, ranks=1),
    clean(FILES, "handled", ranks=1),
    invalid(FILES, "mode", "amode = 1", "none of"),
    invalid(FILES, "blind", "amode = 1", "none of"),
    invalid(FILES, "missing", "MPI_File_set_atomicity", '"missing.data"', "MPI says", fix="test the result"),
    invalid(FILES, "no-folder", "MPI_File_set_atomicity", '"missing/arguments.data"', "MPI says"),
    invalid(FILES, "read-only", "MPI_MODE_RDONLY", "opened here"),
    invalid(FILES, "split", "MPI_File_write_all_begin has not been ended", fix="MPI_File_write_all_end"),
    clean(RARE, ranks=1),
    rare("unprobed", "MPI_MESSAGE_NULL"),
    rare("no-status", "a null pointer for status"),
    rare("zero", "0 for comm"),
    rare("counts", "a null pointer for recvcounts"),
    rare("negative", "recvcounts[0] = -1"),
    rare("swapped", "takes it only for sendbuf"),
    rare("no-form", "no such form"),
    rare("pair", "MPI_MAXLOC with MPI_INT"),
    rare("remote", "no remote group"),
    rare("twice", "in the list twice"),
    rare("order", "order = 0"),
    rare("field", "MPI_DATATYPE_NULL for array_of_types[1]"),
    rare("size", "a product of 1"),
    rare("direction", "direction = 1"),
    rare("degree", "degrees[0] = -1"),
    rare("no-op", "MPI_NO_OP"),
    rare("own-op", "a user-defined operation"),
    rare("swap", "datatype = MPI_FLOAT"),
    rare("closed", "a freed window for win"),
    rare("whence", "whence = 0"),
    rare("view", "a filetype of 1 bytes"),
    rare("unbegun", "no split collective"),
    rare("write-only", "MPI_MODE_WRONLY"),
    rare("offset", "offset = -1"),
)
def test_verdict(parlens: Parlens, build: Builder, case: Case, mpi: Mpi) -> None:
    case.check(case.run(parlens, build, mpi))


@for_each(
    invalid(OBJECTS, "key", "fatal error in MPI_Comm_get_attr"),
    invalid(COLLECTIVES, "window-key", "fatal error in MPI_Win_get_attr"),
    invalid(OBJECTS, "gives-up", "MPI_Comm_call_errhandler", expect="crash"),
)
def test_unforeseen_error_is_named_by_its_class(
    parlens: Parlens, build: Builder, case: Case, mpi: Mpi
) -> None:
    case.check(case.run(parlens, build, mpi))


def test_type_maps_cover_what_the_library_packs(parlens: Parlens, build: Builder, mpi: Mpi) -> None:
    run = parlens.run("-n", 1, build("type_maps.c", mpi))
    finding = only_error(run, "buffer-overlap")
    assert lines_in("type_maps.c", finding["locations"]) == marked_lines("HERE", "type_maps.c", "covered")
    assert finding["count"] == int(run.stdout)


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
@for_each(
    clean("sentinels.f90"),
    Case("sentinels.f90", "alias", expect="invalid-argument", outcome=None, fix="MPI_IN_PLACE"),
)
def test_fortran_sentinels(parlens: Parlens, build: Builder, case: Case, mpi: Mpi, binding: str) -> None:
    flags = (*DEBUG_BUILD, "-cpp", "-fallow-argument-mismatch", f"-D{binding}")
    case.check(parlens.run("-n", case.ranks, build(case.program, mpi, flags), case.choice))

"""Measure Parlens beside plain MPI, EZTrace, libgomp and StarPU, and print each figure with its target.

The tools take turns within every repeat, and each figure is a median. The exit status is 0 whenever
everything could be run, whether or not the targets are met.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.jobs import MPIS, JobError, Setup, is_installed
from bench.parts import DATAFLOW_PARTS, PARTS, PARTS_WITHOUT_MPI
from bench.table import Row, describe_machine, render

DEFAULT_REPEATS = 5
DEFAULT_SECONDS = 1.0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument(
        "--parlens", type=Path, default=Path("build/bin/parlens"), help="the command to measure"
    )
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this part; may be repeated")
    parser.add_argument(
        "--dataflow",
        action="store_const",
        dest="part",
        const=list(DATAFLOW_PARTS),
        help=f"run the parts on LuNA programs: {', '.join(DATAFLOW_PARTS)}",
    )
    parser.add_argument("--mpi", action="append", choices=MPIS, help="use only this MPI")
    parser.add_argument(
        "--repeats", type=int, default=DEFAULT_REPEATS, help="runs behind each median (default %(default)s)"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=DEFAULT_SECONDS,
        help="how long a chatter loop takes without a tool (default %(default)s)",
    )
    options = parser.parse_args()
    if options.repeats < 1 or options.seconds <= 0:
        parser.error("--repeats and --seconds must be positive")
    if not options.parlens.is_file():
        parser.error(f"{options.parlens} does not exist: run make first")
    options.mpi = [mpi for mpi in options.mpi or MPIS if is_installed(mpi)]
    if not options.mpi:
        parser.error("no MPI to measure: the benchmark needs mpicc.NAME and mpiexec.NAME on PATH")
    return options


def main() -> int:
    options = parse_options()
    machine = describe_machine()
    rows: list[Row] = []
    status = 0
    with tempfile.TemporaryDirectory(prefix="parlens-bench-") as folder:
        for mpi in options.mpi:
            setup = Setup(options.parlens.resolve(), mpi, Path(folder), options.repeats, options.seconds)
            for part in options.part or PARTS:
                if part in PARTS_WITHOUT_MPI and mpi != options.mpi[0]:
                    continue
                print(f"measuring {part} with {mpi}", file=sys.stderr)
                try:
                    rows.extend(PARTS[part](setup))
                except JobError as error:
                    print(error, file=sys.stderr)
                    rows.append(Row(part, mpi, result="failed to run"))
                    status = 1
    print(f"\n{machine}; medians of {options.repeats}\n")
    print(render(rows))
    return status


if __name__ == "__main__":
    sys.exit(main())

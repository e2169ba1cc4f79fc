"""mpi4py makes communicators of its own behind a reduction of objects."""

import sys

from mpi4py import MPI

world = MPI.COMM_WORLD
world.allreduce(world.rank)
for _ in range(5):
    copy = world.Dup()  # HERE: copies
    if sys.argv[1:] != ["copies"]:
        copy.Free()

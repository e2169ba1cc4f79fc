"""Two ranks swap objects and buffers through mpi4py."""

import sys
from array import array

from mpi4py import MPI

fault = sys.argv[1] if len(sys.argv) > 1 else ""
world = MPI.COMM_WORLD
peer = 1 - world.rank

if world.rank == 0 and fault == "exception":
    raise ValueError("rank 0 gives up, and waits in MPI_Finalize")

request = world.isend({"from": world.rank}, dest=peer, tag=500)  # NEAR: tag
received = world.recv(source=peer, tag=600 if world.rank == 1 and fault == "tag" else 500)  # HERE: tag
request.wait()

total = array("i", [received["from"]])
world.Allreduce(MPI.IN_PLACE, total, op=MPI.SUM)
sys.exit(0 if world.allreduce(total[0]) == world.size else 1)

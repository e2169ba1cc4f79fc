"""Rank 1 sleeps until a file named "release" appears, and the others wait for it."""

import os
import time
from pathlib import Path

from mpi4py import MPI


def await_release():
    while not Path("release").exists():
        time.sleep(0.05)  # HERE: sleeping


def meet():
    MPI.COMM_WORLD.Barrier()  # HERE: waiting


rank = MPI.COMM_WORLD.rank
print(f"rank {rank} is {os.getpid()}\n", end="", flush=True)
if rank == 1:
    await_release()
meet()  # HERE: usual
if rank == 0:
    print("done")

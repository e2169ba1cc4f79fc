/* The sessions that are open. A program that has only those still has a world: the process set mpi://WORLD.
 */
#pragma once

#include "probe/mpi/call.h"

/* For an MPI_Session_init that has succeeded. */
void session_add(struct call *call);

/* For an MPI_Session_finalize, before the library is called. */
void session_remove(struct call *call);

/* The group of all ranks, which the caller frees. MPI must be usable, and the tables not held. */
MPI_Group world_group(void);

/* The memory of MPI_Win_create must last until MPI_Win_free. The caller holds the tables. */
#pragma once

#include "probe/mpi/call.h"

/* Before MPI_Win_create. */
void window_memory_watch(struct call *call, uintptr_t base);

/* Before MPI_Win_free. */
void window_memory_check(struct call *call);

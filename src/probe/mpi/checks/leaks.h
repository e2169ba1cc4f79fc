/* The objects that the program has made and never freed. */
#pragma once

#include "probe/mpi/call.h"

/* For MPI_Finalize, once the library has returned from it: its callbacks may have freed some. */
void check_leaks_at_finalize(struct call *call);
